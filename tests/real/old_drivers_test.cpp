// Code that is written for OpenCL 3.0, on PoCL acting as a true driver of an older version.
#include <CL/cl_icd.h>

#include <atomic>
#include <numeric>

#include "real/real.hpp"

namespace test {
namespace {

using Answer = std::optional<std::string>;  // the bytes, or nothing for an error

template <class Query, class... Target>
Answer ask_about(Query query, Target... target) {
  size_t size = 0;
  if (query(target..., 0, nullptr, &size) != CL_SUCCESS) return std::nullopt;
  std::string bytes(size, '?');
  EXPECT_EQ(query(target..., size, bytes.data(), nullptr), CL_SUCCESS);
  return bytes;
}

template <class Value>
Answer bytes_of(Value value) {
  return std::string(reinterpret_cast<const char*>(&value), sizeof value);
}

Strings names_in(const Answer& answer) {
  Strings names;
  const std::string list = answer.value_or("");
  for (size_t at = 0; at < list.size(); at += sizeof(cl_name_version))
    names.emplace_back(&list[at + offsetof(cl_name_version, name)]);
  return names;
}

constexpr char kKernels[] = R"(
  kernel void blend(read_only image2d_t picture, global const uchar4* tint, global uchar4* out) {
    const sampler_t nearest = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
    const int2 at = (int2)(get_global_id(0), get_global_id(1));
    const int index = at.y * get_global_size(0) + at.x;
    out[index] = convert_uchar4(read_imageui(picture, nearest, at)) ^ tint[index];
  }
  kernel void idle() {})";

// 300 stands for PoCL as it is.
class OldPocl : public testing::TestWithParam<unsigned> {
 protected:
  void SetUp() override {
    register_real(GetParam() == 300 ? kPoclDriver : RealDriver{"old", TEST_OLD_POCL});
    set_variable("OLD_POCL_VERSION", std::to_string(GetParam()));
    const Objects objects("", 0, CL_QUEUE_PROFILING_ENABLE);
    platform = objects.platform;
    device = objects.device;
    context = objects.context;
    queue = objects.queue;
  }

  static const cl_icd_dispatch& pocl() {
    return *static_cast<cl_icd_dispatch*>(clshim_impl::os::library_symbol(open_library(TEST_OLD_POCL), "pocl_itself"));
  }

  cl_program built() const {
    const char* source = kKernels;
    cl_program program = clCreateProgramWithSource(context, 1, &source, nullptr, nullptr);
    EXPECT_EQ(clBuildProgram(program, 0, nullptr, "", nullptr, nullptr), CL_SUCCESS);
    return program;
  }

  cl_mem image_of(size_t side, void* pixels, cl_mem buffer = nullptr, cl_int* status = nullptr) const {
    const cl_image_format format{CL_RGBA, CL_UNSIGNED_INT8};
    cl_image_desc shape{};
    shape.image_type = CL_MEM_OBJECT_IMAGE2D;
    shape.image_width = shape.image_height = side;
    shape.buffer = buffer;
    const cl_mem_flags flags = pixels != nullptr ? CL_MEM_COPY_HOST_PTR : 0;
    return clCreateImageWithProperties(context, nullptr, flags, &format, &shape, pixels, status);
  }

  Answer of_device(cl_device_info name) const { return ask_about(clGetDeviceInfo, device, name); }

  cl_platform_id platform = nullptr;
  cl_device_id device = nullptr;
  cl_context context = nullptr;
  cl_command_queue queue = nullptr;
};
INSTANTIATE_TEST_SUITE_P(, OldPocl, testing::Values(100, 110, 120));

class AnyPocl : public OldPocl {};
INSTANTIATE_TEST_SUITE_P(, AnyPocl, testing::Values(100, 110, 120, 300));

TEST_P(OldPocl, WhatIsTheSameInEveryVersionIsAnsweredAsPoclDoes) {
  cl_program program = built();
  cl_mem image = image_of(4, nullptr);
  cl_event event = nullptr;
  const char letter = 0;
  cl_mem buffer = clCreateBuffer(context, 0, 1, nullptr, nullptr);
  ASSERT_EQ(clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, 1, &letter, 0, nullptr, &event), CL_SUCCESS);
  ASSERT_EQ(clFinish(queue), CL_SUCCESS);
  const auto expect_alike = [](auto ours, auto own, const std::vector<cl_uint>& names, auto... objects) {
    for (const cl_uint name : names) {
      EXPECT_TRUE(ask_about(ours, objects..., name)) << std::hex << name;
      EXPECT_EQ(ask_about(ours, objects..., name), ask_about(own, objects..., name)) << std::hex << name;
    }
  };
  expect_alike(clGetDeviceInfo, pocl().clGetDeviceInfo,
               {CL_DEVICE_PARENT_DEVICE, CL_DEVICE_REFERENCE_COUNT, CL_DEVICE_PIPE_SUPPORT, CL_DEVICE_MAX_PIPE_ARGS,
                CL_DEVICE_MAX_ON_DEVICE_QUEUES, CL_DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT},
               device);
  expect_alike(clGetContextInfo, pocl().clGetContextInfo, {CL_CONTEXT_NUM_DEVICES}, context);
  expect_alike(clGetMemObjectInfo, pocl().clGetMemObjectInfo,
               {CL_MEM_ASSOCIATED_MEMOBJECT, CL_MEM_OFFSET, CL_MEM_USES_SVM_POINTER}, buffer);
  expect_alike(clGetImageInfo, pocl().clGetImageInfo,
               {CL_IMAGE_ARRAY_SIZE, CL_IMAGE_BUFFER, CL_IMAGE_NUM_MIP_LEVELS, CL_IMAGE_NUM_SAMPLES}, image);
  expect_alike(clGetProgramInfo, pocl().clGetProgramInfo, {CL_PROGRAM_NUM_KERNELS, CL_PROGRAM_KERNEL_NAMES}, program);
  expect_alike(clGetProgramBuildInfo, pocl().clGetProgramBuildInfo, {CL_PROGRAM_BINARY_TYPE}, program, device);
  expect_alike(clGetEventInfo, pocl().clGetEventInfo, {CL_EVENT_CONTEXT}, event);
  expect_alike(clGetEventProfilingInfo, pocl().clGetEventProfilingInfo, {CL_PROFILING_COMMAND_COMPLETE}, event);
  EXPECT_THAT(names_in(of_device(CL_DEVICE_EXTENSIONS_WITH_VERSION)),
              testing::UnorderedElementsAreArray(
                  names_in(ask_about(pocl().clGetDeviceInfo, device, CL_DEVICE_EXTENSIONS_WITH_VERSION))));
}

TEST_P(OldPocl, EveryAnswerHasTheSizeOfPoclsAndNoVersionIsRaised) {
  // These are lists, but for the first, to which PoCL 3.1 gives the wrong size.
  const std::vector<cl_uint> unlike = {CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES,
                                       CL_DEVICE_OPENCL_C_VERSION,
                                       CL_DEVICE_BUILT_IN_KERNELS,
                                       CL_DEVICE_PARTITION_PROPERTIES,
                                       CL_DEVICE_PARTITION_TYPE,
                                       CL_DEVICE_IL_VERSION,
                                       CL_DEVICE_ILS_WITH_VERSION,
                                       CL_DEVICE_BUILT_IN_KERNELS_WITH_VERSION,
                                       CL_DEVICE_OPENCL_C_ALL_VERSIONS};
  int compared = 0;
  for (cl_uint name = CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF; name <= CL_DEVICE_PIPE_SUPPORT; ++name) {
    const Answer ours = of_device(name);
    const Answer own = ask_about(pocl().clGetDeviceInfo, device, name);
    if (!ours || !own || std::count(unlike.begin(), unlike.end(), name) > 0) continue;
    EXPECT_EQ(ours->size(), own->size()) << std::hex << name;
    ++compared;
  }
  EXPECT_GT(compared, 35);
  const cl_version version = CL_MAKE_VERSION(1, GetParam() / 10 % 10, 0);
  EXPECT_EQ(of_device(CL_DEVICE_NUMERIC_VERSION), bytes_of(version));
  EXPECT_EQ(ask_about(clGetPlatformInfo, platform, CL_PLATFORM_NUMERIC_VERSION), bytes_of(version));
  EXPECT_EQ(names_in(of_device(CL_DEVICE_OPENCL_C_ALL_VERSIONS)), Strings(GetParam() / 10 - 9, "OpenCL C"));
  EXPECT_EQ(of_device(CL_DEVICE_SVM_CAPABILITIES), bytes_of(cl_bitfield{0}));
}

TEST_P(OldPocl, WhatIsNotCertainKeepsItsErrorAndSoDoesTooLittleRoom) {
  EXPECT_FALSE(of_device(CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED));
  EXPECT_FALSE(of_device(CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE));
  EXPECT_FALSE(ask_about(clGetCommandQueueInfo, queue, CL_QUEUE_PROPERTIES_ARRAY));
  EXPECT_EQ(of_device(CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE).has_value(), GetParam() >= 110) << "it has cl_khr_fp64";
  char byte = 0;
  EXPECT_EQ(clGetDeviceInfo(device, CL_DEVICE_NUMERIC_VERSION, 1, &byte, nullptr), CL_INVALID_VALUE);
}

TEST_P(OldPocl, NewerKindsOfImageHaveNoFormatsAndOneFromABufferHasItsOwnError) {
  cl_uint count = 1;
  EXPECT_EQ(
      clGetSupportedImageFormats(context, CL_MEM_KERNEL_READ_AND_WRITE, CL_MEM_OBJECT_IMAGE2D, 0, nullptr, &count),
      CL_SUCCESS);
  EXPECT_EQ(count, 0U);
  EXPECT_EQ(clGetSupportedImageFormats(context, CL_MEM_READ_ONLY, CL_MEM_OBJECT_IMAGE1D, 0, nullptr, &count),
            CL_SUCCESS);
  EXPECT_EQ(count > 0, GetParam() >= 120);
  cl_int status = CL_SUCCESS;
  EXPECT_EQ(image_of(4, nullptr, clCreateBuffer(context, 0, 64, nullptr, nullptr), &status), nullptr);
  EXPECT_EQ(status, CL_INVALID_OPERATION);
}

TEST_P(AnyPocl, AProgramForTheNewestVersionGivesTheSamePixels) {
  for (const cl_uint name : {CL_DEVICE_NUMERIC_VERSION, CL_DEVICE_OPENCL_C_ALL_VERSIONS, CL_DEVICE_SVM_CAPABILITIES,
                             CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT, CL_DEVICE_IMAGE_MAX_ARRAY_SIZE}) {
    ASSERT_TRUE(of_device(name)) << std::hex << name;
  }
  ASSERT_THAT(names_in(of_device(CL_DEVICE_EXTENSIONS_WITH_VERSION)),
              testing::Contains("cl_khr_byte_addressable_store"));
  const cl_context_properties properties[] = {CL_CONTEXT_INTEROP_USER_SYNC, CL_FALSE, 0};
  context = clCreateContext(properties, 1, &device, nullptr, nullptr, nullptr);
  ASSERT_NE(context, nullptr);
  queue = clCreateCommandQueueWithProperties(context, device, nullptr, nullptr);
  cl_program program = built();
  const std::string names = ask_about(clGetProgramInfo, program, CL_PROGRAM_KERNEL_NAMES).value_or("");
  cl_kernel kernel = clCreateKernel(program, names.substr(0, names.find(';')).c_str(), nullptr);

  constexpr size_t kSide = 200;
  constexpr size_t kBytes = kSide * kSide * 4;
  constexpr cl_uint kTint = 0x10204080;
  std::vector<cl_uint> pixels(kSide * kSide);
  std::iota(pixels.begin(), pixels.end(), 1);
  const cl_mem objects[] = {
      image_of(kSide, pixels.data()),
      clCreateBufferWithProperties(context, nullptr, CL_MEM_HOST_NO_ACCESS, kBytes, nullptr, nullptr),
      clCreateBuffer(context, CL_MEM_HOST_READ_ONLY, kBytes, nullptr, nullptr)};
  for (cl_uint i = 0; i < 3; ++i) ASSERT_EQ(clSetKernelArg(kernel, i, sizeof(cl_mem), &objects[i]), CL_SUCCESS);
  const size_t corner[] = {0, 0, 0};
  const size_t top[] = {kSide, 10, 1};
  const cl_uint grey[] = {7, 7, 7, 7};
  const size_t all[] = {kSide, kSide};
  const size_t none[] = {kSide, 0};
  cl_event events[3] = {};
  ASSERT_EQ(clEnqueueFillBuffer(queue, objects[1], &kTint, 4, 0, kBytes, 0, nullptr, &events[0]), CL_SUCCESS);
  ASSERT_EQ(clEnqueueFillImage(queue, objects[0], grey, corner, top, 0, nullptr, &events[1]), CL_SUCCESS);
  ASSERT_EQ(clEnqueueBarrierWithWaitList(queue, 2, events, nullptr), CL_SUCCESS);
  // PoCL 3.1 itself does not take an empty range.
  ASSERT_EQ(
      clEnqueueNDRangeKernel(queue, kernel, 2, corner, GetParam() < 300 ? none : all, nullptr, 2, events, &events[2]),
      CL_SUCCESS);
  ASSERT_EQ(clEnqueueNDRangeKernel(queue, kernel, 2, corner, all, nullptr, 1, &events[2], nullptr), CL_SUCCESS);

  constexpr size_t kTile = 50;
  const size_t region[] = {kTile * 4, kTile, 1};
  std::vector<cl_uint> tile(kTile * kTile);
  ASSERT_EQ(clEnqueueReadBufferRect(queue, objects[2], CL_TRUE, corner, corner, region, kSide * 4, 0, 0, 0, tile.data(),
                                    0, nullptr, nullptr),
            CL_SUCCESS);
  std::fill_n(pixels.begin(), kSide * top[1], 0x07070707);
  for (size_t i = 0; i < tile.size(); ++i) ASSERT_EQ(tile[i], pixels[i / kTile * kSide + i % kTile] ^ kTint) << i;
}

// ---- A device that is older than its platform ----

Objects on_old_rusticl_device() {
  register_real(kRusticl);
  set_variable("RUSTICL_CL_VERSION", "1.1");
  return Objects();
}

TEST(OldDevice, KeepsWhatItsDriverServes) {
  const Objects objects = on_old_rusticl_device();
  ASSERT_THAT(ask_about(clGetDeviceInfo, objects.device, CL_DEVICE_VERSION).value_or(""),
              testing::StartsWith("OpenCL 1.1"));
  const cl_image_format format{CL_RGBA, CL_UNSIGNED_INT8};
  cl_image_desc line{};
  line.image_type = CL_MEM_OBJECT_IMAGE1D;
  line.image_width = 16;
  EXPECT_NE(clCreateImage(objects.context, 0, &format, &line, nullptr, nullptr), nullptr);
  cl_mem hidden = clCreateBuffer(objects.context, CL_MEM_READ_WRITE | CL_MEM_HOST_NO_ACCESS, 16, nullptr, nullptr);
  EXPECT_EQ(ask_about(clGetMemObjectInfo, hidden, CL_MEM_FLAGS),
            bytes_of(cl_mem_flags{CL_MEM_READ_WRITE | CL_MEM_HOST_NO_ACCESS}));
}

// Rusticl keeps an event locked while its callbacks run.
TEST(OldDevice, ACallbackOfAnEmulatedCommandMayEnqueueAndRelease) {
  set_variable("CLSHIM_MAX_VERSION", "1.1");
  static const Objects objects = on_old_rusticl_device();
  static std::atomic<cl_int> status{1};
  static const auto fill = [](cl_uint count, const cl_event* list, cl_event* event) {
    const char pattern = 7;
    return clEnqueueFillBuffer(objects.queue, objects.buffer, &pattern, 1, 0, 4, count, list, event);
  };
  ASSERT_EQ(clshim_query_support(objects.device, "clEnqueueFillBuffer", nullptr), CLSHIM_SUPPORT_APPROXIMATE);
  cl_event start = clCreateUserEvent(objects.context, nullptr);
  cl_event filled = nullptr;
  ASSERT_EQ(fill(1, &start, &filled), CL_SUCCESS);
  const auto go_on = [](cl_event /*event*/, cl_int /*state*/, void* /*data*/) {
    clRetainContext(objects.context);
    clRetainCommandQueue(objects.queue);
    status = fill(0, nullptr, nullptr) | clReleaseContext(objects.context) | clReleaseCommandQueue(objects.queue);
  };
  ASSERT_EQ(clSetEventCallback(filled, CL_COMPLETE, go_on, nullptr), CL_SUCCESS);
  clFlush(objects.queue);
  clSetUserEventStatus(start, CL_COMPLETE);
  wait_until([] { return status != 1; });
  EXPECT_EQ(status, CL_SUCCESS);
}

}  // namespace
}  // namespace test
