// Drivers that have more than they report, and extensions.
#include <CL/cl_gl.h>

#include "support/sandbox.hpp"

namespace test {
namespace {

clshim_support support(const std::string& platform, const char* function, size_t device = 0) {
  return clshim_query_support(Objects(platform, device).device, function, nullptr);
}

TEST_ON_EACH_ROUTE(Versions);

TEST_P(Versions, WhereOneIsUnreadableTheTableSaysWhatThereIs) {
  const Fake old_driver = Fake::registered("Old", {{"version", "1.1"}, {"version_text", "acme 2.4"}});
  Fake::registered("New", {{"version_text", ""}});
  EXPECT_EQ(support("Old", "clCreateUserEvent"), CLSHIM_SUPPORT_NATIVE);
  EXPECT_EQ(support("Old", "clCreateImage"), CLSHIM_SUPPORT_EXACT);
  EXPECT_EQ(support("Old", "clLinkProgram"), CLSHIM_SUPPORT_UNAVAILABLE);
  EXPECT_EQ(support("New", "clSetContextDestructorCallback"), CLSHIM_SUPPORT_NATIVE);
  EXPECT_EQ(clshim_get_status(), CLSHIM_STATUS_READY);
}

TEST_P(Versions, ADeviceWithAnUnreadableOneGetsThatOfItsPlatform) {
  Fake::registered("Odd", {{"version", "1.2"}, {"devices", "junk"}});
  EXPECT_EQ(support("Odd", "clCreateImage"), CLSHIM_SUPPORT_NATIVE);
}

TEST_P(Versions, AnAssumedOneOpensWhatATableHasAndReadsNoFurther) {
  set_variable("CLSHIM_ASSUME_VERSION", "2.0");
  Fake::registered("Modest", {{"version", "1.1"}, {"table", "3.0"}});
  Fake::registered("Honest", {{"version", "1.1"}});
  Fake::registered("Boastful");
  EXPECT_EQ(support("Modest", "clCreateImage"), CLSHIM_SUPPORT_NATIVE);
  EXPECT_EQ(support("Modest", "clSVMAlloc"), CLSHIM_SUPPORT_NATIVE);
  EXPECT_EQ(support("Honest", "clCreateImage"), CLSHIM_SUPPORT_EXACT);
  EXPECT_EQ(support("Honest", "clSVMAlloc"), CLSHIM_SUPPORT_UNAVAILABLE);
  EXPECT_EQ(support("Boastful", "clCloneKernel"), CLSHIM_SUPPORT_UNAVAILABLE);
}

TEST_P(Versions, TheMaximumWinsOverAnAssumedOne) {
  set_variable("CLSHIM_ASSUME_VERSION", "2.0");
  set_variable("CLSHIM_MAX_VERSION", "1.1");
  Fake::registered("Modest", {{"version", "1.1"}, {"table", "3.0"}});
  EXPECT_EQ(support("Modest", "clCreateImage"), CLSHIM_SUPPORT_EXACT);
}

TEST_P(Versions, AnEarlierCloverLinksButKeepsTheFallbacks) {
  Fake::registered("Clover", {{"version_text", "OpenCL 1.1 Mesa 18.3.6"}, {"table", "1.2"}});
  EXPECT_EQ(support("Clover", "clLinkProgram"), CLSHIM_SUPPORT_NATIVE);
  EXPECT_EQ(support("Clover", "clEnqueueFillImage"), CLSHIM_SUPPORT_APPROXIMATE);
}

TEST_P(Versions, TheRuntimesForFpgasHaveMoreThanTheyReport) {
  Fake::registered("Xilinx", {{"version", "1.0"}, {"table", "1.2"}});
  Fake::registered("Intel", {{"version_text", "OpenCL 1.0 Intel(R) FPGA SDK for OpenCL(TM)"}, {"table", "2.0"}});
  Fake::registered("Other", {{"version", "1.0"}, {"table", "2.0"}});
  EXPECT_EQ(support("Xilinx", "clEnqueueMigrateMemObjects"), CLSHIM_SUPPORT_NATIVE);
  EXPECT_EQ(support("Xilinx", "clCreatePipe"), CLSHIM_SUPPORT_UNAVAILABLE);
  EXPECT_EQ(support("Intel", "clCreatePipe"), CLSHIM_SUPPORT_NATIVE);
  EXPECT_EQ(support("Other", "clEnqueueMigrateMemObjects"), CLSHIM_SUPPORT_APPROXIMATE);
}

TEST_P(Versions, ASlotThatHoldsTheDriversOwnExportIsEvidence) {
  const Fake fake = Fake::registered("Modest", {{"version", "1.0"}, {"table", "1.2"}, {"shows_export", "1"}});
  const Objects cl;
  fake.take_calls();
  EXPECT_EQ(clEnqueueMigrateMemObjects(cl.queue, 1, &cl.buffer, 0, 0, nullptr, nullptr), CL_SUCCESS);
  EXPECT_EQ(fake.take_commands(), Strings{"clEnqueueMigrateMemObjects"});
}

TEST_P(Versions, ADeviceOfVersionTwoHasWhatThatMakesMandatory) {
  Fake::registered("Two", {{"version", "2.0"}, {"extensions", "cl_khr_subgroups"}});
  cl_device_id device = Objects().device;
  cl_uint answer = 0;
  EXPECT_EQ(clGetDeviceInfo(device, CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT, sizeof answer, &answer, nullptr),
            CL_SUCCESS);
  EXPECT_EQ(answer, cl_uint{CL_TRUE});
  EXPECT_EQ(clGetDeviceInfo(device, CL_DEVICE_MAX_NUM_SUB_GROUPS, sizeof answer, &answer, nullptr), CL_INVALID_VALUE);
  EXPECT_EQ(clGetDeviceInfo(device, CL_DEVICE_MAX_PIPE_ARGS, sizeof answer, &answer, nullptr), CL_INVALID_VALUE);
}

TEST_P(Versions, AnExtensionsFunctionGoesByTheExtensionAlone) {
  const Fake fake = Fake::registered("Early", {{"version", "1.2"},
                                               {"table", "2.1"},
                                               {"devices", "1.1,1.2"},
                                               {"last_extensions", "cl_khr_gl_sharing cl_intel_subgroups"}});
  EXPECT_EQ(support("Early", "clGetKernelSubGroupInfoKHR", 0), CLSHIM_SUPPORT_UNAVAILABLE);
  EXPECT_EQ(support("Early", "clGetKernelSubGroupInfoKHR", 1), CLSHIM_SUPPORT_NATIVE);

  const Objects second("", 1);
  const cl_device_id both[] = {Objects().device, second.device};
  cl_context mixed = clCreateContext(nullptr, 2, both, nullptr, nullptr, nullptr);
  const cl_context_properties properties[] = {CL_CONTEXT_PLATFORM,
                                              reinterpret_cast<cl_context_properties>(second.platform), 0};
  fake.take_calls();
  EXPECT_NE(clCreateFromGLBuffer(mixed, 0, 1, nullptr), nullptr);
  clGetGLContextInfoKHR(properties, CL_DEVICES_FOR_GL_CONTEXT_KHR, 0, nullptr, nullptr);
  EXPECT_THAT(fake.take_calls(), Contains(StartsWith("clGetGLContextInfoKHR ")));
  EXPECT_NE(clGetExtensionFunctionAddressForPlatform(second.platform, "clGetGLContextInfoKHR"), nullptr);
}

}  // namespace
}  // namespace test
