// start_client [WORD...]: makes a context on each platform that works and prints its name, and then the status text.
//
//   own-helper   it is its own helper
//   build        it also builds a program
//   busy         its other threads keep taking the dynamic linker's and the locale's locks
//   handlers     it has a crash handler and a fork handler, each of which adds to the file "traces"
//   bad-handler  its handler of Ctrl-C crashes
//   no-children  it dies if it starts a process, as in some sandboxes
//   mistake      it passes a bad pointer when it makes a context
//   meanwhile:X  it starts OpenCL on another thread, and does X once the folder "reached" exists: exit, crash or close
//
// It first opens the library that TEST_HOST_LIBRARY names, if any.
// Those files are in the test's scratch folder.
#include <clshim/clshim.h>

#include <chrono>
#include <clocale>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <set>
#include <string>
#include <thread>

#ifdef _WIN32
#include <windows.h>
#else
#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <unistd.h>
#endif

namespace {

using namespace std::chrono_literals;

std::string scratch_file(const char* name) { return std::string(std::getenv("TEST_SCRATCH")) + '/' + name; }

void use_platforms(bool builds) {
  cl_platform_id platforms[8];
  cl_uint count = 0;
  clGetPlatformIDs(8, platforms, &count);
  for (cl_uint i = 0; i < count; ++i) {
    cl_device_id device = nullptr;
    char name[64] = "";
    if (clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, 1, &device, nullptr) != CL_SUCCESS) continue;
    cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
    const char* source = "__kernel void own() {}";
    if (builds) {
      clBuildProgram(clCreateProgramWithSource(context, 1, &source, nullptr, nullptr), 0, nullptr, "", nullptr,
                     nullptr);
    }
    clGetPlatformInfo(platforms[i], CL_PLATFORM_NAME, sizeof name, name, nullptr);
    std::printf("[%s]", name);
  }
  std::printf(" %s Done.\n", clshim_status_text());
}

#ifndef _WIN32
template <class Work>
void keep_doing(Work work) {
  std::thread([work] {
    for (;;) work();
  }).detach();
}

void keep_busy() {
  keep_doing([] {
    if (void* library = dlopen("libutil.so.1", RTLD_NOW)) dlclose(library);
    std::this_thread::sleep_for(50us);
  });
  keep_doing([] {
    tzset();
    if (locale_t locale = newlocale(LC_ALL_MASK, "C.UTF-8", nullptr)) freelocale(locale);
    std::this_thread::sleep_for(50us);
  });
}

void leave_trace(const char* what) {
  static const auto* const file = new std::string(scratch_file("traces"));
  dprintf(open(file->c_str(), O_WRONLY | O_APPEND | O_CREAT, 0600), "%s", what);
}

void set_handlers() {
  leave_trace("");
  std::signal(SIGSEGV, [](int /*number*/) {
    leave_trace("crash handler ");
    _exit(9);
  });
  pthread_atfork([] { leave_trace("fork handler "); }, nullptr, nullptr);
}

// As a daemon does. False if one of its new files has been closed or written by then.
bool close_all_and_keep_own_files(std::thread& starter) {
  constexpr int kLast = 20;
  for (int descriptor = 3; descriptor <= kLast; ++descriptor) close(descriptor);
  while (open(scratch_file("own").c_str(), O_RDWR | O_CREAT, 0600) < kLast) {
  }
  std::remove(scratch_file("waiting").c_str());
  starter.join();
  for (int descriptor = 3; descriptor <= kLast; ++descriptor) {
    if (lseek(descriptor, 0, SEEK_END) != 0) return false;
  }
  return true;
}
#endif

std::thread start_and_wait_for_driver() {
  std::thread starter(use_platforms, false);
  while (!std::filesystem::exists(scratch_file("reached"))) std::this_thread::sleep_for(1ms);
  return starter;
}

}  // namespace

int main(int argc, char** argv) {
  const std::set<std::string> words(argv + 1, argv + argc);
  const auto has = [&](const char* word) { return words.count(word) != 0; };
  if (has("own-helper") || std::getenv("CLSHIM_HELPER_JOB") != nullptr) clshim_run_helper();
#ifdef _WIN32
  SetErrorMode(SEM_NOGPFAULTERRORBOX);
#else
  if (const char* library = std::getenv("TEST_HOST_LIBRARY")) dlopen(library, RTLD_NOW);
  if (has("busy")) keep_busy();
  if (has("handlers")) set_handlers();
  if (has("bad-handler")) std::signal(SIGINT, [](int /*number*/) { std::abort(); });
  if (has("no-children")) std::signal(SIGCHLD, [](int /*number*/) { _exit(EXIT_FAILURE); });
  if (has("meanwhile:close")) {
    std::thread starter = start_and_wait_for_driver();
    return close_all_and_keep_own_files(starter) ? EXIT_SUCCESS : EXIT_FAILURE;
  }
#endif
  if (has("meanwhile:exit") || has("meanwhile:crash")) {
    start_and_wait_for_driver().detach();
    has("meanwhile:exit") ? std::_Exit(EXIT_SUCCESS) : std::abort();
  }
  if (has("mistake"))
    clCreateContextFromType(nullptr, CL_DEVICE_TYPE_ALL, nullptr, nullptr, reinterpret_cast<cl_int*>(8));
  use_platforms(has("build"));
  if (!has("busy")) return EXIT_SUCCESS;
  std::fflush(stdout);
  std::_Exit(EXIT_SUCCESS);  // its threads never end
}
