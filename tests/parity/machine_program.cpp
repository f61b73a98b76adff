// The program of machines_test.cpp, as an executable or a plugin. It lists every device, and runs a kernel on those
// that TEST_TAKES names: first, gpu, second or all. Where there is no such device it succeeds without OpenCL.
// TEST_HABIT makes it fork after counting the platforms, hand its device to another library, or pass a bad pointer.
#include <CL/cl.h>
#include <dlfcn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

namespace {

struct Device {
  cl_platform_id platform;
  cl_device_id id;
  cl_device_type type;
  std::string name;
};

bool is_set_to(const char* variable, const std::string& word) {
  const char* const value = std::getenv(variable);
  return value != nullptr && value == word;
}

std::vector<Device> list_devices() {
  cl_platform_id platforms[8];
  cl_uint count = 0;
  clGetPlatformIDs(8, platforms, &count);
  std::vector<Device> devices;
  for (cl_uint i = 0; i < count; ++i) {
    cl_device_id id = nullptr;
    if (clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, 1, &id, nullptr) != CL_SUCCESS) continue;
    cl_device_type type = 0;
    char name[64] = "";
    clGetDeviceInfo(id, CL_DEVICE_TYPE, sizeof type, &type, nullptr);
    clGetDeviceInfo(id, CL_DEVICE_NAME, sizeof name, name, nullptr);
    std::printf("lists %s\n", name);
    devices.push_back({platforms[i], id, type, name});
  }
  return devices;
}

std::vector<Device> choose(const std::vector<Device>& devices) {
  if (is_set_to("TEST_TAKES", "all")) return devices;
  for (size_t i = 0; i < devices.size(); ++i) {
    const bool is_gpu = devices[i].type == CL_DEVICE_TYPE_GPU;
    if (is_set_to("TEST_TAKES", "gpu") ? is_gpu : i == (is_set_to("TEST_TAKES", "second") ? 1 : 0)) return {devices[i]};
  }
  return {};
}

bool runs_kernel_on(const Device& device) {
  std::printf("uses %s\n", device.name.c_str());
  const cl_context_properties properties[] = {CL_CONTEXT_PLATFORM,
                                              reinterpret_cast<cl_context_properties>(device.platform), 0};
  cl_int error = CL_SUCCESS;
  cl_int* const error_at = is_set_to("TEST_HABIT", "errs") ? reinterpret_cast<cl_int*>(8) : &error;
  auto* create_context = &clCreateContext;
  if (is_set_to("TEST_HABIT", "hands on")) {
    create_context =
        reinterpret_cast<decltype(create_context)>(dlsym(dlopen("libOpenCL.so.1", RTLD_NOW), "clCreateContext"));
  }
  cl_context context = create_context(properties, 1, &device.id, nullptr, nullptr, error_at);
  if (context == nullptr || clCreateCommandQueue(context, device.id, 0, nullptr) == nullptr) return false;
  const char* source = "__kernel void own() {}";
  cl_program program = clCreateProgramWithSource(context, 1, &source, nullptr, nullptr);
  return clBuildProgram(program, 1, &device.id, "", nullptr, nullptr) == CL_SUCCESS;
}

// Returns in the child. The parent ends as the child does.
void go_on_in_a_child() {
  const pid_t child = fork();
  if (child == 0) return;
  int status = 0;
  waitpid(child, &status, 0);
  if (WIFSIGNALED(status)) std::abort();
  std::_Exit(WEXITSTATUS(status));
}

}  // namespace

extern "C" [[noreturn]] void run_program() {
  std::setvbuf(stdout, nullptr, _IONBF, 0);
  dup2(STDOUT_FILENO, STDERR_FILENO);
  if (is_set_to("TEST_HABIT", "hands on")) dlopen("libOpenCL.so.1", RTLD_NOW);  // as a library that links it does
  if (is_set_to("TEST_HABIT", "forks")) {
    cl_uint count = 0;
    clGetPlatformIDs(0, nullptr, &count);
    go_on_in_a_child();
  }
  for (const Device& device : choose(list_devices())) {
    if (!runs_kernel_on(device)) std::exit(EXIT_FAILURE);
  }
  std::exit(EXIT_SUCCESS);
}

int main() { run_program(); }
