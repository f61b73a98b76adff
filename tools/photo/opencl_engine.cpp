#include "photo/opencl_engine.hpp"

namespace photo {
namespace {

using clshim::Buffer;

// A pixel has `bands` levels up to `top`. Launches are rounded up to whole work-groups, and `width` is the true one.
constexpr char kSource[] = R"(
int level_at(global const uchar* levels, int i, float top) {
  return top > 255.0f ? ((global const ushort*)levels)[i] : levels[i];
}

kernel void grade(global const uchar* levels, global float4* graded, int width, int bands, float top,
                  global const float2* tones, float saturation) {
  const int x = get_global_id(0), here = get_global_id(1) * width + x;
  if (x >= width) return;
  const float2 red = tones[3 * level_at(levels, here * bands, top)];
  const float2 green = tones[3 * level_at(levels, here * bands + 1, top) + 1];
  const float2 blue = tones[3 * level_at(levels, here * bands + 2, top) + 2];
  const float light = red.y + green.y + blue.y;
  const float grey = light <= 0.0031308f ? light * 12.92f : 1.055f * pow(light, 1.0f / 2.4f) - 0.055f;
  const float alpha = bands == 4 ? level_at(levels, here * bands + 3, top) / top : 1.0f;
  graded[here] = (float4)(clamp(grey + saturation * ((float3)(red.x, green.x, blue.x) - grey), 0.0f, 1.0f), alpha);
}

kernel void blur(global const float4* graded, global float4* blurred, int width, constant float* weights, int margin) {
  const int x = get_global_id(0), y = get_global_id(1);
  if (x >= width) return;
  float4 sum = 0.0f;
  for (int i = 0; i <= 2 * margin; ++i) {
    const float4 next = graded[y * (width + 2 * margin) + x + i];
    sum += weights[i] * (float4)(next.xyz * next.w, next.w);
  }
  blurred[y * width + x] = sum;
}

kernel void sharpen(global const float4* graded, global const float4* blurred, global uchar* levels, int width,
                    int bands, float top, constant float* weights, int margin, float amount) {
  const int x = get_global_id(0), y = get_global_id(1), here = y * width + x;
  if (x >= width) return;
  float4 sum = 0.0f;
  for (int i = 0; i <= 2 * margin; ++i) sum += weights[i] * blurred[here + i * width];
  const float4 pixel = graded[(y + margin) * (width + 2 * margin) + x + margin];
  float4 detail = pixel.w > 0.0f ? amount * (pixel - sum / sum.w) : (float4)(0.0f);
  detail.w = 0.0f;
  const float4 room = 0.5f * fabs(select(pixel, 1.0f - pixel, detail > 0.0f)) + 1e-9f;
  const ushort4 sharp = convert_ushort4_sat_rte(top * (pixel + detail * room / (room + fabs(detail))));
  const ushort each[] = {sharp.x, sharp.y, sharp.z, sharp.w};
  for (int band = 0; band < bands; ++band) {
    if (top > 255.0f) ((global ushort*)levels)[here * bands + band] = each[band];
    else levels[here * bands + band] = each[band];
  }
}
)";

}  // namespace

Gpu::Gpu(const std::string& selector, Timings& timings) {
  timings.time("load OpenCL", [&] { device = clshim::pick_device(selector); });
  timings.time("create context", [&] { context = clshim::Context(device); });
  queue = clshim::Queue(context, device, CL_QUEUE_PROFILING_ENABLE);
  clshim::Program program;
  bool was_cached = false;
  timings.time("build", [&] { program = clshim::ProgramCache().build(context, device, kSource, "", &was_cached); });
  if (was_cached) timings.stages.back().first = "build (cached)";
  grade = {program, "grade"};
  blur = {program, "blur"};
  sharpen = {program, "sharpen"};
  for (const clshim::Kernel& kernel : {grade.kernel(), blur.kernel(), sharpen.kernel()}) {
    group_size = std::min(group_size, kernel.work_group_info<CL_KERNEL_WORK_GROUP_SIZE>(device));
  }
}

OpenClEngine::OpenClEngine(const Gpu& gpu, const Recipe& recipe, const Tile& largest)
    : gpu_(gpu),
      recipe_(recipe),
      tones_(Buffer::copy_of(gpu.context, CL_MEM_READ_ONLY, recipe.tones)),
      weights_(Buffer::copy_of(gpu.context, CL_MEM_READ_ONLY, recipe.weights)) {
  const std::size_t pixels = (largest.width + 2 * recipe.margin) * (largest.height + 2 * recipe.margin);
  levels_ = Buffer(gpu.context, CL_MEM_READ_WRITE, pixels * recipe.pixel_bytes);
  graded_ = Buffer::of<cl_float4>(gpu.context, CL_MEM_READ_WRITE | CL_MEM_HOST_NO_ACCESS, pixels);
  blurred_ = Buffer::of<cl_float4>(gpu.context, CL_MEM_READ_WRITE | CL_MEM_HOST_NO_ACCESS, pixels);
}

// If a call fails midway, the events of the transfers see to it that nothing goes on using the tile's memory.
void OpenClEngine::develop(const Tile& tile, Timings& timings) const {
  const auto packed = [&](std::size_t width, std::size_t height) {
    const std::size_t row_bytes = width * recipe_.pixel_bytes;
    return clshim::BufferRect::of<cl_uchar>(clshim::Extent(row_bytes, height), row_bytes);
  };
  const auto run = [&](const auto& call, std::size_t width, std::size_t height) {
    const std::size_t group = gpu_.group_size;
    return gpu_.queue.run(call, {(width + group - 1) / group * group, height}, {group, 1});
  };
  const auto width = static_cast<cl_int>(tile.width);
  const auto bands = static_cast<cl_int>(recipe_.bands);
  const auto margin = static_cast<cl_int>(recipe_.margin);
  const cl_int outer_width = width + 2 * margin;
  const std::size_t outer_height = tile.height + 2 * recipe_.margin;

  const std::pair<const char*, clshim::Event> stages[] = {
      {"upload", gpu_.queue.write_async(levels_, packed(outer_width, outer_height), tile.originals,
                                        clshim::Pitch(tile.originals_pitch))},
      {"grade", run(gpu_.grade(levels_, graded_, outer_width, bands, recipe_.top, tones_, recipe_.saturation),
                    outer_width, outer_height)},
      {"blur", run(gpu_.blur(graded_, blurred_, width, weights_, margin), width, outer_height)},
      {"sharpen",
       run(gpu_.sharpen(graded_, blurred_, levels_, width, bands, recipe_.top, weights_, margin, recipe_.amount), width,
           tile.height)},
      {"download",
       gpu_.queue.read_async(levels_, packed(width, tile.height), tile.results, clshim::Pitch(tile.results_pitch))}};
  for (const auto& [name, event] : stages) {
    event.wait();
    timings.add(name, static_cast<double>(event.nanoseconds()) / 1e6);
  }
}

}  // namespace photo
