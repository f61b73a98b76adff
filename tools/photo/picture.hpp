#pragma once

#include <cstdint>
#include <cstdio>
#include <memory>
#include <string>
#include <vector>

namespace photo {

inline constexpr std::size_t kMaxPixels = 400'000'000;

using Bytes = std::vector<unsigned char>;

// Always RGBA in memory; `is_grey` and `has_alpha` say what the file held. Pixels are never rotated, so the
// orientation in the EXIF data stays true.
struct Picture {
  std::size_t width = 0;
  std::size_t height = 0;
  bool is_16_bit = false;  // in the machine's byte order
  bool is_grey = false;
  bool has_alpha = false;
  std::unique_ptr<unsigned char[]> pixels;
  Bytes exif;  // a TIFF structure
  Bytes icc_profile;
  std::vector<std::pair<std::string, Bytes>> png_chunks;  // further facts on colour and size

  std::size_t pixel_bytes() const { return is_16_bit ? 8 : 4; }
  unsigned char* at(std::size_t x, std::size_t y) const { return pixels.get() + (y * width + x) * pixel_bytes(); }

  // Throws for a size beyond kMaxPixels.
  void allocate(std::size_t new_width, std::size_t new_height);
};

// All of these throw std::runtime_error with the cause.

// The format is told by the content.
Picture read_picture(const std::string& path);

// The format is told by the suffix. Until the new file is whole, one that exists stays as it is.
void write_picture(const Picture& picture, const std::string& path, int jpeg_quality);

// Whether `picture` can be written to `path`, to be known before the work is done.
void check_writable(const Picture& picture, const std::string& path);

Picture read_jpeg(std::FILE* file);
Picture read_png(std::FILE* file);
void write_jpeg(const Picture& picture, std::FILE* file, int quality);
void write_png(const Picture& picture, std::FILE* file);

Picture test_chart(std::size_t width, std::size_t height);

}  // namespace photo
