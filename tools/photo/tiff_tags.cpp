#include "photo/tiff_tags.hpp"

#include <tiffio.h>

#include <fstream>
#include <memory>

namespace photo {
namespace {

constexpr char kIsRaw[] = "it is a camera's raw file, which is not supported";

// Canon's files do not mark their first picture as a preview, but say in their header what they are.
bool is_canons_raw_file(const std::string& path) {
  std::string head(10, '\0');
  std::ifstream(path, std::ios::binary).read(head.data(), static_cast<std::streamsize>(head.size()));
  return head == std::string_view("II*\0\x10\0\0\0CR", head.size());
}

void read_channels(TIFF* file, TiffTags& tags) {
  constexpr std::uint16_t kLinearRaw = 34892;
  std::uint16_t photometric = 0;
  TIFFGetField(file, TIFFTAG_PHOTOMETRIC, &photometric);
  if (photometric == PHOTOMETRIC_CFA || photometric == kLinearRaw) throw std::runtime_error(kIsRaw);

  std::uint16_t bits = 0;
  TIFFGetFieldDefaulted(file, TIFFTAG_BITSPERSAMPLE, &bits);
  if (bits != 1 && bits != 2 && bits != 4 && bits != 8 && bits != 16)
    throw std::runtime_error("its samples have " + std::to_string(bits) + " bits, and not 8 or 16 bits");

  std::uint16_t count = 0;
  const std::uint16_t* meanings = nullptr;
  TIFFGetField(file, TIFFTAG_EXTRASAMPLES, &count, &meanings);
  tags.extra_channels = count;
  for (int i = 0; i < count && !tags.alpha; ++i) {
    if (meanings[i] != EXTRASAMPLE_UNSPECIFIED) tags.alpha = i;
  }
}

}  // namespace

TiffTags read_tiff_tags(const std::string& path) {
  if (is_canons_raw_file(path)) throw std::runtime_error(kIsRaw);
  const std::unique_ptr<TIFF, decltype(&TIFFClose)> file(TIFFOpen(path.c_str(), "rm"), TIFFClose);
  TiffTags tags;
  if (!file) return tags;
  for (bool has_picture = true; has_picture && tags.full_pictures < 2;
       has_picture = TIFFReadDirectory(file.get()) != 0) {
    std::uint32_t kind = 0;
    TIFFGetField(file.get(), TIFFTAG_SUBFILETYPE, &kind);
    if ((kind & (FILETYPE_REDUCEDIMAGE | FILETYPE_MASK)) != 0 || ++tags.full_pictures > 1) continue;
    tags.page = static_cast<int>(TIFFCurrentDirectory(file.get()));
    read_channels(file.get(), tags);
  }
  if (tags.full_pictures == 0) throw std::runtime_error("only its preview can be read, as in a camera's raw file");
  return tags;
}

}  // namespace photo
