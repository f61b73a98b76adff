// A file can state its colours in several ways. Here they all become an ICC profile.
#pragma once

#include <lcms2.h>

#include <memory>

#include "photo/picture.hpp"

namespace photo {

using Profile = std::unique_ptr<void, decltype(&cmsCloseProfile)>;

// Leaves `image` grey or RGB, and either sRGB without a profile, or with a profile of curves and primaries, which it
// returns. It throws for colours that cannot be developed.
Profile settle_profile(const PictureFile& file, vips::VImage& image, Warnings& warnings);

}  // namespace photo
