#pragma once

#include "photo/metadata.hpp"
#include "photo/output.hpp"

namespace photo {

// Runs the pipeline that ends in `image`, and writes it into the output's file, which must be empty.
void encode(const vips::VImage& image, const Metadata& metadata, int jpeg_quality, const Output& output);

}  // namespace photo
