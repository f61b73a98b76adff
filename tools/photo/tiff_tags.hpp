// What a TIFF file says of its pictures and its channels, and libvips does not pass on.
#pragma once

#include <optional>
#include <string>

namespace photo {

struct TiffTags {
  int page = 0;           // of the first picture that is neither a preview nor a mask
  int full_pictures = 0;  // how many of those there are, up to 2

  // Of that picture, the channels after its colours.
  int extra_channels = 0;
  std::optional<int> alpha;  // its place among them
};

// It throws std::runtime_error if the file has no picture that can be developed. Damage is left for the decoder to
// report.
TiffTags read_tiff_tags(const std::string& path);

}  // namespace photo
