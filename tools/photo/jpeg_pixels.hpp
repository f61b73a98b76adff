// Damage in a JPEG file often shows only as bytes that are left over after its last row. libvips never reads that far,
// so it gives only the header, and the pixels come from libjpeg directly.
#pragma once

#include <csetjmp>
#include <cstdio>
// After those, which it needs.
#include <jpeglib.h>

#include "photo/picture.hpp"

namespace photo {

class JpegPixels : jpeg_error_mgr {
 public:
  explicit JpegPixels(const std::string& path);
  ~JpegPixels();
  JpegPixels(const JpegPixels&) = delete;
  JpegPixels& operator=(const JpegPixels&) = delete;

  // An image with the fields of `header`. It must not outlive this object.
  vips::VImage with_header(const vips::VImage& header);

  // What decoding will keep in memory, which for a progressive file is the whole picture. Ask after with_header().
  std::uint64_t bytes_held();

  bool has_stray_bytes = false;  // it is known after the last row

 private:
  void read_header();
  static int generate(VipsRegion* rows, void* sequence, void* self, void* unused, gboolean* stop);
  [[noreturn]] static void fail(j_common_ptr decoder);
  static void take_message(j_common_ptr decoder, int level);

  std::FILE* file_;
  jpeg_decompress_struct decoder_{};
  std::jmp_buf after_failure_{};
};

}  // namespace photo
