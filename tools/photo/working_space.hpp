#pragma once

#include "photo/profile.hpp"
#include "photo/recipe.hpp"

namespace photo {

// The engines take RGB with the sRGB curve. The primaries stay the picture's own, so that no colour is clipped.
class WorkingSpace {
 public:
  // `profile` is from settle_profile().
  WorkingSpace(const vips::VImage& original, const Profile& profile);

  vips::VImage enter() const;
  vips::VImage leave(vips::VImage developed) const;

  bool is_grey() const { return original_.bands() < 3; }

  Rgb luminances = {0.2126F, 0.7152F, 0.0722F};  // of the primaries

 private:
  vips::VImage original_;
  int bands_;
  // For each band, the sRGB-coded 16-bit value of each level. It is empty if the picture has the sRGB curve itself.
  std::vector<std::vector<std::uint16_t>> curves_;
};

}  // namespace photo
