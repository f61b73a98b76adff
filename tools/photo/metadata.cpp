#include "photo/metadata.hpp"

#include <exiv2/exiv2.hpp>

namespace photo {
namespace {

using vips::VImage;

// The starts of Exiv2's keys. The list says what is kept, since makers keep finding new places for a copy of the
// picture.
constexpr std::string_view kKept[] = {"Exif.Photo.",
                                      "Exif.GPSInfo.",
                                      "Exif.Image.Make",
                                      "Exif.Image.Model",
                                      "Exif.Image.DateTime",
                                      "Exif.Image.Orientation",
                                      "Exif.Image.YCbCrPositioning",
                                      "Exif.Image.Artist",
                                      "Exif.Image.Copyright",
                                      "Exif.Image.ImageDescription",
                                      "Exif.Image.DocumentName",
                                      "Exif.Image.Rating",
                                      "Exif.Image.XP",
                                      "Iptc.Application2.",
                                      "Iptc.Envelope.CharacterSet",
                                      "Xmp.exif",
                                      "Xmp.aux.",
                                      "Xmp.GPano.",
                                      "Xmp.tiff.Make",
                                      "Xmp.tiff.Model",
                                      "Xmp.xmp.CreateDate",
                                      "Xmp.dc.",
                                      "Xmp.xmpRights.",
                                      "Xmp.cc.",
                                      "Xmp.plus.",
                                      "Xmp.photoshop.",
                                      "Xmp.iptc",
                                      "Xmp.Iptc4xmp",
                                      "Xmp.lr.",
                                      "Xmp.mwg-rs.",
                                      "Xmp.tiff.Artist",
                                      "Xmp.tiff.Copyright",
                                      "Xmp.tiff.ImageDescription",
                                      "Xmp.xmp.Rating",
                                      "Xmp.xmp.Label"};
// Those among them that describe the old file. A tag that Exiv2 does not know starts with 0x.
constexpr std::string_view kOutdated[] = {"Exif.Photo.MakerNote",
                                          "Exif.Photo.ImageUniqueID",
                                          "Exif.Photo.Pixel",
                                          "Exif.Photo.Compressed",
                                          "Exif.Photo.Interop",
                                          "Exif.Photo.0x",
                                          "Iptc.Application2.Preview",
                                          "Iptc.Application2.Rasterized",
                                          "Xmp.exif.MakerNote",
                                          "Xmp.exif.ImageUniqueID",
                                          "Xmp.exif.Pixel",
                                          "Xmp.exif.NativeDigest",
                                          "Xmp.dc.format",
                                          "Xmp.photoshop.DocumentAncestors",
                                          "Xmp.photoshop.History",
                                          "Xmp.photoshop.ICCProfile",
                                          "Xmp.photoshop.ColorMode",
                                          "Xmp.photoshop.TextLayers",
                                          "Xmp.photoshop.LegacyIPTCDigest"};

bool is_kept(const std::string& key) {
  const auto is_its_start = [&](std::string_view start) { return key.rfind(start, 0) == 0; };
  return std::any_of(std::begin(kKept), std::end(kKept), is_its_start) &&
         std::none_of(std::begin(kOutdated), std::end(kOutdated), is_its_start);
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

// libvips misses that of some formats, and has 1 where there is none.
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
  return image.xres() == 1 ? Metadata().resolution : std::array{image.xres(), image.yres()};
}

}  // namespace

Metadata metadata_to_keep(const PictureFile& file, const VImage& image, Warnings& warnings) {
  const std::lock_guard lock(exiv2_mutex);
  const auto source = read_metadata(file, image, warnings);
  Metadata kept;
  kept.resolution = resolution_of(file, image, source->exifData());
  Exiv2::ExifData exif = kept_of(source->exifData());
  if (image.get_typeof(VIPS_META_ICC_NAME) == 0) exif["Exif.Photo.ColorSpace"] = std::uint16_t{1};  // sRGB
  Exiv2::Blob encoded;
  Exiv2::ExifParser::encode(encoded, Exiv2::littleEndian, exif);
  kept.exif.assign(encoded.begin(), encoded.end());
  kept.iptc = kept_of(source->iptcData());

  // XMP is the one form that both JPEG and PNG can hold, so it gets what only the others say.
  Exiv2::XmpData xmp = kept_of(source->xmpData());
  Exiv2::XmpData others;
  Exiv2::copyIptcToXmp(kept.iptc, others, kept.iptc.detectCharset() != nullptr ? "UTF-8" : "ISO-8859-1");
  std::map<std::string, std::string> texts = file.png.texts;
  if (file.format == "jpeg") texts["Comment"] = source->comment();
  for (const auto& [keyword, key] : kTexts) {
    if (!texts[keyword].empty()) others[key] = kept.texts[keyword] = as_utf8(texts[keyword].c_str());
  }
  for (const Exiv2::Xmpdatum& entry : others) {
    if (xmp.findKey(Exiv2::XmpKey(entry.key())) == xmp.end()) xmp.add(entry);
  }
  const bool was_unreadable =
      source->xmpData().empty() && source->xmpPacket().find("rdf:Description") != std::string::npos;
  if (Exiv2::XmpParser::encode(kept.xmp, xmp) != 0 || was_unreadable)
    warnings.insert("its XMP data is damaged, and is dropped");
  return kept;
}

}  // namespace photo
