// An ordinary program for Khronos's opencl.hpp: it mirrors an image on the first device and checks every pixel.
#define CL_HPP_ENABLE_EXCEPTIONS
#define CL_HPP_MINIMUM_OPENCL_VERSION 110
#define CL_HPP_TARGET_OPENCL_VERSION 300
#include <CL/opencl.hpp>
#include <cstdio>
#include <numeric>

namespace {

constexpr char kSource[] = R"(
__constant sampler_t nearest = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_NONE | CLK_FILTER_NEAREST;
__kernel void mirror(__read_only image2d_t from, __write_only image2d_t to) {
  const int x = get_global_id(0), y = get_global_id(1);
  write_imageui(to, (int2)(x, y), read_imageui(from, nearest, (int2)(get_image_width(from) - 1 - x, y)));
})";
constexpr size_t kWidth = 16;
constexpr size_t kHeight = 8;

}  // namespace

int main() try {
  cl_uint count = 0;
  if (const cl_int status = clGetPlatformIDs(0, nullptr, &count); status != CL_SUCCESS) {
    std::printf("no OpenCL platform (%d)\n", status);
    return 0;
  }
  std::vector<cl_uint> before(kWidth * kHeight);
  std::vector<cl_uint> after(before.size());
  std::iota(before.begin(), before.end(), 0x01020304);

  const cl::Context context(CL_DEVICE_TYPE_ALL);
  cl::CommandQueue queue(context);
  const cl::ImageFormat format(CL_RGBA, CL_UNSIGNED_INT8);
  const cl::Image2D from(context, CL_MEM_COPY_HOST_PTR, format, kWidth, kHeight, 0, before.data());
  const cl::Image2D to(context, CL_MEM_WRITE_ONLY, format, kWidth, kHeight);
  cl::KernelFunctor<cl::Image2D, cl::Image2D> mirror(cl::Program(context, kSource, true), "mirror");
  mirror(cl::EnqueueArgs(queue, cl::NDRange(kWidth, kHeight)), from, to);
  queue.enqueueReadImage(to, CL_TRUE, {0, 0, 0}, {kWidth, kHeight, 1}, 0, 0, after.data());

  for (size_t i = 0; i < after.size(); ++i) {
    if (after[i] != before[i - i % kWidth + (kWidth - 1 - i % kWidth)]) throw std::runtime_error("a pixel is wrong");
  }
  std::printf("%zu pixels correct on %s\n", after.size(),
              cl::Platform::getDefault().getInfo<CL_PLATFORM_NAME>().c_str());
  return 0;
} catch (const std::exception& error) {
  std::printf("failed: %s\n", error.what());
  return 1;
}
