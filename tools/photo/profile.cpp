#include "photo/profile.hpp"

#include <libheif/heif.h>

namespace photo {
namespace {

using vips::VImage;

constexpr cmsCIExyYTRIPLE kSrgb = {{0.64, 0.33, 1}, {0.3, 0.6, 1}, {0.15, 0.06, 1}};
constexpr cmsCIExyYTRIPLE kPal = {{0.64, 0.33, 1}, {0.29, 0.6, 1}, {0.15, 0.06, 1}};  // these two are BT.601
constexpr cmsCIExyYTRIPLE kNtsc = {{0.63, 0.34, 1}, {0.31, 0.595, 1}, {0.155, 0.07, 1}};
constexpr cmsCIExyYTRIPLE kAdobeRgb = {{0.64, 0.33, 1}, {0.21, 0.71, 1}, {0.15, 0.06, 1}};
constexpr cmsCIExyYTRIPLE kDisplayP3 = {{0.68, 0.32, 1}, {0.265, 0.69, 1}, {0.15, 0.06, 1}};
constexpr cmsCIExyYTRIPLE kRec2020 = {{0.708, 0.292, 1}, {0.17, 0.797, 1}, {0.131, 0.046, 1}};

struct Space {
  cmsCIExyYTRIPLE primaries = kSrgb;
  double gamma = 0;  // 0 is the sRGB curve
  cmsCIExyY white = {0.3127, 0.329, 1};

  bool is_srgb() const {
    const auto distance = [](const cmsCIExyY& a, const cmsCIExyY& b) { return std::hypot(a.x - b.x, a.y - b.y); };
    return gamma == 0 && distance(primaries.Red, kSrgb.Red) + distance(primaries.Green, kSrgb.Green) +
                                 distance(white, Space().white) <
                             0.003;
  }
};

// The numbers are those of ITU-T H.273. Viewers show stills with a curve of television as sRGB.
Space from_code_points(int primaries, int curve) {
  const std::map<int, cmsCIExyYTRIPLE> all_primaries = {{1, kSrgb}, {2, kSrgb},    {5, kPal},       {6, kNtsc},
                                                        {7, kNtsc}, {9, kRec2020}, {12, kDisplayP3}};
  const std::map<int, double> gammas = {{1, 0}, {2, 0},  {4, 2.2}, {5, 2.8}, {6, 0}, {7, 0},
                                        {8, 1}, {11, 0}, {13, 0},  {14, 0},  {15, 0}};
  if (curve == 16 || curve == 18) throw std::runtime_error("it is an HDR picture (PQ or HLG), which is not supported");
  if (all_primaries.count(primaries) == 0 || gammas.count(curve) == 0) {
    throw std::runtime_error("its colour space is not supported: cICP " + std::to_string(primaries) + '/' +
                             std::to_string(curve));
  }
  return {all_primaries.at(primaries), gammas.at(curve)};
}

// Each of these gives nothing if the file's profile counts, or if the file says nothing.
std::optional<Space> space_of_png(std::map<std::string, std::string> chunks, bool has_profile) {
  if (const std::string& code = chunks["cICP"]; code.size() == 4) {
    if (code[3] == 0) throw std::runtime_error("its cICP chunk states narrow-range levels, which are not supported");
    return from_code_points(code[0], code[1]);
  }
  if (has_profile || chunks.count("sRGB") != 0) return {};
  const auto number = [&](const char* type, std::size_t index) {
    return static_cast<double>(big_endian(chunks[type], 4 * index)) / 1e5;
  };
  const auto point = [&](std::size_t index) {
    return cmsCIExyY{number("cHRM", 2 * index), number("cHRM", 2 * index + 1), 1};
  };
  Space space;
  // Writers state a gamma of 1 / 2.2 for sRGB.
  if (number("gAMA", 0) > 0 && std::abs(number("gAMA", 0) - 1 / 2.2) > 0.001) space.gamma = 1 / number("gAMA", 0);
  if (point(0).y > 0) space = {{point(1), point(2), point(3)}, space.gamma, point(0)};
  return space;
}

std::optional<Space> space_of_heif(const std::string& path) {
  const std::unique_ptr<heif_context, decltype(&heif_context_free)> file(heif_context_alloc(), heif_context_free);
  heif_image_handle* image = nullptr;
  heif_color_profile_nclx* stated = nullptr;
  if (heif_context_read_from_file(file.get(), path.c_str(), nullptr).code != heif_error_Ok ||
      heif_context_get_primary_image_handle(file.get(), &image).code != heif_error_Ok) {
    return {};
  }
  heif_image_handle_get_nclx_color_profile(image, &stated);
  heif_image_handle_release(image);
  if (stated == nullptr) return {};
  const std::unique_ptr<heif_color_profile_nclx, decltype(&heif_nclx_color_profile_free)> owned(
      stated, heif_nclx_color_profile_free);
  return from_code_points(stated->color_primaries, stated->transfer_characteristics);
}

// Cameras mark Adobe RGB in their EXIF data, and embed no profile.
std::optional<Space> space_of_camera(const VImage& image) {
  const char* const field = "exif-ifd4-InteroperabilityIndex";
  if (image.get_typeof(field) == 0 || g_str_has_prefix(image.get_string(field), "R03") == FALSE) return {};
  return Space{kAdobeRgb, 563.0 / 256};
}

Profile attach(const Space& space, VImage& image) {
  constexpr double kSrgbCurve[] = {2.4, 1 / 1.055, 0.055 / 1.055, 1 / 12.92, 0.04045};
  cmsToneCurve* const curve =
      space.gamma == 0 ? cmsBuildParametricToneCurve(nullptr, 4, kSrgbCurve) : cmsBuildGamma(nullptr, space.gamma);
  cmsToneCurve* const curves[] = {curve, curve, curve};
  Profile profile(image.bands() < 3 ? cmsCreateGrayProfile(cmsD50_xyY(), curve)
                                    : cmsCreateRGBProfile(&space.white, &space.primaries, curves),
                  cmsCloseProfile);
  cmsFreeToneCurve(curve);
  cmsUInt32Number size = 0;
  if (!profile || cmsSaveProfileToMem(profile.get(), nullptr, &size) == FALSE)
    throw std::runtime_error("it states impossible colours");
  std::string bytes(size, '\0');
  cmsSaveProfileToMem(profile.get(), bytes.data(), &size);
  vips_image_set_blob_copy(image.get_image(), VIPS_META_ICC_NAME, bytes.data(), size);
  return profile;
}

// Null if there is none that is sound and fits the picture.
Profile embedded_profile(const VImage& image) {
  if (image.get_typeof(VIPS_META_ICC_NAME) == 0) return {nullptr, cmsCloseProfile};
  std::size_t size = 0;
  const void* const bytes = image.get_blob(VIPS_META_ICC_NAME, &size);
  Profile profile(cmsOpenProfileFromMem(bytes, static_cast<cmsUInt32Number>(size)), cmsCloseProfile);
  const bool is_cmyk = image.interpretation() == VIPS_INTERPRETATION_CMYK;
  const cmsUInt32Number pixels = is_cmyk ? TYPE_CMYK_8 : image.bands() < 3 ? TYPE_GRAY_8 : TYPE_RGB_8;
  const Profile lab(cmsCreateLab4Profile(nullptr), cmsCloseProfile);
  cmsHTRANSFORM trial = profile ? cmsCreateTransform(profile.get(), pixels, lab.get(), TYPE_Lab_16,
                                                     INTENT_RELATIVE_COLORIMETRIC, cmsFLAGS_NOOPTIMIZE)
                                : nullptr;
  trial != nullptr ? cmsDeleteTransform(trial) : profile.reset();
  return profile;
}

}  // namespace

Profile settle_profile(const PictureFile& file, VImage& image, Warnings& warnings) {
  Profile profile = embedded_profile(image);
  if (!profile && (image.remove(VIPS_META_ICC_NAME) || file.png.by_type.count("iCCP") != 0)) {
    warnings.insert("its colour profile is damaged or does not fit it, and is dropped");
  }
  const std::optional<Space> stated = file.format == "png"    ? space_of_png(file.png.by_type, profile != nullptr)
                                      : profile               ? std::nullopt
                                      : file.format == "heif" ? space_of_heif(file.path)
                                                              : space_of_camera(image);
  if (stated) {
    image.remove(VIPS_META_ICC_NAME);
    return stated->is_srgb() ? Profile(nullptr, cmsCloseProfile) : attach(*stated, image);
  }
  const bool has_tables = profile && cmsIsTag(profile.get(), cmsSigAToB0Tag) != FALSE;
  if (!has_tables && image.interpretation() != VIPS_INTERPRETATION_CMYK) return profile;

  // These colours have no primaries of their own. Rec. 2020 is wide enough for them.
  image = image.icc_import(VImage::option()->set("embedded", true)->set("input_profile", "cmyk")).copy();
  profile = attach({kRec2020}, image);
  image = image.icc_export(VImage::option()->set("depth", 16));
  return profile;
}

}  // namespace photo
