// The right route for each platform and device.
#include "support/sandbox.hpp"

namespace test {
namespace {

cl_int create_image(cl_context context) {
  cl_image_desc description{};
  description.image_type = CL_MEM_OBJECT_IMAGE2D;
  description.image_width = description.image_height = 4;
  cl_int status = CL_INVALID_VALUE;
  clCreateImage(context, 0, &kFormat, &description, nullptr, &status);
  return status;
}

cl_platform_id platform_named(const std::string& name) {
  cl_platform_id platforms[4] = {};
  clGetPlatformIDs(4, platforms, nullptr);
  const Strings names = platform_names();
  return platforms[std::find(names.begin(), names.end(), name) - names.begin()];
}

TEST_ON_EACH_ROUTE(Gate);

TEST_P(Gate, AnOldAndANewPlatformEachGetTheirOwnCalls) {
  const Fake old_driver = Fake::registered("Old", {{"version", "1.1"}});
  const Fake new_driver = Fake::registered("New", {{"null", "clCreateImage2D"}});
  const Objects both[] = {Objects("Old"), Objects("New")};
  old_driver.take_calls();
  new_driver.take_calls();
  for (const Objects& cl : both) {
    EXPECT_EQ(create_image(cl.context), CL_SUCCESS);
    EXPECT_NE(clCreateImage2D(cl.context, 0, &kFormat, 4, 4, 0, nullptr, nullptr), nullptr);
    EXPECT_EQ(clRetainDevice(cl.device), CL_SUCCESS);
    EXPECT_EQ(clReleaseDevice(cl.device), CL_SUCCESS);
    EXPECT_NE(clCreateCommandQueueWithProperties(cl.context, cl.device, nullptr, nullptr), nullptr);
  }
  EXPECT_THAT(old_driver.take_commands(), ElementsAre("clCreateImage2D", "clCreateImage2D", "clCreateCommandQueue"));
  EXPECT_THAT(new_driver.take_commands(), ElementsAre("clCreateImage", "clCreateImage", "clRetainDevice",
                                                      "clReleaseDevice", "clCreateCommandQueueWithProperties"));
}

void expect_routes_by_device(const Fake& fake) {
  const Objects old_device("", 0);
  const Objects new_device("", 1);
  const cl_device_id both[] = {new_device.device, old_device.device};
  cl_context mixed = clCreateContext(nullptr, 2, both, nullptr, nullptr, nullptr);
  fake.take_calls();
  for (cl_context context : {old_device.context, new_device.context, mixed}) {
    EXPECT_EQ(create_image(context), CL_SUCCESS);
  }
  EXPECT_THAT(fake.take_commands(),
              ElementsAre("clCreateImage", "clCreateImage2D", "clCreateImage", "clCreateImage", "clCreateImage2D"));

  for (cl_device_id device : both) clCreateCommandQueueWithProperties(mixed, device, nullptr, nullptr);
  EXPECT_THAT(fake.take_commands(), ElementsAre("clCreateCommandQueueWithProperties",
                                                "clCreateCommandQueueWithProperties", "clCreateCommandQueue"));

  const int zero = 0;
  for (const Objects& cl : {old_device, new_device}) {
    clEnqueueFillBuffer(cl.queue, cl.buffer, &zero, 4, 0, 4, 0, nullptr, nullptr);
  }
  EXPECT_THAT(fake.take_commands(), ElementsAre("clEnqueueFillBuffer", "clEnqueueWriteBuffer", "clEnqueueFillBuffer"));

  // Without a fallback the platform decides, and answers for its old device itself.
  EXPECT_EQ(clshim_query_support(old_device.device, "clLinkProgram", nullptr), CLSHIM_SUPPORT_NATIVE);
}

TEST_P(Gate, AnOldDeviceOnANewPlatformGetsTheFallbacksOnceItRefuses) {
  expect_routes_by_device(Fake::registered("Mixed", {{"version", "2.0"}, {"devices", "1.1,2.0"}, {"strict", "1"}}));
}

TEST(OpaqueGate, HandlesThatAreNotIcdObjectsAreNeverRead) {
  expect_routes_by_device(
      Fake::chosen({{"version", "2.0"}, {"devices", "1.1,2.0"}, {"strict", "1"}, {"handles", "opaque"}}));
}

TEST_P(Gate, OnlyTheDeviceThatListsAnExtensionGetsItsFunction) {
  const Fake fake = Fake::registered("Mixed", {{"version", "1.2"},
                                               {"devices", "1.2,1.2"},
                                               {"extensions", "cl_any"},
                                               {"last_extensions", " cl_khr_create_command_queue"}});
  const Objects both[] = {Objects("", 0), Objects("", 1)};
  fake.take_calls();
  for (const Objects& cl : both) clCreateCommandQueueWithProperties(cl.context, cl.device, nullptr, nullptr);
  EXPECT_THAT(fake.take_commands(), ElementsAre("clCreateCommandQueue", "KHR"));
}

TEST_P(Gate, APlatformWithoutDevicesIsNormal) {
  Fake::registered("Empty", {{"devices", ""}});
  Fake::registered("Full");
  EXPECT_EQ(clshim_get_status(), CLSHIM_STATUS_READY);
  EXPECT_THAT(platform_names(), ElementsAre("Full", "Empty"));
  cl_platform_id platforms[2] = {};
  ASSERT_EQ(clGetPlatformIDs(2, platforms, nullptr), CL_SUCCESS);
  cl_uint count = 7;
  EXPECT_EQ(clGetDeviceIDs(platforms[1], CL_DEVICE_TYPE_ALL, 0, nullptr, &count), CL_DEVICE_NOT_FOUND);
  EXPECT_EQ(count, 0U);
  EXPECT_EQ(clGetDeviceIDs(nullptr, CL_DEVICE_TYPE_ALL, 0, nullptr, &count), CL_SUCCESS);
}

TEST_P(Gate, OnlyEmptyPlatformsGiveAReason) {
  Fake::registered("Empty", {{"devices", ""}});
  EXPECT_EQ(clshim_get_status(), CLSHIM_STATUS_NO_DEVICE);
  EXPECT_THAT(clshim_status_text(), HasSubstr("has no devices"));
}

TEST_P(Gate, TheSupportQuerySaysHowAndWhy) {
  Fake::registered("Old", {{"version", "1.1"}});
  const Objects cl;
  const char* note = nullptr;
  EXPECT_EQ(clshim_query_support(cl.device, "clFinish", &note), CLSHIM_SUPPORT_NATIVE);
  EXPECT_STREQ(note, "");
  EXPECT_EQ(clshim_query_support(cl.device, "clCreateImage", &note), CLSHIM_SUPPORT_EXACT);
  EXPECT_EQ(clshim_query_support(cl.device, "clEnqueueFillImage", &note), CLSHIM_SUPPORT_APPROXIMATE);
  EXPECT_THAT(note, HasSubstr("one block"));
  EXPECT_EQ(clshim_query_support(cl.device, "clLinkProgram", &note), CLSHIM_SUPPORT_UNAVAILABLE);
  EXPECT_THAT(note, HasSubstr("too old"));
  EXPECT_EQ(clshim_query_support(cl.device, "clNonsense", nullptr), CLSHIM_SUPPORT_UNAVAILABLE);
  EXPECT_EQ(clshim_query_support(nullptr, nullptr, nullptr), CLSHIM_SUPPORT_UNAVAILABLE);
}

TEST_P(Gate, MaxVersionHidesNewerCallsAndLeavesTheReportedVersion) {
  set_variable("CLSHIM_MAX_VERSION", "1.1");
  const Fake fake = Fake::registered("New");
  const Objects cl;
  fake.take_calls();
  EXPECT_EQ(create_image(cl.context), CL_SUCCESS);
  EXPECT_EQ(clSVMAlloc(cl.context, 0, 4, 0), nullptr);
  EXPECT_THAT(fake.take_commands(), ElementsAre("clCreateImage2D"));
  char version[32] = {};
  clGetPlatformInfo(cl.platform, CL_PLATFORM_VERSION, sizeof version, version, nullptr);
  EXPECT_STREQ(version, "OpenCL 3.0 fake");
}

TEST_P(Gate, MaxVersionHidesNewerFlagsToo) {
  set_variable("CLSHIM_MAX_VERSION", "1.1");
  const Fake fake = Fake::registered("New");
  const Objects cl;
  fake.take_calls();
  clCreateBuffer(cl.context, CL_MEM_READ_ONLY | CL_MEM_HOST_NO_ACCESS, 8, nullptr, nullptr);
  EXPECT_THAT(fake.take_calls(), ElementsAre(HasSubstr(' ' + std::to_string(CL_MEM_READ_ONLY) + " 8 ")));
}

TEST_P(Gate, ABarrierStandsInForWaitingOnANewDriverThatHasTheOldCall) {
  const Fake fake = Fake::registered("New");
  const Objects cl;
  cl_event event = clCreateUserEvent(cl.context, nullptr);
  fake.take_calls();
  EXPECT_EQ(clEnqueueWaitForEvents(cl.queue, 1, &event), CL_SUCCESS);
  EXPECT_THAT(fake.take_commands(), ElementsAre("clEnqueueBarrierWithWaitList"));
}

TEST_P(Gate, DevicesAreListedOnlyForThePlatformThatIsUsed) {
  set_variable("OCL_ICD_PLATFORM_SORT", "none");
  const Fake used = Fake::registered("Used", {{"version", "2.0"}, {"devices", "1.1"}, {"strict", "1"}});
  const Fake idle = Fake::registered("Idle");
  const clshim_symbols early_copy = *clshim_get_symbols();
  EXPECT_THAT(used.take_calls(), Each(Not(HasSubstr("Device"))));
  const Objects cl("Used");
  used.take_calls();
  EXPECT_NE(early_copy.clCreateCommandQueueWithProperties(cl.context, cl.device, nullptr, nullptr), nullptr);
  EXPECT_THAT(used.take_commands(), ElementsAre("clCreateCommandQueueWithProperties", "clCreateCommandQueue"));
  EXPECT_THAT(idle.take_calls(), Each(Not(HasSubstr("Device"))));
  EXPECT_STREQ(clshim_status_text(), "OpenCL is available, with 2 devices.");
}

TEST_P(Gate, TwoPlatformsThatShareATableEachGetTheirOwnCalls) {
  const Fake fake = Fake::registered("Shared", {{"devices", "3.0,1.1"}, {"twin", "1.1"}});
  const Objects both[] = {Objects("Shared"), Objects("Shared twin")};
  fake.take_calls();
  for (const Objects& cl : both) EXPECT_EQ(create_image(cl.context), CL_SUCCESS);
  EXPECT_THAT(fake.take_commands(), ElementsAre("clCreateImage", "clCreateImage2D"));
}

TEST_P(Gate, AKernelTellsItsPlatformWhereTwoShareATable) {
  Fake::registered("Shared", {{"devices", "3.0,1.1"}, {"twin", "1.1"}});
  const auto ask_about_a_kernel = [](const Objects& cl) {
    const char* source = "kernel";
    cl_program program = clCreateProgramWithSource(cl.context, 1, &source, nullptr, nullptr);
    return clSetKernelArgSVMPointer(clCreateKernel(program, "kernel", nullptr), 0, nullptr);
  };
  EXPECT_EQ(ask_about_a_kernel(Objects("Shared")), CL_SUCCESS);
  EXPECT_EQ(ask_about_a_kernel(Objects("Shared twin")), CL_INVALID_OPERATION);
}

TEST_P(Gate, AnUnknownPlatformIsNotTakenForTheDefault) {
  Fake::registered("Old", {{"version", "1.1"}});
  int stranger = 0;
  EXPECT_EQ(clUnloadPlatformCompiler(platform_named("Old")), CL_SUCCESS);
  EXPECT_EQ(clUnloadPlatformCompiler(reinterpret_cast<cl_platform_id>(&stranger)), CL_INVALID_PLATFORM);
}

TEST_P(Gate, ADeviceIsNoNewerThanItsPlatform) {
  const Fake fake = Fake::registered("Modest", {{"version", "1.1"}, {"devices", "2.0"}});
  const Objects cl;
  fake.take_calls();
  clCreateBuffer(cl.context, CL_MEM_READ_ONLY | CL_MEM_HOST_NO_ACCESS, 8, nullptr, nullptr);
  EXPECT_THAT(fake.take_calls(), ElementsAre(HasSubstr(' ' + std::to_string(CL_MEM_READ_ONLY) + " 8 ")));
}

TEST_P(Gate, ASubDeviceIsServedLikeItsRoot) {
  const Fake fake = Fake::registered("Mixed", {{"version", "2.0"}, {"devices", "1.2,2.0"}});
  cl_device_id part = Objects("", 1).device;
  for (int depth = 0; depth < 2; ++depth) ASSERT_EQ(clCreateSubDevices(part, nullptr, 1, &part, nullptr), CL_SUCCESS);
  cl_context context = clCreateContext(nullptr, 1, &part, nullptr, nullptr, nullptr);
  fake.take_calls();
  clCreateCommandQueueWithProperties(context, part, nullptr, nullptr);
  EXPECT_THAT(fake.take_commands(), ElementsAre("clCreateCommandQueueWithProperties"));
}

TEST_P(Gate, ABufferLeadsToTheDevicesOfItsContext) {
  const Fake fake = Fake::registered("Mixed", {{"version", "1.2"}, {"devices", "1.1,1.2"}});
  const Objects cl("", 1);
  const cl_buffer_region region = {0, 8};
  fake.take_calls();
  clCreateSubBuffer(cl.buffer, CL_MEM_HOST_NO_ACCESS, CL_BUFFER_CREATE_TYPE_REGION, &region, nullptr);
  EXPECT_THAT(fake.take_calls().back(), HasSubstr(' ' + std::to_string(CL_MEM_HOST_NO_ACCESS) + ' '));
}

TEST_P(Gate, APlatformWithoutDevicesGatesNoCallOfAnother) {
  Fake::registered("Empty", {{"devices", ""}, {"version", "1.0"}});
  Fake::registered("Full");
  const clshim_symbols before = *clshim_get_symbols();
  const Objects cl("Full");
  const clshim_symbols& after = *clshim_get_symbols();
  EXPECT_NE(after.clCreateImage, before.clCreateImage);
  EXPECT_NE(after.clEnqueueNDRangeKernel, before.clEnqueueNDRangeKernel);
  EXPECT_EQ(clUnloadPlatformCompiler(platform_named("Empty")), CL_SUCCESS);
}

TEST_P(Gate, ADeviceThatIsNotAvailableDoesNotCount) {
  Fake::registered("Busy", {{"busy", "1"}});
  EXPECT_EQ(clshim_get_status(), CLSHIM_STATUS_NO_DEVICE);
}

#if TEST_HAS_SYSTEM_LOADER
void* export_of_loader(const char* name) {
  return clshim_impl::os::library_symbol(open_library("libOpenCL.so.1"), name);
}

TEST(Slots, LeadStraightToTheLibraryOnceTheDevicesAreListed) {
  Fake::registered("New");
  const clshim_symbols& slots = *clshim_get_symbols();
  EXPECT_EQ(reinterpret_cast<void*>(slots.clSetKernelArg), export_of_loader("clSetKernelArg"));
  EXPECT_NE(reinterpret_cast<void*>(slots.clCreateImage), export_of_loader("clCreateImage"));
  const Objects cl;
  EXPECT_EQ(reinterpret_cast<void*>(slots.clCreateImage), export_of_loader("clCreateImage"));
}

TEST(SystemLayers, OneSuppliesAFunctionThatThePlatformLacks) {
  Fake::registered("Old", {{"version", "1.2"}});
  set_variable("OPENCL_LAYERS", Fake("layer", "a.so", {{"name", "a"}}).file);
  const Objects cl;
  auto* const kernel = reinterpret_cast<cl_kernel>(cl.buffer);  // the layer hands back whatever it gets
  EXPECT_EQ(clCloneKernel(kernel, nullptr), kernel);
}

TEST(SystemLayers, AFallbackDoesNotCountOnOne) {
  const Fake fake = Fake::registered("Old", {{"version", "1.1"}});
  set_variable("OPENCL_LAYERS", Fake("layer", "a.so", {{"name", "a"}}).file);
  const Objects cl;
  cl_image_desc description{};
  description.image_type = CL_MEM_OBJECT_IMAGE2D;
  description.image_width = description.image_height = 4;
  fake.take_calls();
  clCreateImageWithProperties(cl.context, nullptr, 0, &kFormat, &description, nullptr, nullptr);
  EXPECT_THAT(fake.take_commands(), ElementsAre("clCreateImage2D"));
}

TEST(ForeignHandles, TheFirstCallMayCarryAnotherLibrarysHandle) {
  const Fake old_driver = Fake::registered("Old", {{"version", "1.1"}, {"type", "gpu"}});
  Fake::registered("New");
  const auto create = reinterpret_cast<decltype(&clCreateContextFromType)>(export_of_loader("clCreateContextFromType"));
  EXPECT_EQ(create_image(create(nullptr, CL_DEVICE_TYPE_ALL, nullptr, nullptr, nullptr)), CL_SUCCESS);
  EXPECT_EQ(old_driver.take_commands().back(), "clCreateImage2D");
}
#endif

}  // namespace
}  // namespace test
