#include "photo/opencl_engine.hpp"

namespace photo {
namespace {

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

OpenClEngine::OpenClEngine(const std::string& selector, Timings& timings) {
  timings.time("load OpenCL", [&] { device_ = clshim::pick_device(selector); });
  timings.time("create context", [&] { context_ = clshim::Context(device_); });
  queue_ = clshim::Queue(context_, device_, CL_QUEUE_PROFILING_ENABLE);
  clshim::Program program;
  bool was_cached = false;
  timings.time("build", [&] { program = clshim::ProgramCache().build(context_, device_, kSource, "", &was_cached); });
  if (was_cached) timings.stages.back().first = "build (cached)";
  grade_ = {program, "grade"};
  blur_ = {program, "blur"};
  sharpen_ = {program, "sharpen"};
  for (const clshim::Kernel& kernel : {grade_.kernel(), blur_.kernel(), sharpen_.kernel()}) {
    group_size_ = std::min(group_size_, kernel.work_group_info<CL_KERNEL_WORK_GROUP_SIZE>(device_));
  }
}

template <class Element>
void OpenClEngine::make_room(Buffer& buffer, std::size_t count) const {
  if (buffer && buffer.whole().size >= count * sizeof(Element)) return;
  buffer = Buffer::of<Element>(context_, CL_MEM_READ_WRITE, count);
}

// If a call fails midway, the events of the transfers see to it that nothing goes on using the host's memory.
void OpenClEngine::develop(const Recipe& recipe, const Tile& tile, Timings& timings) {
  const auto width = static_cast<cl_int>(tile.width);
  const auto bands = static_cast<cl_int>(recipe.bands);
  const auto margin = static_cast<cl_int>(recipe.margin);
  const cl_int outer_width = width + 2 * margin;
  const std::size_t outer_height = tile.height + 2 * recipe.margin;
  make_room<cl_uchar>(levels_, outer_width * outer_height * recipe.pixel_bytes);
  make_room<cl_float4>(graded_, outer_width * outer_height);
  make_room<cl_float4>(blurred_, width * outer_height);

  const auto upload = [&](Buffer& buffer, const auto& table) {
    const clshim::ByteRange bytes(table.size() * sizeof table[0]);
    make_room<float>(buffer, bytes.size / sizeof(float));
    return queue_.write_async(buffer, bytes, table);
  };
  const auto packed = [&](std::size_t across, std::size_t down) {
    const std::size_t row_bytes = across * recipe.pixel_bytes;
    return clshim::BufferRect::of<cl_uchar>(clshim::Extent(row_bytes, down), row_bytes);
  };
  const auto run = [&](const auto& call, std::size_t across, std::size_t down) {
    return queue_.run(call, {(across + group_size_ - 1) / group_size_ * group_size_, down}, {group_size_, 1});
  };
  const std::pair<const char*, clshim::Event> stages[] = {
      {"upload", upload(tones_, recipe.tones)},
      {"upload", upload(weights_, recipe.weights)},
      {"upload", queue_.write_async(levels_, packed(outer_width, outer_height), tile.originals,
                                    clshim::Pitch(tile.originals_pitch))},
      {"grade", run(grade_(levels_, graded_, outer_width, bands, recipe.top, tones_, recipe.saturation), outer_width,
                    outer_height)},
      {"blur", run(blur_(graded_, blurred_, width, weights_, margin), width, outer_height)},
      {"sharpen", run(sharpen_(graded_, blurred_, levels_, width, bands, recipe.top, weights_, margin, recipe.amount),
                      width, tile.height)},
      {"download",
       queue_.read_async(levels_, packed(width, tile.height), tile.results, clshim::Pitch(tile.results_pitch))}};
  for (const auto& [stage, event] : stages) {
    event.wait();
    timings.add(stage, static_cast<double>(event.nanoseconds()) / 1e6);
  }
}

}  // namespace photo
