// The program that is measured. It is linked twice, with clshim and with libOpenCL, and prints nanoseconds per call.
#include <CL/cl_icd.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <string_view>

#ifdef BENCH_WITH_CLSHIM
#include <clshim/clshim.h>
#endif

#include <pthread.h>

namespace {

long turns = 0;

cl_device_id first_device() {
  cl_platform_id platforms[128];
  cl_uint count = 0;
  cl_device_id device = nullptr;
  if (clGetPlatformIDs(128, platforms, &count) != CL_SUCCESS) std::exit(EXIT_FAILURE);
  for (cl_uint i = 0; i < std::min(count, 128U); ++i) {
    if (clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, 1, &device, nullptr) == CL_SUCCESS) return device;
  }
  std::exit(EXIT_FAILURE);
}

const cl_icd_dispatch& driver_of(const void* handle) { return **static_cast<const cl_icd_dispatch* const*>(handle); }

template <class Call>
[[gnu::noinline]] void repeat(Call call) {
  for (long left = turns; left > 0; --left) call();
}

template <class Work>
int report(Work work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  std::printf("%f\n", std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - start).count() /
                          static_cast<double>(std::max(turns, 1L)));
  return EXIT_SUCCESS;
}

void* set_arguments(void* kernel) {
  repeat([kernel] { clSetKernelArg(static_cast<cl_kernel>(kernel), 0, 0, nullptr); });
  return nullptr;
}

void* set_arguments_directly(void* kernel) {
  repeat([kernel, own = driver_of(kernel).clSetKernelArg] { own(static_cast<cl_kernel>(kernel), 0, 0, nullptr); });
  return nullptr;
}

// A lock or a shared write would make this many times slower than calls that bypass the loader.
int time_two_threads(void* (*work)(void*), cl_kernel kernel) {
  return report([&] {
    pthread_t other{};
    pthread_create(&other, nullptr, work, kernel);
    work(kernel);
    pthread_join(other, nullptr);
  });
}

template <class Enqueue>
int time_markers(cl_device_id device, Enqueue enqueue) {
  cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
  cl_command_queue queue = clCreateCommandQueue(context, device, 0, nullptr);
  cl_event done = nullptr;
  if (enqueue(queue, 0, nullptr, &done) != CL_SUCCESS || clFinish(queue) != CL_SUCCESS) return EXIT_FAILURE;
  return report([&] {
    repeat([&] { enqueue(queue, 1, &done, nullptr); });
    clFinish(queue);
  });
}

#ifdef BENCH_WITH_CLSHIM
void build(cl_context context, cl_device_id device, const std::string& source, cl_bool should_hit) {
  const std::string options = std::string("-I") + std::getenv("HOME");
  cl_bool hit = CL_FALSE;
  cl_int status = CL_SUCCESS;
  cl_program program = clshim_build_cached(context, device, source.c_str(), options.c_str(), nullptr, 0, &hit, &status);
  if (status != CL_SUCCESS || hit != should_hit) std::exit(EXIT_FAILURE);
  clReleaseProgram(program);
}

// A turn stores one program, or reads one include of a hit. Both start with an empty cache.
int time_cache(std::string_view job, cl_device_id device) {
  cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
  if (job == "store") {
    long number = 0;
    return report([&] { repeat([&] { build(context, device, std::to_string(++number), CL_FALSE); }); });
  }
  std::string source;
  for (long i = 0; i < turns; ++i) source += "#include <headers/" + std::to_string(i) + ".h>\n";
  build(context, device, source, CL_FALSE);
  return report([&] { build(context, device, source, CL_TRUE); });
}
#endif

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3) return EXIT_FAILURE;
  const std::string_view job = argv[1];
  turns = std::strtol(argv[2], nullptr, 10);
#ifdef BENCH_WITH_CLSHIM
  const auto recall = [] {
    if (clshim_create_report(CLSHIM_REPORT_LAST_SEEN)->status != CLSHIM_STATUS_READY) std::exit(EXIT_FAILURE);
  };
  if (job == "last-seen") return report(recall);
  if (job == "store" || job == "includes") return time_cache(job, first_device());
#endif
  if (job == "start") return report(first_device);
  cl_device_id device = first_device();
  auto* const kernel = reinterpret_cast<cl_kernel>(device);
  if (job == "call") return report([&] { set_arguments(kernel); });
  if (job == "own-call") return report([&] { set_arguments_directly(kernel); });
  if (job == "marker") return time_markers(device, clEnqueueMarkerWithWaitList);
  if (job == "own-marker") return time_markers(device, driver_of(device).clEnqueueMarkerWithWaitList);
  if (job == "two-threads") return time_two_threads(&set_arguments, kernel);
  if (job == "own-two-threads") return time_two_threads(&set_arguments_directly, kernel);
  return EXIT_FAILURE;
}
