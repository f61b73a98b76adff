#include "app/diagnosis/image_trial.hpp"

#include <array>

#include "app/drivers/installed.hpp"
#include "app/drivers/routes.hpp"
#include "app/findings/words.hpp"
#include "kit/queries.hpp"

namespace clshim_impl::diagnosis {
namespace {

constexpr std::size_t kSide = 8;
using Pixels = std::array<cl_uchar, kSide * kSide * 4>;

// Every device with images has both formats. Photo programs read the first and work in the second.
constexpr cl_image_format kBytes = {CL_RGBA, CL_UNORM_INT8};
constexpr cl_image_format kFloats = {CL_RGBA, CL_FLOAT};

constexpr char kCopyKernel[] = R"(
  __constant sampler_t nearest = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
  __kernel void copy(__read_only image2d_t from, __write_only image2d_t to) {
    const int2 at = (int2)(get_global_id(0), get_global_id(1));
    write_imagef(to, at, read_imagef(from, nearest, at));
  })";

// Copies the pixels from bytes to floats and back. It releases nothing, since the process ends right after.
cl_int copy_on_device(cl_platform_id platform, cl_device_id device, Pixels original, Pixels& copy) {
  const clshim_symbols& cl = drivers::routes();
  cl_int status = CL_SUCCESS;
  const cl_context_properties properties[] = {CL_CONTEXT_PLATFORM, reinterpret_cast<cl_context_properties>(platform),
                                              0};
  cl_context context = cl.clCreateContext(properties, 1, &device, nullptr, nullptr, &status);
  if (status != CL_SUCCESS) return status;
  cl_command_queue queue = cl.clCreateCommandQueue(context, device, 0, &status);
  if (status != CL_SUCCESS) return status;
  const char* source = kCopyKernel;
  cl_program program = cl.clCreateProgramWithSource(context, 1, &source, nullptr, &status);
  if (status == CL_SUCCESS) status = cl.clBuildProgram(program, 1, &device, "", nullptr, nullptr);
  if (status != CL_SUCCESS) return status;
  cl_kernel kernel = cl.clCreateKernel(program, "copy", &status);

  const auto make_image = [&](const cl_image_format& format, void* pixels) -> cl_mem {
    if (status != CL_SUCCESS) return nullptr;
    const cl_mem_flags flags = CL_MEM_READ_WRITE | (pixels != nullptr ? CL_MEM_COPY_HOST_PTR : 0);
    return cl.clCreateImage2D(context, flags, &format, kSide, kSide, 0, pixels, &status);
  };
  const cl_mem images[] = {make_image(kBytes, original.data()), make_image(kFloats, nullptr),
                           make_image(kBytes, copy.data())};
  const size_t origin[3] = {};
  const size_t size[3] = {kSide, kSide, 1};
  for (std::size_t from = 0; from < 2 && status == CL_SUCCESS; ++from) {
    status = cl.clSetKernelArg(kernel, 0, sizeof(cl_mem), &images[from]);
    if (status == CL_SUCCESS) status = cl.clSetKernelArg(kernel, 1, sizeof(cl_mem), &images[from + 1]);
    if (status == CL_SUCCESS)
      status = cl.clEnqueueNDRangeKernel(queue, kernel, 2, nullptr, size, nullptr, 0, nullptr, nullptr);
  }
  if (status != CL_SUCCESS) return status;
  return cl.clEnqueueReadImage(queue, images[2], CL_TRUE, origin, size, 0, 0, copy.data(), 0, nullptr, nullptr);
}

// The specification lets a conversion be off by a little.
bool is_nearly_equal(cl_uchar a, cl_uchar b) { return a - b <= 1 && b - a <= 1; }

std::optional<Finding> fault_of(const core::Platform& platform, const DeviceReport& device) {
  Pixels original{};
  for (std::size_t i = 0; i < original.size(); ++i) original[i] = static_cast<cl_uchar>(i);
  Pixels copy{};
  const cl_int status = copy_on_device(platform.found.id, device.handle, original, copy);
  if (status == CL_SUCCESS && std::equal(copy.begin(), copy.end(), original.begin(), is_nearly_equal))
    return std::nullopt;
  return Finding(drivers::subject_of(platform), status == CL_SUCCESS ? Verdict::wrong_result : Verdict::trial_error,
                 Step::images, {{"device", device.name}, {"error", error_text(status)}});
}

bool can_be_tried(const PlatformReport& platform, const DeviceReport& device) {
  const FunctionReport& reading = platform.functions[static_cast<std::size_t>(Fn::clEnqueueReadImage)];
  const auto get_info = drivers::routes().clGetDeviceInfo;
  return device.has_images && device.is_available && reading.level != CLSHIM_SUPPORT_UNAVAILABLE &&
         query_value<cl_bool>(get_info, device.handle, CL_DEVICE_COMPILER_AVAILABLE) != CL_FALSE;
}

}  // namespace

void try_images(Report& report, Observer& observer) {
  report.findings.clear();
  for (std::size_t p = 0; p < report.platforms.size(); ++p) {
    const core::Platform& platform = *core::loaded().platforms[p];
    for (DeviceReport& device : report.platforms[p].devices) {
      if (!can_be_tried(report.platforms[p], device)) continue;
      std::optional<Finding> fault;
      observer.survives_step(Step::images, drivers::subject_of(platform), [&] { fault = fault_of(platform, device); });
      if (!fault) continue;
      device.failure = detail_of(*fault);
      report.findings.push_back(*fault);
    }
  }
}

}  // namespace clshim_impl::diagnosis
