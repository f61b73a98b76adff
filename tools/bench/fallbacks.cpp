// clshim-bench-fallbacks [Google Benchmark's options]
//
// Times each fallback beside the driver's own function, in turns and on the same objects. It uses the first GPU, or
// else the first device. A sample is one call and the wait for its end, and the figures are medians.
#include <CL/cl_icd.h>
#include <benchmark/benchmark.h>
#include <clshim/clshim.h>

#include <algorithm>
#include <chrono>
#include <functional>
#include <string>
#include <vector>

namespace {

using Table = const cl_icd_dispatch&;
using Call = std::function<cl_int(Table cl)>;

constexpr size_t kSide = 4096;  // of the picture, in pixels of four bytes
constexpr size_t kPitch = kSide * 4;
constexpr size_t kOrigin[] = {0, 0, 0};
constexpr cl_image_format kFormat = {CL_RGBA, CL_UNSIGNED_INT8};

cl_device_id device;
cl_context context;
cl_command_queue queue;
cl_icd_dispatch fallbacks;

Table driver() { return **reinterpret_cast<const cl_icd_dispatch* const*>(device); }

double median(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  return values[values.size() / 2];
}

void compare(const std::string& name, const Call& call) {
  [[maybe_unused]] const auto measure = [call](benchmark::State& state) {
    const auto seconds_of = [&](Table cl) {
      const auto start = std::chrono::steady_clock::now();
      if (call(cl) != CL_SUCCESS || cl.clFinish(queue) != CL_SUCCESS) state.SkipWithError("the call failed");
      return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    };
    std::vector<double> ours;
    std::vector<double> native;
    while (state.KeepRunning()) {
      native.push_back(seconds_of(driver()));
      ours.push_back(seconds_of(fallbacks));
      state.SetIterationTime(ours.back());
    }
    state.counters["us"] = median(ours) * 1e6;
    state.counters["native_us"] = median(native) * 1e6;
    state.counters["ratio"] = median(ours) / median(native);
  };
#ifndef __clang_analyzer__  // it takes what Google Benchmark keeps for a leak
  benchmark::RegisterBenchmark(name.c_str(), measure)->UseManualTime()->Iterations(41);
#endif
}

cl_image_desc square(size_t side) {
  cl_image_desc shape{};
  shape.image_type = CL_MEM_OBJECT_IMAGE2D;
  shape.image_width = shape.image_height = side;
  return shape;
}

void compare_transfers() {
  static const cl_uint kColour[] = {1, 2, 3, 4};
  static std::vector<char> host(kSide * kPitch);
  const cl_image_desc shape = square(kSide);
  cl_mem image = clCreateImage(context, 0, &kFormat, &shape, nullptr, nullptr);
  cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, host.size(), host.data(), nullptr);
  cl_mem other = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, host.size(), host.data(), nullptr);
  for (const size_t side : {16U, 128U, 256U, 512U, 2048U, 4096U}) {
    const std::string size = '/' + std::to_string(side);
    const std::vector<size_t> pixels = {side, side, 1};
    const std::vector<size_t> bytes = {side * 4, side, 1};
    compare("fill-buffer" + size, [=](Table cl) {
      return cl.clEnqueueFillBuffer(queue, buffer, kColour, 4, 0, side * side * 4, 0, nullptr, nullptr);
    });
    compare("fill-image" + size, [=](Table cl) {
      return cl.clEnqueueFillImage(queue, image, kColour, kOrigin, pixels.data(), 0, nullptr, nullptr);
    });
    for (const cl_bool blocking : {CL_TRUE, CL_FALSE}) {
      const std::string tile = (blocking == CL_TRUE ? "-tile" : "-tile-later") + size;
      compare("read" + tile, [=](Table cl) {
        return cl.clEnqueueReadBufferRect(queue, buffer, blocking, kOrigin, kOrigin, bytes.data(), kPitch, 0, 0, 0,
                                          host.data(), 0, nullptr, nullptr);
      });
      compare("write" + tile, [=](Table cl) {
        return cl.clEnqueueWriteBufferRect(queue, buffer, blocking, kOrigin, kOrigin, bytes.data(), kPitch, 0, 0, 0,
                                           host.data(), 0, nullptr, nullptr);
      });
    }
    compare("copy-tile" + size, [=](Table cl) {
      return cl.clEnqueueCopyBufferRect(queue, buffer, other, kOrigin, kOrigin, bytes.data(), kPitch, 0, 0, 0, 0,
                                        nullptr, nullptr);
    });
  }
  compare("migrate",
          [=](Table cl) { return cl.clEnqueueMigrateMemObjects(queue, 1, &buffer, 0, 0, nullptr, nullptr); });
}

void compare_small_calls() {
  static cl_event done = nullptr;
  driver().clEnqueueMarkerWithWaitList(queue, 0, nullptr, &done);
  compare("marker", [](Table cl) { return cl.clEnqueueMarkerWithWaitList(queue, 0, nullptr, nullptr); });
  compare("marker-with-list", [](Table cl) { return cl.clEnqueueMarkerWithWaitList(queue, 1, &done, nullptr); });
  compare("barrier", [](Table cl) { return cl.clEnqueueBarrierWithWaitList(queue, 0, nullptr, nullptr); });
  compare("barrier-with-list", [](Table cl) { return cl.clEnqueueBarrierWithWaitList(queue, 1, &done, nullptr); });
  compare("create-queue", [](Table cl) {
    return cl.clReleaseCommandQueue(cl.clCreateCommandQueueWithProperties(context, device, nullptr, nullptr));
  });
  for (const size_t side : {size_t{16}, kSide}) {
    compare("create-image/" + std::to_string(side), [shape = square(side)](Table cl) {
      return cl.clReleaseMemObject(cl.clCreateImage(context, 0, &kFormat, &shape, nullptr, nullptr));
    });
  }
}

void take_fallbacks() {
  fallbacks = driver();
  fallbacks.clFinish = &clFinish;
  fallbacks.clCreateImage = &clCreateImage;
  fallbacks.clCreateCommandQueueWithProperties = &clCreateCommandQueueWithProperties;
  fallbacks.clEnqueueFillBuffer = &clEnqueueFillBuffer;
  fallbacks.clEnqueueFillImage = &clEnqueueFillImage;
  fallbacks.clEnqueueReadBufferRect = &clEnqueueReadBufferRect;
  fallbacks.clEnqueueWriteBufferRect = &clEnqueueWriteBufferRect;
  fallbacks.clEnqueueCopyBufferRect = &clEnqueueCopyBufferRect;
  fallbacks.clEnqueueMigrateMemObjects = &clEnqueueMigrateMemObjects;
  fallbacks.clEnqueueMarkerWithWaitList = &clEnqueueMarkerWithWaitList;
  fallbacks.clEnqueueBarrierWithWaitList = &clEnqueueBarrierWithWaitList;
}

cl_device_id find_device(cl_device_type type) {
  cl_uint count = 0;
  clGetPlatformIDs(0, nullptr, &count);
  std::vector<cl_platform_id> platforms(count);
  clGetPlatformIDs(count, platforms.data(), nullptr);
  for (cl_platform_id platform : platforms) {
    cl_device_id found = nullptr;
    if (clGetDeviceIDs(platform, type, 1, &found, nullptr) == CL_SUCCESS) return found;
  }
  return nullptr;
}

}  // namespace

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  clshim_set_option("max_version", "1.0");
  device = find_device(CL_DEVICE_TYPE_GPU);
  if (device == nullptr) device = find_device(CL_DEVICE_TYPE_ALL);
  if (clshim_query_support(device, "clEnqueueReadBufferRect", nullptr) != CLSHIM_SUPPORT_APPROXIMATE) {
    std::fputs("clshim-bench-fallbacks: there is no device, or CLSHIM_MAX_VERSION keeps the fallbacks off\n", stderr);
    return EXIT_FAILURE;
  }
  context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
  queue = clCreateCommandQueue(context, device, 0, nullptr);
  take_fallbacks();
  compare_transfers();
  compare_small_calls();
  benchmark::RunSpecifiedBenchmarks();
}
