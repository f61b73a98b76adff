#include "kit/cache/binaries.hpp"

#include "kit/opencl.hpp"
#include "kit/queries.hpp"

namespace clshim_impl::cache {

std::string binary_of(cl_program program, cl_device_id device) {
  const auto devices = query_list<cl_device_id>(opencl().clGetProgramInfo, program, CL_PROGRAM_DEVICES);
  std::vector<size_t> sizes = query_list<size_t>(opencl().clGetProgramInfo, program, CL_PROGRAM_BINARY_SIZES);
  // PoCL 3.1 lists every device of the context, but only the binary that was built.
  const auto index =
      sizes.size() == 1 ? 0 : static_cast<size_t>(std::find(devices.begin(), devices.end(), device) - devices.begin());
  if (index >= sizes.size()) return {};
  // Room for every device's binary, as some drivers write through null entries.
  sizes.resize(std::max(sizes.size(), devices.size()));
  std::vector<std::string> binaries(sizes.size());
  std::vector<char*> targets(sizes.size());
  for (size_t i = 0; i < sizes.size(); ++i) targets[i] = binaries[i].assign(sizes[i], '\0').data();
  const cl_int status =
      opencl().clGetProgramInfo(program, CL_PROGRAM_BINARIES, targets.size() * sizeof(char*), targets.data(), nullptr);
  return status == CL_SUCCESS ? binaries[index] : std::string();
}

cl_program from_binary(cl_context context, cl_device_id device, const std::string& binary, const char* options) {
  const auto* bytes = reinterpret_cast<const unsigned char*>(binary.data());
  const size_t size = binary.size();
  cl_program program = opencl().clCreateProgramWithBinary(context, 1, &device, &size, &bytes, nullptr, nullptr);
  if (program == nullptr || opencl().clBuildProgram(program, 1, &device, options, nullptr, nullptr) == CL_SUCCESS) {
    return program;
  }
  opencl().clReleaseProgram(program);
  return nullptr;
}

bool has_argument_info(cl_program program) {
  bool has_info = false;
  for (cl_kernel kernel : query_handles<cl_kernel>(opencl().clCreateKernelsInProgram, program)) {
    std::size_t size = 0;
    has_info =
        has_info ||
        (opencl().clGetKernelArgInfo(kernel, 0, CL_KERNEL_ARG_NAME, 0, nullptr, &size) == CL_SUCCESS && size > 1);
    opencl().clReleaseKernel(kernel);
  }
  return has_info;
}

}  // namespace clshim_impl::cache
