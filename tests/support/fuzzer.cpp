// The entry point for libFuzzer; .ci/run has the command.
#include <cstdio>
#include <cstdlib>

#include "photo/jpeg_segments.hpp"
#include "support/parser_properties.hpp"

namespace {

std::string broken_property_of_metadata(const std::string& input) {
  for (const char* header : {"II*\0\x08\0\0\0", "MM\0*\0\0\0\x08"}) {
    std::string exif = std::string(header, 8) + input;
    photo::remove_thumbnail(exif);
    if (exif.size() > input.size() + 8) return "EXIF data does not grow";
  }
  photo::Warnings warnings;
  const photo::Metadata kept = photo::read_segments({{photo::kExifOrXmp, input}}, false, warnings);
  if (warnings.size() > 1 || kept.exif.size() + kept.xmp.size() > input.size()) return "a segment is kept or dropped";
  const std::string profile = photo::join_profile(clshim_impl::split(input, '|'));
  if (profile.size() >= 4 && photo::big_endian(profile, 0, 4) != profile.size()) return "a profile has its own size";
  return photo::from_raw_profile(input).size() <= input.size() / 2 ? "" : "two digits make a byte";
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  const std::string broken = test::broken_property({data, size}) + broken_property_of_metadata({data, size});
  if (broken.empty()) return 0;
  std::fprintf(stderr, "broken: %s\n", broken.c_str());
  std::abort();
}
