// It calls nothing of libm, so that the core links without it.
#include <CL/cl_half.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <string_view>

#include "core/fallback/fallbacks.hpp"

namespace clshim_impl::core {
namespace {

constexpr cl_channel_type kUnorm24 = 0x10DF;  // of cl_khr_gl_depth_images

// Which component of the colour each channel in memory holds. An x is padding.
struct ChannelOrder {
  cl_channel_order order;
  char channels[5];
};
constexpr ChannelOrder kChannelOrders[] = {
    {CL_R, "r"},       {CL_INTENSITY, "r"}, {CL_LUMINANCE, "r"}, {CL_DEPTH, "r"},   {CL_A, "a"},
    {CL_Rx, "rx"},     {CL_RG, "rg"},       {CL_RA, "ra"},       {CL_RGx, "rgx"},   {CL_RGB, "rgb"},
    {CL_sRGB, "rgb"},  {CL_RGBx, "rgbx"},   {CL_sRGBx, "rgbx"},  {CL_RGBA, "rgba"}, {CL_sRGBA, "rgba"},
    {CL_BGRA, "bgra"}, {CL_sBGRA, "bgra"},  {CL_ARGB, "argb"},   {CL_ABGR, "abgr"}};

std::string_view channels_of(cl_channel_order order) {
  for (const ChannelOrder& known : kChannelOrders) {
    if (known.order == order) return known.channels;
  }
  return "";
}

// x to the power of 1 / 2.4. That is the twelfth root of x^5, which Newton's method approaches from above.
double gamma_encoded(double x) {
  constexpr int kEnoughSteps = 40;  // for any x from 0.003 to 1
  double root = 1;
  for (int step = 0; step < kEnoughSteps; ++step) {
    const double cube = root * root * root;
    root = (11 * root + x * x * x * x * x / (cube * cube * cube * root * root)) / 12;
  }
  return root;
}

float to_srgb(float linear) {
  if (std::isnan(linear) || linear <= 0) return 0;
  if (linear < 0.0031308F) return 12.92F * linear;
  return 1.055F * static_cast<float>(gamma_encoded(std::min(linear, 1.0F))) - 0.055F;
}

template <class Value>
Value component(const void* colour, std::size_t index) {
  Value value{};
  std::memcpy(&value, static_cast<const char*>(colour) + index * sizeof value, sizeof value);
  return value;
}

template <class Value>
void append(Pixel& pixel, Value value) {
  std::memcpy(&pixel.bytes[pixel.size], &value, sizeof value);
  pixel.size += sizeof value;
}

// convert_T_sat_rte(value * highest), whatever rounding mode the application has set.
long scaled(float value, long lowest, long highest) {
  if (std::isnan(value)) return 0;
  const volatile float product = value * static_cast<float>(highest);  // volatile: x87 would keep more precision
  const double limited = std::clamp<double>(product, static_cast<double>(lowest), static_cast<double>(highest));
  const auto whole = static_cast<long>(limited);  // a cast always rounds towards zero
  const double rest = limited < 0 ? static_cast<double>(whole) - limited : limited - static_cast<double>(whole);
  const bool rounds_away = rest > 0.5 || (rest == 0.5 && whole % 2 != 0);
  return !rounds_away ? whole : limited < 0 ? whole - 1 : whole + 1;
}

template <class Stored>
Stored normalized(float value) {
  return static_cast<Stored>(scaled(value, std::numeric_limits<Stored>::min(), std::numeric_limits<Stored>::max()));
}

template <class Stored, class Value>
Stored saturated(Value value) {
  return static_cast<Stored>(
      std::clamp<Value>(value, std::numeric_limits<Stored>::min(), std::numeric_limits<Stored>::max()));
}

void append_channel(Pixel& pixel, cl_channel_type type, const void* colour, std::size_t index, bool is_srgb) {
  const auto real = is_srgb ? to_srgb(component<float>(colour, index)) : component<float>(colour, index);
  const auto integer = component<cl_int>(colour, index);
  const auto natural = component<cl_uint>(colour, index);
  switch (type) {
    case CL_UNORM_INT8:
      return append(pixel, normalized<cl_uchar>(real));
    case CL_UNORM_INT16:
      return append(pixel, normalized<cl_ushort>(real));
    case CL_SNORM_INT8:
      return append(pixel, normalized<cl_char>(real));
    case CL_SNORM_INT16:
      return append(pixel, normalized<cl_short>(real));
    case CL_SIGNED_INT8:
      return append(pixel, saturated<cl_char>(integer));
    case CL_SIGNED_INT16:
      return append(pixel, saturated<cl_short>(integer));
    case CL_UNSIGNED_INT8:
      return append(pixel, saturated<cl_uchar>(natural));
    case CL_UNSIGNED_INT16:
      return append(pixel, saturated<cl_ushort>(natural));
    case CL_HALF_FLOAT:
      return append(pixel, cl_half_from_float(real, CL_HALF_RTE));
    case CL_SIGNED_INT32:
    case CL_UNSIGNED_INT32:
    case CL_FLOAT:
      return append(pixel, natural);
    default:
      return;
  }
}

// Several channels in one word, the first in its highest bits.
template <class Stored>
Pixel packed(const void* colour, std::initializer_list<int> widths) {
  cl_ulong word = 0;
  std::size_t index = 0;
  for (const int bits : widths) word = word << bits | scaled(component<float>(colour, index++), 0, (1L << bits) - 1);
  Pixel pixel;
  append(pixel, static_cast<Stored>(word));
  return pixel;
}

Pixel pack_channels(const cl_image_format& format, const void* colour, std::size_t size) {
  const cl_channel_type type = format.image_channel_data_type;
  const cl_channel_order order = format.image_channel_order;
  const std::string_view channels = channels_of(order);
  if (order == CL_RGB || order == CL_RGBx) {
    if (type == CL_UNORM_SHORT_565) return packed<cl_ushort>(colour, {5, 6, 5});
    if (type == CL_UNORM_SHORT_555) return packed<cl_ushort>(colour, {5, 5, 5});
    if (type == CL_UNORM_INT_101010) return packed<cl_uint>(colour, {10, 10, 10});
  }
  if (order == CL_RGBA && type == CL_UNORM_INT_101010_2) return packed<cl_uint>(colour, {10, 10, 10, 2});
  if (order == CL_DEPTH && type == kUnorm24) return packed<cl_uint>(colour, {24});

  const bool is_srgb = order >= CL_sRGB && order <= CL_sBGRA;
  Pixel pixel;
  for (const char channel : channels) {
    if (channel == 'x') {  // drivers differ in whether it takes room
      pixel.size = std::max(pixel.size, size);
    } else {
      append_channel(pixel, type, colour, std::string_view("rgba").find(channel), is_srgb && channel != 'a');
      if (pixel.size == 0) return {};  // the type is not known
    }
  }
  return pixel;
}

}  // namespace

Pixel pack_pixel(const cl_image_format& format, const void* colour, std::size_t size) {
  if (size > sizeof Pixel::bytes) return {};
  const Pixel pixel = pack_channels(format, colour, size);
  return pixel.size == size ? pixel : Pixel();
}

}  // namespace clshim_impl::core
