#include "photo/picture.hpp"

#include <fstream>

namespace photo {

namespace fs = std::filesystem;
using vips::VImage;

namespace {

// libvips takes any channel after the colours for alpha.
VImage with_only_alpha(const VImage& image, const TiffTags& tags) {
  const int colours = image.bands() - tags.extra_channels;
  if (colours < 1 || (tags.extra_channels == 1 && tags.alpha)) return image;
  const VImage without_any = image.extract_band(0, VImage::option()->set("n", colours));
  return tags.alpha ? without_any.bandjoin(image[colours + *tags.alpha]) : without_any;
}

}  // namespace

std::string field_of(const VImage& image, const char* name) {
  std::size_t size = 0;
  const void* const bytes = image.get_typeof(name) != 0 ? image.get_blob(name, &size) : "";
  return {static_cast<const char*>(bytes), size};
}

PictureFile::PictureFile(const std::string& name) : path(fs::absolute(name)) {
  std::ifstream file(path, std::ios::binary);
  if (!file) throw_errno("cannot open it");
  if (file.peek() == EOF) throw std::runtime_error("it is empty");
  if (fs::is_fifo(path)) {  // it is read more than once
    path = copy_of_pipe_.emplace(fs::temp_directory_path()).path();
    if (!(std::ofstream(path, std::ios::binary) << file.rdbuf() << std::flush)) throw_errno("cannot copy it");
    file = std::ifstream(path, std::ios::binary);
  }
  // No other loader of libvips gets to see the file.
  for (const std::string known : {"jpeg", "png", "tiff", "webp", "heif"}) {
    if (format.empty() && vips_foreign_is_a((known + "load").c_str(), path.c_str()) != FALSE) format = known;
  }
  if (format.empty()) throw std::runtime_error("it is damaged, or is not a JPEG, PNG, TIFF, WebP, HEIC or AVIF file");
  if (format == "png") png = read_png_chunks(file);
  if (format == "tiff") tiff = read_tiff_tags(path);
}

VImage PictureFile::open() const {
  VImage image;
  vips::VOption* const options = VImage::option()
                                     ->set("filename", path.c_str())
                                     ->set("access", VIPS_ACCESS_SEQUENTIAL)
                                     ->set("fail_on", VIPS_FAIL_ON_ERROR)
                                     ->set("out", &image);
  VImage::call((format + "load").c_str(), tiff ? options->set("page", tiff->page) : options);
  if (tiff && tiff->extra_channels > 0 && image.coding() == VIPS_CODING_NONE) image = with_only_alpha(image, *tiff);
  if (std::max(image.width(), image.height()) > 1'000'000 || VIPS_IMAGE_N_PELS(image.get_image()) > 400'000'000) {
    throw std::runtime_error(std::to_string(image.width()) + " x " + std::to_string(image.height()) +
                             " pixels is beyond the limit of 400 megapixels, and of a million on a side");
  }
  if (image.format() != VIPS_FORMAT_UCHAR && image.format() != VIPS_FORMAT_USHORT) {
    throw std::runtime_error("its samples are not whole numbers of 8 or 16 bits");
  }
  const int colours = image.interpretation() == VIPS_INTERPRETATION_CMYK ? 4 : image.bands() < 3 ? 1 : 3;
  if (image.coding() != VIPS_CODING_NONE || image.bands() < colours || image.bands() > colours + 1) {
    throw std::runtime_error("its channels are not grey, RGB or CMYK, with or without alpha");
  }
  return image.copy();  // whose fields may be changed
}

void PictureFile::warn_of_dropped_parts(const VImage& image, Warnings& warnings) const {
  const int frames = tiff ? tiff->full_pictures : vips_image_get_n_pages(image.get_image());
  if (frames > 1 || png.by_type.count("acTL") != 0) warnings.insert("its further frames are dropped");
  if (tiff && tiff->extra_channels > (tiff->alpha ? 1 : 0))
    warnings.insert("its channels that are neither colour nor alpha are dropped");
}

std::uint64_t PictureFile::bytes_held(const VImage& image) const {
  constexpr std::uint64_t kCopies = 3;  // rounded up from what the decoders were measured to take
  const bool is_decoded_by_rows = format == "png" && image.get_typeof("interlaced") == 0;
  return is_decoded_by_rows ? 0 : kCopies * VIPS_IMAGE_SIZEOF_IMAGE(image.get_image());
}

}  // namespace photo
