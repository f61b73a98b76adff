#include "photo/metadata.hpp"

#include <unistd.h>

#include <exiv2/exiv2.hpp>
#include <mutex>
#include <regex>

namespace photo {
namespace {

using vips::VImage;

std::mutex exiv2_mutex;  // its XMP code has global tables

// Exiv2's keys. A list of what is kept, since makers keep finding new places for a copy of the picture.
bool is_kept(const std::string& key) {
  static const std::regex kept(
      "(Exif.Image|Xmp.tiff).(Make|Model|DateTime|Artist|Copyright|ImageDescription|DocumentName|Rating|XP).*"
      "|Exif.Image.(Orientation|YCbCrPositioning)|Exif.(Photo|GPSInfo)\\..*"
      "|Iptc.Application2.*|Iptc.Envelope.CharacterSet"
      "|Xmp.xmp.(Rating|Label|CreateDate)"
      "|Xmp.(dc|xmpRights|cc|plus|photoshop|iptc|iptcExt|Iptc4xmpCore|Iptc4xmpExt|lr|mwg-rs|exif|exifEX|aux|GPano)\\.."
      "*");
  static const std::regex excepted(
      "(Exif.Photo|Xmp.exif).(MakerNote|ImageUniqueID|Pixel.Dimension|Compressed|Interop|NativeDigest|0x).*"
      "|Iptc.Application2.(Preview|Rasterized).*|Xmp.dc.format"
      "|Xmp.photoshop.(DocumentAncestors|History|ICCProfile|ColorMode|TextLayers|LegacyIPTCDigest).*");
  const std::string start = key.substr(0, 100);  // a file chooses the rest, and matching is recursive
  return std::regex_match(start, kept) && !std::regex_match(start, excepted);
}

template <class Data>
Data kept_of(const Data& all) {
  Data kept;
  for (const auto& entry : all) {
    if (is_kept(entry.key())) kept.add(entry);
  }
  return kept;
}

// Text that is not UTF-8 is taken for Latin-1, as PNG prescribes.
std::string as_utf8(const char* text) {
  if (g_utf8_validate(text, -1, nullptr) != FALSE) return text;
  const std::unique_ptr<char, decltype(&g_free)> converted(
      g_convert(text, -1, "UTF-8", "ISO-8859-1", nullptr, nullptr, nullptr), g_free);
  return converted ? converted.get() : "";
}

// PNG's keywords, and their places in XMP.
const std::map<std::string, std::string> kTexts = {
    {"Title", "Xmp.dc.title"},      {"Author", "Xmp.dc.creator"},        {"Description", "Xmp.dc.description"},
    {"Copyright", "Xmp.dc.rights"}, {"Comment", "Xmp.exif.UserComment"}, {"Disclaimer", "Xmp.xmpRights.UsageTerms"}};

std::string field_of(const VImage& image, const char* name) {
  std::size_t size = 0;
  const void* const bytes = image.get_typeof(name) != 0 ? image.get_blob(name, &size) : "";
  return {static_cast<const char*>(bytes), size};
}

const std::string kExifHeader("Exif\0\0", 6);

// Exiv2 finds more than libvips does, except in HEIF files.
auto read_metadata(const PictureFile& file, const VImage& image, Warnings& warnings) {
  auto source = Exiv2::ImageFactory::create(Exiv2::ImageType::jpeg);
  try {
    if (file.format != "heif") {
      source = Exiv2::ImageFactory::open(file.path);
      source->readMetadata();
      return source;
    }
    std::string exif = field_of(image, VIPS_META_EXIF_NAME);
    if (exif.rfind(kExifHeader, 0) == 0) exif.erase(0, kExifHeader.size());
    Exiv2::ExifParser::decode(source->exifData(), reinterpret_cast<const Exiv2::byte*>(exif.data()),
                              static_cast<std::uint32_t>(exif.size()));
    source->exifData()["Exif.Image.Orientation"] = std::uint16_t{1};  // the decoder turns the pixels
    for (const char* name : {VIPS_META_XMP_NAME, "heif-mime-0", "heif-mime-1", "heif-mime-2"}) {
      if (field_of(image, name).find("rdf:RDF") != std::string::npos) source->setXmpPacket(field_of(image, name));
    }
  } catch (const std::exception&) {  // what was read before the damage is kept
    warnings.insert("some of its metadata is damaged, and is dropped");
  }
  return source;
}

// In pixels a millimetre. libvips misses that of some formats, and has 1 where there is none.
std::array<double, 2> resolution_of(const PictureFile& file, const VImage& image, Exiv2::ExifData exif) {
  const auto stated = [&](const std::string& tag) {
    return exif["Exif.Image." + tag].count() > 0 ? exif["Exif.Image." + tag].toFloat() : 0.0;
  };
  const auto chunk = file.png.by_type.find("pHYs");
  if (chunk != file.png.by_type.end() && chunk->second.size() == 9 && chunk->second[8] == 1) {
    return {static_cast<double>(big_endian(chunk->second, 0)) / 1000,
            static_cast<double>(big_endian(chunk->second, 4)) / 1000};
  }
  const double unit = stated("ResolutionUnit") == 3 ? 10 : 25.4;
  if (stated("XResolution") > 0 && stated("YResolution") > 0)
    return {stated("XResolution") / unit, stated("YResolution") / unit};
  return image.xres() == 1 ? std::array{72 / 25.4, 72 / 25.4} : std::array{image.xres(), image.yres()};
}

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

}  // namespace

Metadata::Metadata(const PictureFile& file, const VImage& image, Warnings& warnings) {
  const std::lock_guard lock(exiv2_mutex);
  const auto source = read_metadata(file, image, warnings);
  resolution_ = resolution_of(file, image, source->exifData());
  Exiv2::ExifData exif = kept_of(source->exifData());
  if (image.get_typeof(VIPS_META_ICC_NAME) == 0) exif["Exif.Photo.ColorSpace"] = std::uint16_t{1};  // sRGB
  Exiv2::Blob encoded;
  Exiv2::ExifParser::encode(encoded, Exiv2::littleEndian, exif);
  exif_.assign(encoded.begin(), encoded.end());
  iptc_ = kept_of(source->iptcData());

  // XMP is the one form that both JPEG and PNG can hold, so it gets what only the others say.
  Exiv2::XmpData xmp = kept_of(source->xmpData());
  Exiv2::XmpData others;
  Exiv2::copyIptcToXmp(iptc_, others, iptc_.detectCharset() != nullptr ? "UTF-8" : "ISO-8859-1");
  std::map<std::string, std::string> texts = file.png.texts;
  if (file.format == "jpeg") texts["Comment"] = source->comment();
  for (const auto& [keyword, key] : kTexts) {
    if (!texts[keyword].empty()) others[key] = texts_[keyword] = as_utf8(texts[keyword].c_str());
  }
  for (const Exiv2::Xmpdatum& entry : others) {
    if (xmp.findKey(Exiv2::XmpKey(entry.key())) == xmp.end()) xmp.add(entry);
  }
  if (Exiv2::XmpParser::encode(xmp_, xmp) != 0 ||
      (source->xmpData().empty() && source->xmpPacket().find("rdf:Description") != std::string::npos)) {
    warnings.insert("its XMP data is damaged, and is dropped");
  }
}

VImage Metadata::with_resolution(const VImage& image) const {
  return image.copy(VImage::option()->set("xres", resolution_[0])->set("yres", resolution_[1]));
}

void Metadata::write_jpeg(const VImage& image, int quality, const TemporaryFile& file) const {
  if (std::max(exif_.size(), xmp_.size()) > 65500)
    throw std::runtime_error("JPEG cannot hold this much metadata; write a PNG file");
  const VImage result = bare(image);
  const std::string exif = kExifHeader + exif_;
  if (!exif_.empty()) vips_image_set_blob_copy(result.get_image(), VIPS_META_EXIF_NAME, exif.data(), exif.size());
  if (!xmp_.empty()) vips_image_set_blob_copy(result.get_image(), VIPS_META_XMP_NAME, xmp_.data(), xmp_.size());
  with_resolution(result).jpegsave(file.path().c_str(), VImage::option()->set("Q", quality));

  if (iptc_.empty() && texts_.count("Comment") == 0) return;
  const std::lock_guard lock(exiv2_mutex);
  const auto written = Exiv2::ImageFactory::open(file.path());
  written->readMetadata();
  written->setIptcData(iptc_);
  if (texts_.count("Comment") != 0) written->setComment(texts_.at("Comment"));
  written->writeMetadata();
}

// libvips 8.14 would write the EXIF data twice, and text in chunks that are not for UTF-8. So its output starts after a
// gap, and these chunks go in behind the header.
void Metadata::write_png(const VImage& image, const TemporaryFile& file) const {
  std::string chunks = exif_.empty() ? "" : png_chunk("eXIf", exif_);
  const auto add_text = [&](const std::string& keyword, const std::string& text) {
    chunks += png_chunk("iTXt", keyword + std::string(5, '\0') + text);
  };
  if (!xmp_.empty()) add_text("XML:com.adobe.xmp", xmp_);
  for (const auto& [keyword, text] : texts_) add_text(keyword, text);

  const auto gap = static_cast<off_t>(chunks.size());
  lseek(file.descriptor(), gap, SEEK_SET);
  with_resolution(bare(image)).pngsave_target(vips::VTarget::new_to_descriptor(file.descriptor()));
  constexpr ssize_t kHeaderSize = 33;
  chunks.insert(0, kHeaderSize, '\0');
  if (pread(file.descriptor(), chunks.data(), kHeaderSize, gap) != kHeaderSize ||
      pwrite(file.descriptor(), chunks.data(), chunks.size(), 0) != gap + kHeaderSize) {
    throw_errno("cannot write its result");
  }
}

}  // namespace photo
