// host SCENE: a program that does awkward things around its first OpenCL call, and prints what it sees.
#include <CL/cl.h>
#include <dlfcn.h>
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cfenv>
#include <clocale>
#include <csignal>
#include <cstdio>
#include <map>
#include <thread>
#include <vector>

#include "kit/base.hpp"

namespace {

using clshim_impl::query_handles;
using clshim_impl::query_text;

constexpr unsigned kSecondsUntilStuck = 600;

cl_uint count_platforms() {
  cl_uint count = 0;
  clGetPlatformIDs(0, nullptr, &count);
  return count;
}

cl_device_id first_device() {
  cl_device_id device = nullptr;
  clGetDeviceIDs(nullptr, CL_DEVICE_TYPE_ALL, 1, &device, nullptr);
  return device;
}

void* start(void* /*unused*/) { return count_platforms() > 0 ? first_device() : nullptr; }

void pause_briefly() { usleep(50'000); }

void name_platforms() {
  for (cl_platform_id platform : query_handles<cl_platform_id>(clGetPlatformIDs)) {
    std::printf("[%s]", query_text(clGetPlatformInfo, platform, CL_PLATFORM_NAME).c_str());
  }
  std::printf(" default [%s]", query_text(clGetPlatformInfo, nullptr, CL_PLATFORM_NAME).c_str());
}

void use_the_good_platform() {
  for (cl_platform_id platform : query_handles<cl_platform_id>(clGetPlatformIDs)) {
    if (query_text(clGetPlatformInfo, platform, CL_PLATFORM_NAME) != "Good") continue;
    cl_device_id device = query_handles<cl_device_id>(clGetDeviceIDs, platform, CL_DEVICE_TYPE_ALL).at(0);
    cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
    std::printf("finish %d", clFinish(clCreateCommandQueueWithProperties(context, device, nullptr, nullptr)));
  }
}

void work() {
  cl_device_id device = first_device();
  cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
  cl_command_queue queue = clCreateCommandQueue(context, device, 0, nullptr);
  std::printf("%s:", query_text(clGetDeviceInfo, device, CL_DEVICE_NAME).c_str());
  for (int turn = 0; turn < 3; ++turn) std::printf(" %d", clFlush(queue));
}

void clone_kernel() {
  cl_device_id device = first_device();
  cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
  cl_kernel kernel = clCreateKernel(clCreateProgramWithSource(context, 0, nullptr, nullptr, nullptr), "k", nullptr);
  std::printf("cloned %d", clCloneKernel(kernel, nullptr) == kernel);
}

void count_handlers() {
  int handled = 0;
  count_platforms();
  for (int number = 1; number < NSIG; ++number) {
    struct sigaction action {};
    if (sigaction(number, nullptr, &action) == 0 && action.sa_handler != SIG_DFL && action.sa_handler != SIG_IGN)
      ++handled;
  }
  std::printf("%d handlers", handled);
}

void ask_the_loader() {
  constexpr char kName[] = "clGetICDLoaderInfoOCLICD";
  const auto platforms = query_handles<cl_platform_id>(clGetPlatformIDs);
  using GetInfo = cl_int (*)(cl_uint, size_t, void*, size_t*);
  const auto get_info = reinterpret_cast<GetInfo>(clGetExtensionFunctionAddress(kName));
  std::printf("%s", get_info != nullptr ? query_text(get_info, 1U).substr(0, 8).c_str() : "none");
  for (cl_platform_id id : platforms)
    std::printf(" %d", clGetExtensionFunctionAddressForPlatform(id, kName) == reinterpret_cast<void*>(get_info));
}

bool starts_on_thread(const pthread_attr_t& attributes) {
  pthread_t thread{};
  void* device = nullptr;
  if (pthread_create(&thread, &attributes, start, nullptr) == 0) pthread_join(thread, &device);
  return device != nullptr;
}

void start_on_small_stack() {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  std::printf("started %d", pthread_attr_setstacksize(&attributes, 16384) == 0 && starts_on_thread(attributes));
}

// Prints how many bytes of its thread's stack a start has overwritten, or nothing if it failed.
void measure_stack() {
  constexpr char kUnused = 'u';
  std::vector<char> stack(std::size_t{1} << 20, kUnused);
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstack(&attributes, stack.data(), stack.size());
  if (!starts_on_thread(attributes)) return;
  const auto deepest = std::find_if(stack.begin(), stack.end(), [](char byte) { return byte != kUnused; });
  std::printf("%td", stack.end() - deepest);
}

// While another thread makes the first call.
template <void (*Act)(pthread_t starter)>
void meanwhile() {
  pthread_t starter{};
  pthread_create(&starter, nullptr, start, nullptr);
  pause_briefly();
  Act(starter);
  pthread_join(starter, nullptr);
  std::printf("started %d", start(nullptr) != nullptr);
}

void cancel(pthread_t starter) { pthread_cancel(starter); }

void fork_and_start(pthread_t /*starter*/) {
  if (fork() == 0) _exit(alarm(kSecondsUntilStuck) == 0 && start(nullptr) != nullptr ? 0 : 1);
  int status = 0;
  wait(&status);
  std::printf("child %d, ", status);
}

void open_plugin(pthread_t /*starter*/) {
  if (dlopen(PARITY_PLUGIN, RTLD_NOW) == nullptr) std::printf("%s", dlerror());
}

void start_with_traps() {
  constexpr int kTraps = FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW;
  locale_t own_locale = newlocale(LC_ALL_MASK, "C.UTF-8", nullptr);
  uselocale(own_locale);
  feenableexcept(kTraps);
  count_platforms();
  const bool is_kept = fegetexcept() == kTraps && std::fegetround() == FE_TONEAREST && std::fetestexcept(kTraps) == 0;
  std::printf("kept %d and %d", is_kept, uselocale(nullptr) == own_locale);
}

void use_after_fork() {
  start(nullptr);
  if (fork() == 0) _exit(count_platforms() == 1 && first_device() != nullptr ? 0 : 1);
  int status = 0;
  wait(&status);
  std::printf("child %d", status + (first_device() == nullptr ? 1 : 0));
}

}  // namespace

extern "C" [[gnu::visibility("default")]] void plugin_is_starting() {
  std::printf("plugin sees %u, ", count_platforms());
}

int main(int argc, char** argv) try {
  const std::map<std::string, void (*)()> scenes = {{"name", name_platforms},
                                                    {"use-good", use_the_good_platform},
                                                    {"work", work},
                                                    {"clone", clone_kernel},
                                                    {"handlers", count_handlers},
                                                    {"loader-info", ask_the_loader},
                                                    {"small-stack", start_on_small_stack},
                                                    {"stack-use", measure_stack},
                                                    {"cancel", meanwhile<cancel>},
                                                    {"fork", meanwhile<fork_and_start>},
                                                    {"plugin", meanwhile<open_plugin>},
                                                    {"traps", start_with_traps},
                                                    {"use-after-fork", use_after_fork}};
  alarm(kSecondsUntilStuck);
  scenes.at(argc == 2 ? argv[1] : "")();
  return 0;
} catch (const std::exception&) {
  return 2;
}
