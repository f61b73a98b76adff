#include "photo/encoding.hpp"

#include <unistd.h>

#include <exiv2/exiv2.hpp>
#include <fstream>

namespace photo {
namespace {

using vips::VImage;

// With no fields but the profile and the orientation.
VImage bare(const VImage& image) {
  VImage result = image.copy();
  const std::set<std::string_view> kept = {VIPS_META_ICC_NAME, VIPS_META_ORIENTATION};
  const std::unique_ptr<char*, decltype(&g_strfreev)> fields(vips_image_get_fields(result.get_image()), g_strfreev);
  for (char** field = fields.get(); *field != nullptr; ++field) {
    if (kept.count(*field) == 0) result.remove(*field);
  }
  return result;
}

VImage with_resolution(const VImage& image, const Metadata& metadata) {
  return image.copy(VImage::option()->set("xres", metadata.resolution[0])->set("yres", metadata.resolution[1]));
}

void write_jpeg(const VImage& image, const Metadata& metadata, int quality, const TemporaryFile& file) {
  if (std::max(metadata.exif.size(), metadata.xmp.size()) > 65500)
    throw std::runtime_error("JPEG cannot hold this much metadata; write a PNG file");
  const VImage result = bare(image);
  const std::string exif = std::string(kExifHeader) + metadata.exif;
  if (!metadata.exif.empty())
    vips_image_set_blob_copy(result.get_image(), VIPS_META_EXIF_NAME, exif.data(), exif.size());
  if (!metadata.xmp.empty())
    vips_image_set_blob_copy(result.get_image(), VIPS_META_XMP_NAME, metadata.xmp.data(), metadata.xmp.size());
  with_resolution(result, metadata).jpegsave(file.path().c_str(), VImage::option()->set("Q", quality));

  if (metadata.iptc.empty() && metadata.texts.count("Comment") == 0) return;
  const std::lock_guard lock(exiv2_mutex);
  // In memory, because Exiv2 does not notice a write that fails.
  const std::string plain = (std::ostringstream() << std::ifstream(file.path(), std::ios::binary).rdbuf()).str();
  const auto tagged =
      Exiv2::ImageFactory::open(reinterpret_cast<const Exiv2::byte*>(plain.data()), static_cast<long>(plain.size()));
  tagged->readMetadata();
  tagged->setIptcData(metadata.iptc);
  if (metadata.texts.count("Comment") != 0) tagged->setComment(metadata.texts.at("Comment"));
  tagged->writeMetadata();
  std::ofstream whole(file.path(), std::ios::binary);
  whole.write(reinterpret_cast<const char*>(tagged->io().mmap()), static_cast<std::streamsize>(tagged->io().size()));
  if (!whole.flush()) throw_errno("cannot write its result");
}

// libvips 8.14 would write the EXIF data twice, and text in chunks that are not for UTF-8. libpng drops common profiles
// over trifles in their headers. So libvips' output starts after a gap, and these chunks go in behind the header.
void write_png(const VImage& image, const Metadata& metadata, const TemporaryFile& file) {
  std::string chunks = metadata.exif.empty() ? "" : png_chunk("eXIf", metadata.exif);
  VImage result = bare(image);
  if (const std::string profile = field_of(result, VIPS_META_ICC_NAME); !profile.empty()) {
    chunks += png_chunk("iCCP", std::string("icc\0\0", 5) + deflated(profile));
    result.remove(VIPS_META_ICC_NAME);
  }
  const auto add_text = [&](const std::string& keyword, const std::string& text) {
    chunks += png_chunk("iTXt", keyword + std::string(5, '\0') + text);
  };
  if (!metadata.xmp.empty()) add_text("XML:com.adobe.xmp", metadata.xmp);
  for (const auto& [keyword, text] : metadata.texts) add_text(keyword, text);

  const auto gap = static_cast<off_t>(chunks.size());
  lseek(file.descriptor(), gap, SEEK_SET);
  with_resolution(result, metadata).pngsave_target(vips::VTarget::new_to_descriptor(file.descriptor()));
  constexpr ssize_t kHeaderSize = 33;
  chunks.insert(0, kHeaderSize, '\0');
  if (pread(file.descriptor(), chunks.data(), kHeaderSize, gap) != kHeaderSize ||
      pwrite(file.descriptor(), chunks.data(), chunks.size(), 0) != gap + kHeaderSize) {
    throw_errno("cannot write its result");
  }
}

}  // namespace

void encode(const VImage& image, const Metadata& metadata, int jpeg_quality, const Output& output) {
  output.is_jpeg() ? write_jpeg(image, metadata, jpeg_quality, output.file())
                   : write_png(image, metadata, output.file());
}

}  // namespace photo
