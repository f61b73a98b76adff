#include "photo/working_space.hpp"

#include <algorithm>
#include <cmath>

namespace photo {
namespace {

using vips::VImage;
using Table = std::vector<std::uint16_t>;

// For each 16-bit value, the level that comes nearest to it.
Table inverse_of(const Table& curve) {
  Table levels(65536);
  std::size_t level = 0;
  for (std::size_t value = 0; value < levels.size(); ++value) {
    while (level + 1 < curve.size() && 2 * value > std::size_t{curve[level]} + curve[level + 1]) ++level;
    levels[value] = static_cast<std::uint16_t>(level);
  }
  return levels;
}

VImage look_up(const VImage& image, const std::vector<Table>& tables, VipsBandFormat format) {
  std::vector<VImage> bands;
  bands.reserve(tables.size());
  for (const Table& table : tables) {
    bands.emplace_back(vips_image_new_from_memory_copy(table.data(), 2 * table.size(), static_cast<int>(table.size()),
                                                       1, 1, VIPS_FORMAT_USHORT));
  }
  return image.maplut(VImage::bandjoin(bands).cast(format));
}

}  // namespace

WorkingSpace::WorkingSpace(const VImage& original, const Profile& profile)
    : original_(original), bands_(original.bands() + (is_grey() ? 2 : 0)) {
  if (!profile) return;
  constexpr cmsTagSignature kPrimaries[] = {cmsSigRedColorantTag, cmsSigGreenColorantTag, cmsSigBlueColorantTag};
  constexpr cmsTagSignature kCurves[] = {cmsSigRedTRCTag, cmsSigGreenTRCTag, cmsSigBlueTRCTag};
  const int top = original.format() == VIPS_FORMAT_USHORT ? 65535 : 255;
  bool has_srgb_curve = true;
  curves_.resize(bands_);
  for (int band = 0; band < bands_; ++band) {
    const auto* const curve =
        band == 3
            ? nullptr
            : static_cast<const cmsToneCurve*>(cmsReadTag(profile.get(), is_grey() ? cmsSigGrayTRCTag : kCurves[band]));
    for (int level = 0; level <= top; ++level) {
      const float part = static_cast<float>(level) / static_cast<float>(top);
      const float coded = curve != nullptr ? to_srgb(std::clamp(cmsEvalToneCurveFloat(curve, part), 0.0F, 1.0F)) : part;
      has_srgb_curve = has_srgb_curve && std::abs(coded - part) < 0.5F / 255;
      curves_[band].push_back(static_cast<std::uint16_t>(std::lround(coded * 65535)));
    }
  }
  if (has_srgb_curve) curves_.clear();

  Rgb own = luminances;
  for (std::size_t c = 0; c < own.size(); ++c) {
    const auto* const primary = static_cast<const cmsCIEXYZ*>(cmsReadTag(profile.get(), kPrimaries[c]));
    if (primary != nullptr) own[c] = std::max(static_cast<float>(primary->Y), 1e-6F);
  }
  for (std::size_t c = 0; c < own.size(); ++c) luminances[c] = own[c] / (own[0] + own[1] + own[2]);
}

VImage WorkingSpace::enter() const {
  const VImage rgb = is_grey() ? VImage::bandjoin({original_[0], original_[0], original_}) : original_;
  return curves_.empty() ? rgb : look_up(rgb, curves_, VIPS_FORMAT_USHORT);
}

VImage WorkingSpace::leave(VImage developed) const {
  std::vector<Table> inverses(curves_.size());
  std::transform(curves_.begin(), curves_.end(), inverses.begin(), inverse_of);
  if (!curves_.empty()) developed = look_up(developed, inverses, original_.format());
  if (is_grey()) developed = developed.extract_band(2, VImage::option()->set("n", original_.bands()));
  return developed.copy(VImage::option()->set("interpretation", original_.interpretation()));
}

}  // namespace photo
