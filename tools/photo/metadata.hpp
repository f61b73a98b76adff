#pragma once

#include <array>
#include <exiv2/iptc.hpp>

#include "photo/picture.hpp"

namespace photo {

// What a result keeps besides its pixels. docs/photo.md has the list.
struct Metadata {
  std::array<double, 2> resolution = {72 / 25.4, 72 / 25.4};  // in pixels a millimetre
  std::string exif;
  std::string xmp;
  Exiv2::IptcData iptc;
  std::map<std::string, std::string> texts;  // by PNG's keywords
};

Metadata metadata_to_keep(const PictureFile& file, const vips::VImage& image, Warnings& warnings);

inline std::mutex exiv2_mutex;  // its XMP code has global tables
inline constexpr std::string_view kExifHeader("Exif\0\0", 6);

}  // namespace photo
