// start_client [own-helper|build|exit-meanwhile]: prints each platform that works, then the status text.
#include <clshim/clshim.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <string_view>
#include <thread>

namespace {

void build_on(cl_device_id device) {
  const char* source = "__kernel void own() {}";
  cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
  clBuildProgram(clCreateProgramWithSource(context, 1, &source, nullptr, nullptr), 0, nullptr, "", nullptr, nullptr);
}

}  // namespace

int main(int argc, char** argv) {
  const std::string_view mode = argc > 1 ? argv[1] : "";
  if (mode == "own-helper" || std::getenv("CLSHIM_HELPER_JOB") != nullptr) clshim_run_helper();
  if (mode == "exit-meanwhile") {  // once the file in the next argument exists
    std::thread(clshim_get_status).detach();
    for (int tries = 0; tries < 10000 && !std::ifstream(argv[2]); ++tries) {
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
    std::exit(EXIT_SUCCESS);
  }
  cl_platform_id platforms[8];
  cl_uint count = 0;
  clGetPlatformIDs(8, platforms, &count);
  for (cl_uint i = 0; i < count; ++i) {
    cl_device_id device = nullptr;
    char name[64] = "";
    if (clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, 1, &device, nullptr) != CL_SUCCESS) continue;
    if (mode == "build") build_on(device);
    clGetPlatformInfo(platforms[i], CL_PLATFORM_NAME, sizeof name, name, nullptr);
    std::printf("[%s]", name);
  }
  std::printf(" %s Done.\n", clshim_status_text());
  return EXIT_SUCCESS;
}
