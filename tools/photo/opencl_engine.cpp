// The part to read for embedding clshim: plain OpenCL 1.2, which also runs on 1.1 and 3.0 drivers.
#include <algorithm>
#include <clshim/clshim.hpp>

#include "photo/engine.hpp"

namespace photo {
namespace {

constexpr char kSource[] = R"(
__constant sampler_t exact = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_NONE | CLK_FILTER_NEAREST;
#define HERE (int2)(get_global_id(0), get_global_id(1))

__kernel void grade(__read_only image2d_t from, __write_only image2d_t to, float top, float4 gains, float contrast,
                    float saturation) {
  const float4 coded = convert_float4(read_imageui(from, exact, HERE)) / top;
  const float4 light = select(pow((coded + 0.055f) / 1.055f, (float4)(2.4f)), coded / 12.92f, coded <= 0.04045f);
  const float4 toned = 0.18f * pow(light * gains / 0.18f, (float4)(contrast));
  const float luminance = 0.2126f * toned.x + 0.7152f * toned.y + 0.0722f * toned.z;
  float4 graded = fmax(luminance + saturation * (toned - luminance), 0.0f);
  graded.w = coded.w;
  write_imagef(to, HERE, graded);
}

__kernel void blur(__read_only image2d_t graded, __write_only image2d_t to, __constant float* weights, int margin) {
  float4 sum = 0.0f;
  for (int i = 0; i <= 2 * margin; ++i) {
    const float4 next = read_imagef(graded, exact, HERE + (int2)(i, 0));
    sum += weights[i] * (float4)(next.xyz * next.w, next.w);
  }
  write_imagef(to, HERE, sum);
}

__kernel void sharpen(__read_only image2d_t graded, __read_only image2d_t blurred, __write_only image2d_t to,
                      __constant float* weights, int margin, float amount, float top) {
  float4 sum = 0.0f;
  for (int i = 0; i <= 2 * margin; ++i) sum += weights[i] * read_imagef(blurred, exact, HERE + (int2)(0, i));
  const float4 pixel = read_imagef(graded, exact, HERE + margin);
  const float4 light = clamp(pixel.w > 0.0f ? pixel + amount * (pixel - sum / sum.w) : pixel, 0.0f, 1.0f);
  float4 coded = select(1.055f * pow(light, (float4)(1.0f / 2.4f)) - 0.055f, light * 12.92f, light <= 0.0031308f);
  coded.w = pixel.w;
  write_imageui(to, HERE, convert_uint4_sat_rte(coded * top));
}
)";

// Host memory that the driver allocates, which a GPU transfers several times faster than ordinary memory.
class Pinned {
 public:
  Pinned(const clshim::Context& context, clshim::Queue queue, std::size_t size)
      : queue_(std::move(queue)), buffer_(context, CL_MEM_ALLOC_HOST_PTR, size) {
    cl_int status = CL_SUCCESS;
    bytes = static_cast<unsigned char*>(clEnqueueMapBuffer(
        queue_.get(), buffer_.get(), CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, size, 0, nullptr, nullptr, &status));
    clshim::check(status, "clEnqueueMapBuffer");
  }
  ~Pinned() {
    clEnqueueUnmapMemObject(queue_.get(), buffer_.get(), bytes, 0, nullptr, nullptr);
    clFinish(queue_.get());
  }
  Pinned(const Pinned&) = delete;
  Pinned& operator=(const Pinned&) = delete;

  unsigned char* bytes;

 private:
  clshim::Queue queue_;
  clshim::Buffer buffer_;
};

class OpenClEngine final : public Engine {
 public:
  OpenClEngine(const std::string& wish, Timings& timings) {
    timings.time("load OpenCL", [&] { device_ = clshim::pick_device(wish); });
    if (device_.info<CL_DEVICE_IMAGE_SUPPORT>() == CL_FALSE) {
      throw std::runtime_error(device_.info<CL_DEVICE_NAME>() + " has no images");
    }
    name_ = device_.info<CL_DEVICE_NAME>() + " (OpenCL)";
    timings.time("create context", [&] {
      context_ = clshim::Context(device_);
      queue_ = clshim::Queue(context_, device_);
    });
    clshim::Program program;
    bool was_cached = false;
    timings.time("build", [&] { program = clshim::ProgramCache().build(context_, device_, kSource, "", &was_cached); });
    if (was_cached) timings.stages.back().first = "build (cached)";
    grade_ = clshim::Kernel(program, "grade");
    blur_ = clshim::Kernel(program, "blur");
    sharpen_ = clshim::Kernel(program, "sharpen");
  }

  std::string name() const override { return name_; }

  Extent prepare(const Recipe& recipe, bool is_16_bit, Extent wanted) override {
    margin_ = recipe.margin();
    const Extent padded = within_limits({wanted.width + 2 * margin_, wanted.height + 2 * margin_});
    const cl_image_format coded = {CL_RGBA,
                                   static_cast<cl_channel_type>(is_16_bit ? CL_UNSIGNED_INT16 : CL_UNSIGNED_INT8)};
    const cl_image_format light = {CL_RGBA, CL_FLOAT};
    source_ = clshim::Image(context_, CL_MEM_READ_ONLY | CL_MEM_HOST_WRITE_ONLY, coded, padded.width, padded.height);
    graded_ = clshim::Image(context_, CL_MEM_READ_WRITE | CL_MEM_HOST_NO_ACCESS, light, padded.width, padded.height);
    blurred_ = clshim::Image(context_, CL_MEM_READ_WRITE | CL_MEM_HOST_NO_ACCESS, light, padded.width, padded.height);
    result_ = clshim::Image(context_, CL_MEM_WRITE_ONLY | CL_MEM_HOST_READ_ONLY, coded, padded.width, padded.height);
    host_ = std::make_unique<Pinned>(context_, queue_, padded.width * padded.height * (is_16_bit ? 8 : 4));
    std::vector<float> weights = recipe.weights;
    weights_ = clshim::Buffer(context_, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, weights.size() * sizeof(float),
                              weights.data());

    const float top = is_16_bit ? 65535 : 255;
    const auto margin = static_cast<cl_int>(margin_);
    grade_.set_args(source_, graded_, top, cl_float4{{recipe.gains[0], recipe.gains[1], recipe.gains[2], 1}},
                    recipe.contrast, recipe.saturation);
    blur_.set_args(graded_, blurred_, weights_, margin);
    sharpen_.set_args(graded_, blurred_, result_, weights_, margin, recipe.amount, top);
    return {padded.width - 2 * margin_, padded.height - 2 * margin_};
  }

  unsigned char* input() override { return host_->bytes; }

  const unsigned char* develop(Extent tile, Timings& timings) override {
    const Extent padded = {tile.width + 2 * margin_, tile.height + 2 * margin_};
    timings.time("upload", [&] { queue_.write(source_, host_->bytes, padded.width, padded.height); });
    timings.time("grade", [&] { queue_.run(grade_, {padded.width, padded.height}).wait(); });
    timings.time("blur", [&] { queue_.run(blur_, {tile.width, padded.height}).wait(); });
    timings.time("sharpen", [&] { queue_.run(sharpen_, {tile.width, tile.height}).wait(); });
    timings.time("download", [&] { queue_.read(result_, host_->bytes, tile.width, tile.height); });
    return host_->bytes;
  }

 private:
  Extent within_limits(Extent padded) const {
    padded.width = std::min(padded.width, device_.info<CL_DEVICE_IMAGE2D_MAX_WIDTH>());
    padded.height = std::min(padded.height, device_.info<CL_DEVICE_IMAGE2D_MAX_HEIGHT>());
    // Four images must fit, of which the largest have 16 bytes a pixel.
    const cl_ulong bytes =
        std::min(device_.info<CL_DEVICE_MAX_MEM_ALLOC_SIZE>(), device_.info<CL_DEVICE_GLOBAL_MEM_SIZE>() / 4);
    while (padded.width * padded.height * 16 > bytes) {
      (padded.width > padded.height ? padded.width : padded.height) /= 2;
    }
    if (std::min(padded.width, padded.height) <= 2 * margin_) {
      throw std::runtime_error(name_ + " has too little memory");
    }
    return padded;
  }

  std::string name_;
  clshim::Device device_;
  clshim::Context context_;
  clshim::Queue queue_;
  clshim::Kernel grade_, blur_, sharpen_;
  clshim::Image source_, graded_, blurred_, result_;
  clshim::Buffer weights_;
  std::unique_ptr<Pinned> host_;
  std::size_t margin_ = 0;
};

}  // namespace

std::unique_ptr<Engine> make_opencl_engine(const std::string& device, Timings& timings) {
  return std::make_unique<OpenClEngine>(device, timings);
}

}  // namespace photo
