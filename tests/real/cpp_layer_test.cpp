// <clshim/clshim.hpp> and the program cache.
#include <clshim/clshim.hpp>
#include <future>

#include "os/files.hpp"
#include "real/real.hpp"

namespace test {
namespace {

using namespace clshim;
namespace os = clshim_core::os;

constexpr char kSource[] =
    "__kernel void scale(__global float* data, float factor, __local float* spare) {"
    "  spare[get_local_id(0)] = data[get_global_id(0)];"
    "  data[get_global_id(0)] = spare[get_local_id(0)] * factor; }";

class CppLayer : public testing::Test {
 protected:
  void SetUp() override {
    register_driver_under_test();
    device = pick_device();
    context = Context(device);
    queue = Queue(context, device, CL_QUEUE_PROFILING_ENABLE);
  }

  Event expect_scales(const Program& program) {
    float data[] = {1, 2, 3, 4};
    const Buffer buffer(context, CL_MEM_READ_WRITE, sizeof data);
    const Kernel kernel(program, "scale");
    queue.write(buffer, data, sizeof data);
    kernel.set_args(buffer, 2.5F, Local{2 * sizeof(float)});
    Event event = queue.run(kernel, {4}, {2});
    queue.read(buffer, data, sizeof data);
    EXPECT_THAT(data, ElementsAre(2.5F, 5, 7.5F, 10));
    return event;
  }

  Device device;
  Context context;
  Queue queue;
};

TEST_F(CppLayer, CopyRetainsMoveTransfersAndRawHandlesPassBothWays) {
  static_assert(!std::is_constructible_v<Buffer, cl_mem> && sizeof(Buffer) == sizeof(cl_mem));
  const Buffer first(context, 0, 4);
  const auto references = [&] { return first.info<CL_MEM_REFERENCE_COUNT>(); };
  {
    Buffer copy = first;
    EXPECT_EQ(references(), 2U);
    Buffer moved = std::move(copy);
    copy = moved;
    EXPECT_EQ(references(), 3U);
    copy = std::move(moved);
    EXPECT_EQ(references(), 2U);
    const Buffer adopted(adopt, copy.release());
    const Buffer retained(retain, first.get());
    EXPECT_EQ(references(), 3U);
    EXPECT_TRUE(!copy && adopted == retained);
  }
  EXPECT_EQ(references(), 1U);
}

TEST_F(CppLayer, RunsAKernelWithProfilingAndACallback) {
  const Event event = expect_scales(Program::build(context, device, kSource));
  event.wait();
  EXPECT_GT(event.nanoseconds(), 0U);
  std::promise<std::error_code> promise;
  auto outcome = promise.get_future();
  event.on_complete([kept = std::move(promise)](std::error_code code) mutable { kept.set_value(code); });
  EXPECT_EQ(outcome.get(), error_code(CL_SUCCESS));

  std::promise<int> destruction;
  Buffer(context, 0, 4).on_destroy([&] { destruction.set_value(7); });
  EXPECT_EQ(destruction.get_future().get(), 7);
}

// The driver checks each size that is too small; this checks that none is too large.
TEST_F(CppLayer, EveryQueryHasTheDriversSize) {
  const Program program = Program::build(context, device, kSource, "-cl-kernel-arg-info");
  const Kernel kernel(program, "scale");
  const Event event = expect_scales(program);
  const Image image(context, 0, {CL_RGBA, CL_FLOAT}, 3, 2);
  const Sampler sampler(context, false, CL_ADDRESS_NONE, CL_FILTER_NEAREST);
  const auto bound = [](auto function, auto... target) {
    return std::function<cl_int(cl_uint, size_t*)>(
        [=](cl_uint name, size_t* size) { return function(target..., name, 0, nullptr, size); });
  };
  const std::map<std::string, std::function<cl_int(cl_uint, size_t*)>> size_queries = {
      {"platform", bound(clGetPlatformInfo, device.platform().get())},
      {"device", bound(clGetDeviceInfo, device.get())},
      {"context", bound(clGetContextInfo, context.get())},
      {"queue", bound(clGetCommandQueueInfo, queue.get())},
      {"memory", bound(clGetMemObjectInfo, image.get())},
      {"image", bound(clGetImageInfo, image.get())},
      {"sampler", bound(clGetSamplerInfo, sampler.get())},
      {"program", bound(clGetProgramInfo, program.get())},
      {"build", bound(clGetProgramBuildInfo, program.get(), device.get())},
      {"kernel", bound(clGetKernelInfo, kernel.get())},
      {"argument", bound(clGetKernelArgInfo, kernel.get(), 0U)},
      {"work_group", bound(clGetKernelWorkGroupInfo, kernel.get(), device.get())},
      {"event", bound(clGetEventInfo, event.get())},
      {"profiling", bound(clGetEventProfilingInfo, event.get())}};
  struct Row {
    const char* asked;
    cl_uint name;
    size_t scalar_size;
  };
#define TEST_ROW(asked, name, type) {#asked, name, std::is_trivial_v<type> ? sizeof(type) : 0},
  const Row rows[] = {CLSHIM_INFO_LIST(TEST_ROW)};
#undef TEST_ROW
  for (const Row& row : rows) {
    if (row.name == CL_KERNEL_GLOBAL_WORK_SIZE) continue;  // for built-in kernels only
    size_t size = 0;
    EXPECT_EQ(size_queries.at(row.asked)(row.name, &size), CL_SUCCESS) << std::hex << row.name;
    EXPECT_TRUE(row.scalar_size == 0 || row.scalar_size == size) << std::hex << row.name << " has " << size << " bytes";
  }

  static_assert(std::is_same_v<decltype(device.info<CL_DEVICE_GLOBAL_MEM_SIZE>()), cl_ulong>);
  EXPECT_THAT(context.info<CL_CONTEXT_DEVICES>(), ElementsAre(device.get()));
  EXPECT_EQ(image.info<CL_IMAGE_WIDTH>(), 3U);
  EXPECT_EQ(image.info<CL_MEM_TYPE>(), cl_uint{CL_MEM_OBJECT_IMAGE2D});
  EXPECT_EQ(kernel.info<CL_KERNEL_FUNCTION_NAME>(), "scale");
  EXPECT_EQ(kernel.arg_info<CL_KERNEL_ARG_NAME>(1), "factor");
  EXPECT_THAT(kernel.work_group_info<CL_KERNEL_COMPILE_WORK_GROUP_SIZE>(device), ElementsAre(0, 0, 0));
  EXPECT_THAT(program.info<CL_PROGRAM_BINARIES>(), ElementsAre(Not(IsEmpty())));
}

TEST_F(CppLayer, AnErrorNamesTheCallAndCarriesTheBuildLog) {
  const std::string broken = "__kernel void k() { no_such_name = 1; }";
  const auto is_build_error = testing::AllOf(testing::Property(&Error::code, error_code(CL_BUILD_PROGRAM_FAILURE)),
                                             testing::Property(&Error::build_log, HasSubstr("no_such_name")));
  EXPECT_THAT([&] { Program::build(context, device, broken); }, testing::Throws<Error>(is_build_error));
  EXPECT_THAT([&] { ProgramCache().build(context, device, broken); }, testing::Throws<Error>(is_build_error));
  EXPECT_THAT([&] { return Buffer(context, 0, 0); },
              testing::ThrowsMessage<Error>(StartsWith("clCreateBuffer: CL_INVALID_BUFFER_SIZE (-61)")));
  EXPECT_STREQ(error_code(-5).category().name(), "OpenCL");
}

TEST_F(CppLayer, ACachedProgramRunsAndADamagedEntryIsRebuilt) {
  const ProgramCache cache{path("programs")};
  const auto is_hit = [&] {
    bool hit = false;
    expect_scales(cache.build(context, device, kSource, "", &hit));
    return hit;
  };
  EXPECT_FALSE(is_hit());
  EXPECT_TRUE(is_hit());
  const std::string file = os::list_folder(cache.folder).at(0);
  std::string flipped = read_file(file);
  flipped[flipped.size() / 2] ^= 1;
  for (const std::string& damaged : {flipped, flipped.substr(0, 100), std::string()}) {
    write_file(file, damaged);
    EXPECT_FALSE(is_hit());
    EXPECT_TRUE(is_hit());
  }
}

TEST(ProgramCaching, TheKeyHoldsSourceOptionsPlatformAndDriverVersion) {
  Fake::registered("a", {{"name", "Same"}});
  Fake::registered("b", {{"name", "Same"}, {"driver_version", "2"}});
  Fake::registered("c", {{"name", "Other"}});
  Fake::registered("d", {{"name", "Refusing"}, {"fault", "error"}, {"at", "clCreateProgramWithBinary"}});
  const auto is_hit = [](const Device& device, const char* source = "source", const char* options = "") {
    bool hit = false;
    EXPECT_TRUE(ProgramCache().build(Context(device), device, source, options, &hit));
    return hit;
  };
  for (const Device& device : devices()) {
    EXPECT_FALSE(is_hit(device) || is_hit(device, "sourc", "e") || is_hit(device, "source", "-O"));
    EXPECT_EQ(is_hit(device), device.info<CL_DEVICE_NAME>() != "Refusing device");
  }
  EXPECT_EQ(os::list_folder(path("cache/clshim/programs")).size(), 12U);
}

TEST(ProgramCaching, StaysWithinItsSizeAndLeavesOtherFilesAlone) {
  Fake::registered("Only");
  const Device device = pick_device();
  const std::string foreign = write_file("programs/notes.txt", std::string(5000, 'x'));
  const ProgramCache cache{path("programs"), 1000};
  for (int i = 0; i < 30; ++i) cache.build(Context(device), device, "source " + std::to_string(i));
  std::uint64_t total = 0;
  for (const std::string& file : os::list_folder(cache.folder)) total += file == foreign ? 0 : os::file_info(file).size;
  EXPECT_THAT(total, testing::AllOf(testing::Gt(500U), testing::Le(1000U)));
  EXPECT_TRUE(exists(foreign));
}

TEST(Picking, PassesOverEmptyAndFailingPlatforms) {
  set_variable("CLSHIM_DRIVERS", "registered");
  Fake::registered("Empty", {{"devices", ""}});
  Fake::registered("Failing", {{"fault", "error"}, {"at", "clGetDeviceIDs"}});
  Fake::registered("Processor");
  Fake::registered("RTX 4090", {{"type", "gpu"}, {"version", "1.1"}});
  const auto picked = [](const char* wish) { return pick_device(wish).info<CL_DEVICE_NAME>(); };
  EXPECT_EQ(devices().size(), 2U);
  EXPECT_THAT(Strings({picked(""), picked("GPU"), picked("0"), picked("rtx"), picked("4090")}),
              Each("RTX 4090 device"));
  EXPECT_THAT(Strings({picked("cpu"), picked("1"), picked("cess")}), Each("Processor device"));
  EXPECT_THAT([&] { picked("9"); },
              testing::ThrowsMessage<Error>(HasSubstr("among RTX 4090 device, Processor device")));
}

}  // namespace
}  // namespace test
