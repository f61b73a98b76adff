#pragma once

#include <optional>
#include <vips/vips8>

#include "photo/png_chunks.hpp"
#include "photo/temporary_file.hpp"
#include "photo/tiff_tags.hpp"
#include "photo/warnings.hpp"

namespace photo {

// An input. Its functions throw std::runtime_error or vips::VError with the cause.
class PictureFile {
 public:
  explicit PictureFile(const std::string& name);

  // Reads the header. The pixels are decoded as they are asked for, which must be from top to bottom.
  vips::VImage open() const;

  // Tells of the parts of the file that `image` lacks.
  void warn_of_dropped_parts(const vips::VImage& image, Warnings& warnings) const;

  // What libvips's decoder will keep in memory. For a JPEG file, ask JpegPixels.
  std::uint64_t bytes_held(const vips::VImage& image) const;

  std::string path;    // absolute, so that no library takes it for a URL
  std::string format;  // libvips's word, such as "jpeg"
  PngChunks png;
  std::optional<TiffTags> tiff;

 private:
  std::optional<TemporaryFile> copy_of_pipe_;
};

// The bytes of a field such as the profile. They are empty if the image has none.
std::string field_of(const vips::VImage& image, const char* name);

vips::VImage test_chart(int width, int height);

}  // namespace photo
