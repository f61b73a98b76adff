// <clshim/clshim.hpp>
#include <clshim/clshim.hpp>
#include <future>

#include "kit/base.hpp"
#include "kit/os.hpp"
#include "real/real.hpp"

namespace test {
namespace {

using namespace clshim;
namespace os = clshim_impl::os;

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
  const Context first(device);
  const auto references = [&] { return first.info<CL_CONTEXT_REFERENCE_COUNT>(); };
  {
    Context copy = first;
    EXPECT_EQ(references(), 2U);
    Context moved = std::move(copy);
    copy = moved;
    EXPECT_EQ(references(), 3U);
    copy = std::move(moved);
    EXPECT_EQ(references(), 2U);
    const Context adopted(adopt, copy.release());
    const Context retained(retain, first.get());
    EXPECT_EQ(references(), 3U);
    EXPECT_TRUE(!copy && adopted == retained);
  }
  EXPECT_EQ(references(), 1U);
}

TEST_F(CppLayer, CopiesOfABufferOutliveEachOtherAndGiveOutReferences) {
  Buffer first = Buffer::of<float>(context, 0, 4);
  const Buffer watcher(retain, first.get());
  Buffer second = first;
  const Buffer adopted(adopt, first.release());
  EXPECT_EQ(second.whole().size, 16U);
  second = {};
  EXPECT_EQ(watcher.info<CL_MEM_REFERENCE_COUNT>(), 2U);
}

// Rusticl itself holds a kernel's arguments, and PoCL does not.
TEST_F(CppLayer, AnIdleTypedKernelHoldsNoBuffer) {
  const TypedKernel<Buffer, float, Local> scale(Program::build(context, device, kSource), "scale");
  Buffer picture = Buffer::of<float>(context, 0, 4);
  const auto destroyed = std::make_shared<std::promise<void>>();
  std::future<void> destruction = destroyed->get_future();
  picture.on_destroy([destroyed] { destroyed->set_value(); });
  queue.run(scale(picture, 2, Local{16}), {4}).wait();
  picture = {};
  EXPECT_NO_THROW(destruction.get());
}

// Apple's are numbers.
TEST(CppHandles, AnOddRawHandleStaysAsItIs) {
  for (const std::uintptr_t number : {0x1024500U, 0xffffffffU}) {
    auto* const raw = reinterpret_cast<cl_platform_id>(number);
    Platform platform(adopt, raw);
    EXPECT_EQ(Platform(platform).get(), raw);
    EXPECT_EQ(platform.release(), raw);
  }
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
  const Program program = Program::build(context, device, kSource);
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
  using detail::Sizes;
  const Row rows[] = {CLSHIM_INFO_LIST(TEST_ROW) CLSHIM_INFO_LIST_2_0(TEST_ROW) CLSHIM_INFO_LIST_2_1(TEST_ROW)
                          CLSHIM_INFO_LIST_2_2(TEST_ROW) CLSHIM_INFO_LIST_3_0(TEST_ROW)};
#undef TEST_ROW
  for (const Row& row : rows) {
    if (row.name == CL_KERNEL_GLOBAL_WORK_SIZE) continue;                           // for built-in kernels only
    if (size_queries.count(row.asked) == 0 || row.name == CL_QUEUE_SIZE) continue;  // PoCL lacks these objects
    // PoCL or NVIDIA answer these with four bytes, against the specification.
    if (row.name == CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES || row.name == CL_QUEUE_DEVICE_DEFAULT ||
        row.name == CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE)
      continue;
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

TEST_F(CppLayer, CommandsOnBuffersFollowTheirWaitLists) {
  const Kernel kernel(Program::build(context, device, kSource), "scale");
  const std::vector<float> first = {1, 2, 3, 4, 5, 6};
  const Buffer source = Buffer::copy_of(context, CL_MEM_READ_ONLY, first);
  const Buffer buffer(context, CL_MEM_READ_WRITE, 24);
  const Event gate(adopt, clCreateUserEvent(context.get(), nullptr));
  const Queue other(context, device);
  const Event filled = other.fill(buffer, ByteRange(24), 9.0F, {gate, Event()});
  const Event copied = other.copy(source, ByteRange(4, 12), buffer, 8);
  const Event written = other.write_async(buffer, ByteRange(0, 4), &first[5]);
  kernel.set_args(buffer, 10.0F, Local{16});
  const Event scaled = queue.run(kernel, std::vector<size_t>(1, 2), {}, {3}, std::vector{copied, written});
  float data[6] = {};
  const Event read = queue.read_async(buffer, ByteRange(24), data, queue.marker(scaled));
  EXPECT_GT(read.info<CL_EVENT_COMMAND_EXECUTION_STATUS>(), CL_RUNNING);
  clSetUserEventStatus(gate.get(), CL_COMPLETE);
  WaitList({filled, read}).wait();
  EXPECT_THAT(data, ElementsAre(6, 9, 2, 30, 40, 9));
  EXPECT_THROW(queue.run(kernel, {2}, {}, {0, 0}), Error);
  EXPECT_THROW(Range({1, 1, 1, 1}), Error);

  {
    Mapping mapping = queue.map(buffer, ByteRange(8, 8), CL_MAP_READ | CL_MAP_WRITE);
    EXPECT_EQ(mapping.data<float>()[1], 30);
    mapping = queue.map(buffer, ByteRange(20, 4), CL_MAP_WRITE);
    *mapping.data<float>() = 7;
    EXPECT_EQ(buffer.info<CL_MEM_MAP_COUNT>(), 1U);
  }
  EXPECT_EQ(buffer.info<CL_MEM_MAP_COUNT>(), 0U);
  queue.read(buffer, data, sizeof data);
  EXPECT_EQ(data[5], 7);
}

TEST_F(CppLayer, ImageRegionsHaveAnOriginAndAPitch) {
  static_assert(!std::is_convertible_v<Region, ByteRange> && !std::is_convertible_v<ByteRange, Region> &&
                !std::is_convertible_v<Origin, Region>);
  const cl_image_format format = {CL_RGBA, CL_UNSIGNED_INT8};
  EXPECT_THAT(context.image_formats(), Contains(testing::FieldsAre(CL_RGBA, CL_UNSIGNED_INT8)));
  const Image first(context, 0, format, 4, 3);
  const Image second(context, 0, format, 4, 3);
  const Buffer between(context, 0, 12);
  const cl_uint pixels[2][3] = {{1, 2, 99}, {3, 4, 99}};
  for (const Image& image : {first, second}) queue.fill(image, Extent(4, 3), cl_uint4{{7, 0, 0, 0}});
  queue.write_async(first, {Origin(1, 1), Extent(2, 2)}, pixels, Pitch(sizeof pixels[0]));
  queue.copy(first, {Origin(1, 1), Extent(2, 2)}, second, Origin(2, 0));
  queue.copy(first, {Origin(1, 2), Extent(2, 1)}, between, 4);
  queue.copy(between, 8, second, {Origin(1, 1), Extent(1, 1)});
  cl_uint result[8] = {};
  queue.read_async(second, {Origin(1, 0), Extent(3, 2)}, result, Pitch(16)).wait();
  EXPECT_THAT(result, ElementsAre(7, 1, 2, 0, 4, 3, 4, 0));
  const Mapping mapping = queue.map(first, {Origin(1, 1), Extent(2, 2)}, CL_MAP_READ);
  EXPECT_EQ(mapping.data<cl_uint>()[mapping.pitch().row / 4 + 1], 4U);
  EXPECT_THAT([&] { queue.read(second, result, 3, 3); },
              testing::ThrowsMessage<Error>(HasSubstr("32 bytes of host memory for 3 x 3 pixels")));
  EXPECT_THAT(
      [&] {
        queue.fill(second, Extent(4, 3), cl_float4{{1, 0, 0, 0}});
      },
      testing::ThrowsMessage<Error>(HasSubstr("float given for elements of int")));
  std::vector<cl_uint> all(12);
  queue.read(second, all);
  EXPECT_THAT(all, ElementsAre(7, 7, 1, 2, 7, 4, 3, 4, 7, 7, 7, 7));
  EXPECT_THAT([&] { queue.read(second, result, 5, 1); },
              testing::ThrowsMessage<Error>(HasSubstr("5 x 1 pixels at 0,0 of an image of 4 x 3")));
}

TEST(CppLayerOnFakes, KnowsExtensionsUuidsAndAContextsErrors) {
  const Fake fake =
      Fake::registered("Card", {{"extensions", "cl_khr_device_uuid cl_khr_fp16"}, {"uuids", "0123456789abcdef"}});
  const Device device = pick_device();
  EXPECT_TRUE(device.has_extension("cl_khr_fp16") && device.platform().has_extension("cl_khr_icd"));
  EXPECT_FALSE(device.has_extension("cl_khr_fp1") || device.has_extension(""));
  EXPECT_EQ(device.info<CL_DEVICE_UUID_KHR>()[15], 'f');

  // The test calls what the driver was given, as a driver would.
  const auto heard = std::make_shared<std::string>();
  fake.take_calls();
  const Context context(device, [heard](const char* message) { *heard += message; });
  std::map<std::string, std::vector<std::uintptr_t>> given;
  for (const std::string& call : fake.take_calls()) {
    const Strings words = clshim_impl::split(call, ' ');
    for (size_t i = 1; i < words.size(); ++i) given[words[0]].push_back(std::stoull(words[i]));
  }
  const auto& creation = given.at("clCreateContext");
  reinterpret_cast<void (*)(const char*, const void*, size_t, void*)>(creation[3])(
      "out of memory", nullptr, 0, reinterpret_cast<void*>(creation[4]));
  EXPECT_EQ(*heard, "out of memory");
  const auto& destructor = given.at("clSetContextDestructorCallback");
  reinterpret_cast<void (*)(cl_context, void*)>(destructor[1])(context.get(), reinterpret_cast<void*>(destructor[2]));
  EXPECT_EQ(heard.use_count(), 1);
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
              testing::ThrowsMessage<Error>(testing::ContainsRegex("among RTX 4090 device.*; Processor device")));
}

}  // namespace
}  // namespace test
