// calls SEED: every core function, on the first device. Each program runs in a process of its own, since the drivers
// end the process in some of these calls.
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <random>
#include <vector>

#include "kit/base.hpp"
#include "parity/recorder.hpp"

namespace {

using parity::see;
using Bytes = std::vector<unsigned char>;
using Extent = std::array<size_t, 3>;

constexpr cl_image_format kFormat = {CL_RGBA, CL_UNSIGNED_INT8};
constexpr size_t kSize = 4096;
constexpr Extent kZero = {};
constexpr size_t kOne = 1;

std::mt19937 generator;
cl_platform_id platform = nullptr;
cl_device_id device = nullptr;
cl_context context = nullptr;
cl_command_queue queue = nullptr;
cl_mem buffer = nullptr;
const char* source = "__kernel void add(__global uint* data, uint amount) { data[get_global_id(0)] += amount; }";

size_t below(size_t limit) { return generator() % limit; }

Bytes noise(size_t size = kSize) {
  Bytes bytes(size);
  for (auto& byte : bytes) byte = static_cast<unsigned char>(generator());
  return bytes;
}

void see_buffer(cl_mem from = buffer) {
  Bytes bytes(kSize);
  CALL(clEnqueueReadBuffer, queue, from, CL_TRUE, 0, kSize, bytes.data(), 0, nullptr, nullptr);
  see(bytes.data(), kSize);
}

// An emulated command would show its own type.
void see_command(cl_event event) {
  if (parity::last_status != CL_SUCCESS) return;
  CALL(clWaitForEvents, 1, &event);
  ASK(clGetEventInfo, event, CL_EVENT_COMMAND_TYPE);
}

void set_up() {
  CALL(clGetPlatformIDs, 1, &platform, nullptr);
  parity::may_spin = clshim_impl::query_text(clGetPlatformInfo, platform, CL_PLATFORM_NAME) == "Oclgrind";
  CALL(clGetDeviceIDs, platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr);
  context = CALL(clCreateContext, nullptr, 1, &device, nullptr, nullptr);
  queue = CALL(clCreateCommandQueue, context, device, CL_QUEUE_PROFILING_ENABLE);
  buffer = CALL(clCreateBuffer, context, CL_MEM_COPY_HOST_PTR, kSize, noise().data());
}

cl_kernel kernel_of(cl_program program) {
  const auto amount = static_cast<cl_uint>(generator());
  cl_kernel kernel = CALL(clCreateKernel, program, "add");
  CALL(clSetKernelArg, kernel, 0, sizeof(cl_mem), &buffer);
  CALL(clSetKernelArg, kernel, 1, sizeof amount, &amount);
  return kernel;
}

cl_program built() {
  cl_program program = CALL(clCreateProgramWithSource, context, 1, &source, nullptr);
  CALL(clBuildProgram, program, 1, &device, "-cl-kernel-arg-info", nullptr, nullptr);
  return program;
}

void objects() {
  for (const cl_uint name : {CL_PLATFORM_NAME, CL_PLATFORM_VERSION, CL_PLATFORM_EXTENSIONS})
    ASK(clGetPlatformInfo, platform, name);
  for (const cl_uint name : {CL_DEVICE_NAME, CL_DEVICE_VERSION, CL_DEVICE_EXTENSIONS})
    ASK(clGetDeviceInfo, device, name);
  const cl_context_properties on_platform[] = {CL_CONTEXT_PLATFORM, reinterpret_cast<cl_context_properties>(platform),
                                               0};
  cl_context other = CALL(clCreateContextFromType, on_platform, CL_DEVICE_TYPE_ALL, nullptr, nullptr);
  CALL(clRetainContext, other);
  ASK(clGetContextInfo, other, CL_CONTEXT_REFERENCE_COUNT);
  CALL(clReleaseContext, other);
  CALL(clRetainDevice, device);
  CALL(clReleaseDevice, device);
  CALL(clRetainCommandQueue, queue);
  CALL(clReleaseCommandQueue, queue);
  CALL(clGetExtensionFunctionAddress, "clGetGLContextInfoKHR");
  CALL(clGetExtensionFunctionAddressForPlatform, platform, "clCreateProgramWithILKHR");
  parity::announce(__LINE__, "clUnloadCompiler");
  parity::conclude(clUnloadCompiler());
  CALL(clUnloadPlatformCompiler, platform);
  cl_sampler sampler = CALL(clCreateSampler, context, CL_FALSE, CL_ADDRESS_CLAMP, CL_FILTER_NEAREST);
  CALL(clRetainSampler, sampler);
  ASK(clGetSamplerInfo, sampler, CL_SAMPLER_REFERENCE_COUNT);
  CALL(clReleaseSampler, sampler);
  const cl_queue_properties profiling[] = {CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE, 0};
  cl_command_queue newer = CALL(clCreateCommandQueueWithProperties, context, device, profiling);
  for (const cl_uint name : {CL_QUEUE_PROPERTIES, CL_QUEUE_PROPERTIES_ARRAY}) ASK(clGetCommandQueueInfo, newer, name);
}

void buffers() {
  cl_event done = nullptr;
  cl_mem guarded = CALL(clCreateBuffer, context, CL_MEM_HOST_READ_ONLY | CL_MEM_COPY_HOST_PTR, kSize, noise().data());
  ASK(clGetMemObjectInfo, guarded, CL_MEM_FLAGS);
  CALL(clRetainMemObject, guarded);
  CALL(clReleaseMemObject, guarded);
  CALL(
      clSetMemObjectDestructorCallback, guarded, [](cl_mem, void*) {}, nullptr);
  const cl_buffer_region half = {0, kSize / 2};
  cl_mem part = CALL(clCreateSubBuffer, buffer, CL_MEM_HOST_NO_ACCESS, CL_BUFFER_CREATE_TYPE_REGION, &half);
  ASK(clGetMemObjectInfo, part, CL_MEM_FLAGS);
  for (int round = 0; round < 10; ++round) {
    Bytes host = noise();
    const size_t pattern = size_t{1} << below(5);
    const Extent origin = {below(8), below(4), 0};
    const Extent region = {1 + below(16), 1 + below(4), 1 + below(3)};
    CALL(clEnqueueWriteBuffer, queue, buffer, CL_TRUE, below(100), 1 + below(100), host.data(), 0, nullptr, nullptr);
    CALL(clEnqueueCopyBuffer, queue, guarded, buffer, below(999), below(999), 1 + below(999), 0, nullptr, nullptr);
    CALL(clEnqueueFillBuffer, queue, buffer, host.data(), pattern, 16 * below(99), 16 + 16 * below(9), 0, nullptr,
         &done);
    see_command(done);
    CALL(clEnqueueWriteBufferRect, queue, buffer, CL_TRUE, origin.data(), kZero.data(), region.data(), 32, 256, 0, 0,
         host.data(), 0, nullptr, nullptr);
    CALL(clEnqueueCopyBufferRect, queue, buffer, guarded, kZero.data(), origin.data(), region.data(), 32, 256, 64, 512,
         0, nullptr, nullptr);
    CALL(clEnqueueReadBufferRect, queue, guarded, CL_TRUE, origin.data(), kZero.data(), region.data(), 64, 512, 0, 0,
         host.data(), 0, nullptr, nullptr);
    see(host.data(), kSize);
    void* mapped =
        CALL(clEnqueueMapBuffer, queue, buffer, CL_TRUE, CL_MAP_WRITE_INVALIDATE_REGION, 0, 1, 0, nullptr, nullptr);
    if (mapped != nullptr) *static_cast<unsigned char*>(mapped) = host[kSize - 1];
    CALL(clEnqueueUnmapMemObject, queue, buffer, mapped, 0, nullptr, nullptr);
    see_buffer();
  }
}

void images() {
  cl_uint count = 0;
  CALL(clGetSupportedImageFormats, context, CL_MEM_READ_ONLY, CL_MEM_OBJECT_IMAGE2D, 0, nullptr, &count);
  see(&count, sizeof count);
  CALL(clCreateImage2D, context, CL_MEM_READ_ONLY, &kFormat, 4, 4, 0, nullptr);
  CALL(clCreateImage3D, context, CL_MEM_READ_ONLY, &kFormat, 4, 4, 4, 0, 0, nullptr);
  const std::pair<cl_mem_object_type, Extent> kinds[] = {{CL_MEM_OBJECT_IMAGE2D, {8, 4, 1}},
                                                         {CL_MEM_OBJECT_IMAGE3D, {8, 4, 2}},
                                                         {CL_MEM_OBJECT_IMAGE1D, {8, 1, 1}},
                                                         {CL_MEM_OBJECT_IMAGE2D_ARRAY, {8, 4, 2}},
                                                         {CL_MEM_OBJECT_IMAGE1D_ARRAY, {8, 2, 1}}};
  for (const auto& [type, extent] : kinds) {
    const cl_image_desc description = {type, 8, extent[1], extent[2], 2, 0, 0, 0, 0, {nullptr}};
    Bytes pixels = noise();
    cl_mem image = CALL(clCreateImage, context, CL_MEM_READ_ONLY, &kFormat, &description, nullptr);
    if (image == nullptr) continue;
    const Extent some = {1 + below(3), 1, 1};
    const Extent right = {4, 0, 0};
    const cl_uint colour[] = {pixels[0], pixels[1], pixels[2], pixels[3]};
    cl_event done = nullptr;
    size_t pitches[2] = {};
    ASK(clGetImageInfo, image, CL_IMAGE_WIDTH);
    CALL(clEnqueueWriteImage, queue, image, CL_TRUE, kZero.data(), extent.data(), 0, 0, pixels.data(), 0, nullptr,
         nullptr);
    CALL(clEnqueueFillImage, queue, image, colour, kZero.data(), some.data(), 0, nullptr, &done);
    see_command(done);
    CALL(clEnqueueCopyImage, queue, image, image, kZero.data(), right.data(), some.data(), 0, nullptr, nullptr);
    CALL(clEnqueueCopyImageToBuffer, queue, image, buffer, right.data(), some.data(), 0, 0, nullptr, nullptr);
    CALL(clEnqueueCopyBufferToImage, queue, buffer, image, 64, kZero.data(), some.data(), 0, nullptr, nullptr);
    CALL(clEnqueueReadImage, queue, image, CL_TRUE, kZero.data(), extent.data(), 0, 0, pixels.data(), 0, nullptr,
         nullptr);
    see(pixels.data(), kSize);
    CALL(clEnqueueMapImage, queue, image, CL_TRUE, CL_MAP_READ, kZero.data(), some.data(), &pitches[0], &pitches[1], 0,
         nullptr, nullptr);
  }
}

void events() {
  cl_event gate = CALL(clCreateUserEvent, context);
  cl_event done = nullptr;
  CALL(clRetainEvent, gate);
  CALL(clReleaseEvent, gate);
  CALL(clSetUserEventStatus, gate, CL_COMPLETE);
  CALL(clEnqueueMarker, queue, &done);
  CALL(
      clSetEventCallback, done, CL_COMPLETE, [](cl_event, cl_int, void*) {}, nullptr);
  CALL(clEnqueueBarrier, queue);
  CALL(clEnqueueMarkerWithWaitList, queue, 1, &gate, &done);
  see_command(done);
  CALL(clEnqueueBarrierWithWaitList, queue, 1, &gate, &done);
  see_command(done);
  CALL(clFlush, queue);
  CALL(clFinish, queue);
  cl_ulong time = 0;
  CALL(clGetEventProfilingInfo, done, CL_PROFILING_COMMAND_END, sizeof time, &time, nullptr);
  CALL(clEnqueueMigrateMemObjects, queue, 1, &buffer, 0, 0, nullptr, &done);
  see_command(done);
  CALL(clEnqueueWaitForEvents, queue, 1, &gate);
}

void kernels() {
  cl_program program = built();
  CALL(clRetainProgram, program);
  CALL(clReleaseProgram, program);
  ASK(clGetProgramBuildInfo, program, device, CL_PROGRAM_BUILD_STATUS);
  cl_kernel kernel = kernel_of(program);
  CALL(clRetainKernel, kernel);
  CALL(clReleaseKernel, kernel);
  ASK(clGetKernelInfo, kernel, CL_KERNEL_NUM_ARGS);
  ASK(clGetKernelArgInfo, kernel, 1, CL_KERNEL_ARG_NAME);
  ASK(clGetKernelWorkGroupInfo, kernel, device, CL_KERNEL_COMPILE_WORK_GROUP_SIZE);
  const size_t offset = below(16);
  const size_t range = 1 + below(16);
  CALL(clEnqueueNDRangeKernel, queue, kernel, 1, &offset, &range, &kOne, 0, nullptr, nullptr);
  CALL(clEnqueueTask, queue, kernel, 0, nullptr, nullptr);
  see_buffer();

  size_t size = 0;
  CALL(clGetProgramInfo, program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, nullptr);
  Bytes binary(size);
  const unsigned char* bytes = binary.data();
  CALL(clGetProgramInfo, program, CL_PROGRAM_BINARIES, sizeof bytes, &bytes, nullptr);
  CALL(clCreateProgramWithBinary, context, 1, &device, &size, &bytes, nullptr);
  CALL(clCreateKernelsInProgram, program, 1, &kernel, nullptr);
  CALL(clCloneKernel, kernel);
}

void linking() {
  cl_program object = CALL(clCreateProgramWithSource, context, 1, &source, nullptr);
  CALL(clCompileProgram, object, 1, &device, "", 0, nullptr, nullptr, nullptr, nullptr);
  cl_kernel kernel = kernel_of(CALL(clLinkProgram, context, 1, &device, "", 1, &object, nullptr, nullptr));
  CALL(clEnqueueNDRangeKernel, queue, kernel, 1, nullptr, &kOne, &kOne, 0, nullptr, nullptr);
  see_buffer();
  ASK(clGetKernelSubGroupInfo, kernel, device, CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE, sizeof kOne, &kOne);
}

void shared_memory() {
  const cl_uint pattern = 7;
  Bytes host = noise();
  void* shared = CALL(clSVMAlloc, context, CL_MEM_READ_WRITE, kSize, 0);
  CALL(clEnqueueSVMMemcpy, queue, CL_TRUE, shared, host.data(), shared != nullptr ? kSize : 0, 0, nullptr, nullptr);
  CALL(clEnqueueSVMMemFill, queue, shared, &pattern, sizeof pattern, 64, 0, nullptr, nullptr);
  if (CALL(clEnqueueSVMMap, queue, CL_TRUE, CL_MAP_READ, shared, kSize, 0, nullptr, nullptr) == CL_SUCCESS &&
      shared != nullptr)
    see(shared, kSize);
  CALL(clEnqueueSVMUnmap, queue, shared, 0, nullptr, nullptr);
  cl_kernel kernel = kernel_of(built());
  CALL(clSetKernelArgSVMPointer, kernel, 0, shared);
  CALL(clSetKernelExecInfo, kernel, CL_KERNEL_EXEC_INFO_SVM_PTRS, sizeof shared, &shared);
  const void* moved = shared;
  CALL(clEnqueueSVMMigrateMem, queue, 1, &moved, nullptr, 0, 0, nullptr, nullptr);
  CALL(clFinish, queue);
  CALL(clSVMFree, context, shared);
  shared = CALL(clSVMAlloc, context, CL_MEM_READ_WRITE, kSize, 0);
  CALL(clEnqueueSVMFree, queue, 1, &shared, nullptr, nullptr, 0, nullptr, nullptr);
}

void properties() {
  const cl_mem_properties none[] = {0};
  const cl_image_desc flat = {CL_MEM_OBJECT_IMAGE2D, 4, 4, 0, 0, 0, 0, 0, 0, {nullptr}};
  CALL(
      clSetContextDestructorCallback, context, [](cl_context, void*) {}, nullptr);
  cl_mem made = CALL(clCreateBufferWithProperties, context, none, CL_MEM_COPY_HOST_PTR, kSize, noise().data());
  ASK(clGetMemObjectInfo, made, CL_MEM_PROPERTIES);
  see_buffer(made);
  CALL(clCreateImageWithProperties, context, none, CL_MEM_READ_ONLY, &kFormat, &flat, nullptr);
  const cl_sampler_properties nearest[] = {CL_SAMPLER_FILTER_MODE, CL_FILTER_NEAREST, 0};
  cl_sampler sampler = CALL(clCreateSamplerWithProperties, context, nearest);
  ASK(clGetSamplerInfo, sampler, CL_SAMPLER_PROPERTIES);
}

void pipes() {
  cl_mem pipe = CALL(clCreatePipe, context, CL_MEM_READ_WRITE, 4, 4, nullptr);
  ASK(clGetPipeInfo, pipe != nullptr ? pipe : buffer, CL_PIPE_PACKET_SIZE);
  CALL(clSetDefaultDeviceCommandQueue, context, device, queue);
}

void timers() {
  cl_ulong times[2] = {};
  CALL(clGetHostTimer, device, &times[0]);
  CALL(clGetDeviceAndHostTimer, device, &times[0], &times[1]);
}

void intermediate_language() {
  const cl_uint empty_module[] = {0x07230203, 0x00010000, 0, 1, 0};
  cl_program program = CALL(clCreateProgramWithSource, context, 1, &source, nullptr);
  CALL(clSetProgramSpecializationConstant, program, 1, sizeof kOne, &kOne);
  CALL(
      clSetProgramReleaseCallback, program, [](cl_program, void*) {}, nullptr);
  CALL(clCreateProgramWithIL, context, empty_module, sizeof empty_module);
}

void sub_devices() {
  const cl_device_partition_property equally[] = {CL_DEVICE_PARTITION_EQUALLY, 1, 0};
  cl_uint count = 0;
  CALL(clCreateSubDevices, device, equally, 0, nullptr, &count);
  see(&count, sizeof count);
  CALL(clCreateProgramWithBuiltInKernels, context, 1, &device, "none");
}

void native_kernel() {
  CALL(
      clEnqueueNativeKernel, queue, [](void*) {}, nullptr, 0, 0, nullptr, nullptr, 0, nullptr, nullptr);
  CALL(clFinish, queue);
  CALL(clSetCommandQueueProperty, queue, CL_QUEUE_PROFILING_ENABLE, CL_FALSE, nullptr);
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 2) return 2;
  int number = 0;
  for (const auto program : {objects, buffers, images, events, kernels, linking, shared_memory, properties, pipes,
                             timers, intermediate_language, sub_devices, native_kernel}) {
    std::printf("\nprogram %d", ++number);
    std::fflush(stdout);
    if (fork() == 0) {
      alarm(600);  // only to end one that is stuck
      generator.seed(std::stoul(argv[1]));
      set_up();
      program();
      _exit(0);
    }
    wait(nullptr);
  }
  return 0;
} catch (const std::exception&) {
  return 2;
}
