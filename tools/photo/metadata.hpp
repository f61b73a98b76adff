#pragma once

#include <array>
#include <exiv2/iptc.hpp>

#include "photo/picture.hpp"

namespace photo {

// What a result keeps besides its pixels. docs/photo.md has the list.
class Metadata {
 public:
  Metadata(const PictureFile& file, const vips::VImage& image, Warnings& warnings);

  // These run the pipeline that ends in `image`, and write to a file that is empty.
  void write_jpeg(const vips::VImage& image, int quality, const TemporaryFile& file) const;
  void write_png(const vips::VImage& image, const TemporaryFile& file) const;

 private:
  vips::VImage with_resolution(const vips::VImage& image) const;

  std::array<double, 2> resolution_{};
  std::string exif_;
  std::string xmp_;
  Exiv2::IptcData iptc_;
  std::map<std::string, std::string> texts_;  // by PNG's keywords
};

}  // namespace photo
