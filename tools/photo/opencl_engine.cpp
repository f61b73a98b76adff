#include "photo/opencl_engine.hpp"

#include <cstring>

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

std::size_t outer_pixels(const Recipe& recipe, const Tile& tile) {
  return (tile.width + 2 * recipe.margin) * (tile.height + 2 * recipe.margin);
}

// One of the two sides is tightly packed.
void copy_rows(const unsigned char* from, std::size_t from_pitch, unsigned char* to, std::size_t to_pitch,
               std::size_t rows) {
  for (std::size_t y = 0; y < rows; ++y)
    std::memcpy(to + y * to_pitch, from + y * from_pitch, std::min(from_pitch, to_pitch));
}

}  // namespace

OpenClEngine::OpenClEngine(const std::string& selector, Timings& timings) {
  timings.time("load OpenCL", [&] { device_ = clshim::pick_device(selector); });
  timings.time("create context", [&] { context_ = clshim::Context(device_); });
  for (Lane& lane : lanes_) {
    lane.queue = clshim::Queue(context_, device_, CL_QUEUE_PROFILING_ENABLE);
    free_lanes_.push_back(&lane);
  }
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

OpenClEngine::Tables OpenClEngine::upload(const Recipe& recipe) const {
  return {Buffer::copy_of(context_, CL_MEM_READ_ONLY, recipe.tones),
          Buffer::copy_of(context_, CL_MEM_READ_ONLY, recipe.weights)};
}

void OpenClEngine::develop(const Recipe& recipe, const Tables& tables, const std::vector<Tile>& tiles,
                           Timings& timings) {
  const std::shared_ptr<Lane> lane = borrow_lane();
  make_room(*lane, recipe, tiles);

  // If a call throws, destroying these events waits for the transfers. So none still uses the lane's memory afterwards.
  Stages stages;
  auto* host = lane->host.data<unsigned char>();
  for (const Tile& tile : tiles) {
    const std::size_t row_bytes = (tile.width + 2 * recipe.margin) * recipe.pixel_bytes;
    copy_rows(tile.originals, tile.originals_pitch, host, row_bytes, tile.height + 2 * recipe.margin);
    for (auto& stage : enqueue(*lane, recipe, tables, tile, host)) stages.push_back(std::move(stage));
    host += outer_pixels(recipe, tile) * recipe.pixel_bytes;
  }
  // Wait for every event. NVIDIA's driver may mark the last one as complete before the earlier ones.
  clshim::WaitList all;
  for (const auto& stage : stages) all.add(stage.second);
  all.wait();
  for (const auto& [stage, event] : stages) timings.add(stage, static_cast<double>(event.nanoseconds()) / 1e6);

  host = lane->host.data<unsigned char>();
  for (const Tile& tile : tiles) {
    copy_rows(host, tile.width * recipe.pixel_bytes, tile.results, tile.results_pitch, tile.height);
    host += outer_pixels(recipe, tile) * recipe.pixel_bytes;
  }
}

// The lane that was used last comes first, so that the others get their memory only if they are needed.
std::shared_ptr<OpenClEngine::Lane> OpenClEngine::borrow_lane() {
  std::unique_lock lock(mutex_);
  lane_freed_.wait(lock, [&] { return !free_lanes_.empty(); });
  Lane* const borrowed = free_lanes_.back();
  free_lanes_.pop_back();
  lock.unlock();
  const auto give_back = [this](Lane* lane) {
    const std::lock_guard giving(mutex_);
    free_lanes_.push_back(lane);
    lane_freed_.notify_one();
  };
  return {borrowed, give_back};
}

// Allocating stalls a device, so a lane's buffers only ever grow.
void OpenClEngine::make_room(Lane& lane, const Recipe& recipe, const std::vector<Tile>& tiles) const {
  const auto grow = [&](Buffer& buffer, std::size_t bytes, cl_mem_flags flags) {
    const bool is_too_small = !buffer || buffer.whole().size < bytes;
    if (is_too_small) buffer = Buffer(context_, flags, bytes);
    return is_too_small;
  };
  const std::size_t widest = outer_pixels(recipe, tiles[0]);
  grow(lane.levels, widest * recipe.pixel_bytes, CL_MEM_READ_WRITE);
  grow(lane.graded, widest * sizeof(cl_float4), CL_MEM_READ_WRITE);
  grow(lane.blurred, widest * sizeof(cl_float4), CL_MEM_READ_WRITE);
  if (grow(lane.pinned, tiles.size() * widest * recipe.pixel_bytes, CL_MEM_ALLOC_HOST_PTR)) lane.host = {};
  if (lane.host.data() == nullptr)
    lane.host = lane.queue.map(lane.pinned, lane.pinned.whole(), CL_MAP_READ | CL_MAP_WRITE);
}

// `host` holds the tile's originals, and then gets its results.
OpenClEngine::Stages OpenClEngine::enqueue(const Lane& lane, const Recipe& recipe, const Tables& tables,
                                           const Tile& tile, unsigned char* host) const {
  const auto width = static_cast<cl_int>(tile.width);
  const auto bands = static_cast<cl_int>(recipe.bands);
  const auto margin = static_cast<cl_int>(recipe.margin);
  const cl_int outer_width = width + 2 * margin;
  const std::size_t outer_height = tile.height + 2 * recipe.margin;
  const auto bytes_of = [&](std::size_t pixels) { return clshim::ByteRange(pixels * recipe.pixel_bytes); };
  const auto run = [&](const auto& call, std::size_t across, std::size_t down) {
    return lane.queue.run(call, {(across + group_size_ - 1) / group_size_ * group_size_, down}, {group_size_, 1});
  };
  return {
      {"upload", lane.queue.write_async(lane.levels, bytes_of(outer_pixels(recipe, tile)), host)},
      {"grade", run(grade_(lane.levels, lane.graded, outer_width, bands, recipe.top, tables.tones, recipe.saturation),
                    outer_width, outer_height)},
      {"blur", run(blur_(lane.graded, lane.blurred, width, tables.weights, margin), width, outer_height)},
      {"sharpen", run(sharpen_(lane.graded, lane.blurred, lane.levels, width, bands, recipe.top, tables.weights, margin,
                               recipe.amount),
                      width, tile.height)},
      {"download", lane.queue.read_async(lane.levels, bytes_of(tile.width * tile.height), host)}};
}

}  // namespace photo
