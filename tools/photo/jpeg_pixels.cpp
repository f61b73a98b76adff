#include "photo/jpeg_pixels.hpp"

#include <jerror.h>

namespace photo {

using vips::VImage;

JpegPixels::JpegPixels(const std::string& path) : jpeg_error_mgr(), file_(std::fopen(path.c_str(), "rb")) {
  if (file_ == nullptr) throw_errno("cannot open it");
  decoder_.err = jpeg_std_error(this);
  error_exit = fail;
  emit_message = take_message;
}

JpegPixels::~JpegPixels() {
  jpeg_destroy_decompress(&decoder_);
  std::fclose(file_);
}

void JpegPixels::read_header() {
  if (setjmp(after_failure_) != 0) throw vips::VError();
  jpeg_create_decompress(&decoder_);
  jpeg_stdio_src(&decoder_, file_);
  jpeg_read_header(&decoder_, TRUE);
}

std::uint64_t JpegPixels::bytes_held() {
  if (jpeg_has_multiple_scans(&decoder_) == FALSE) return 0;
  std::uint64_t blocks = 0;
  for (int i = 0; i < decoder_.num_components; ++i) {
    blocks += std::uint64_t{decoder_.comp_info[i].width_in_blocks} * decoder_.comp_info[i].height_in_blocks;
  }
  return blocks * sizeof(JBLOCK);
}

VImage JpegPixels::with_header(const VImage& header) {
  read_header();
  const VImage rows(vips_image_new());
  if (vips_image_pipelinev(rows.get_image(), VIPS_DEMAND_STYLE_FATSTRIP, header.get_image(), nullptr) != 0 ||
      vips_image_generate(rows.get_image(), nullptr, generate, nullptr, this, nullptr) != 0) {
    throw vips::VError();
  }
  const VImage image = rows.sequential(VImage::option()->set("tile_height", 8));
  return (image.bands() == 4 ? image.invert() : image).copy();  // CMYK is stored inverted
}

int JpegPixels::generate(VipsRegion* rows, void* /*sequence*/, void* self, void* /*unused*/, gboolean* /*stop*/) {
  auto& pixels = *static_cast<JpegPixels*>(self);
  jpeg_decompress_struct& decoder = pixels.decoder_;
  if (setjmp(pixels.after_failure_) != 0) return -1;
  if (decoder.output_scanline == 0) jpeg_start_decompress(&decoder);
  // The file may have changed since its header was read.
  const bool is_as_expected =
      static_cast<int>(decoder.output_width) == rows->valid.width && decoder.output_components == rows->im->Bands;
  if (!is_as_expected || static_cast<int>(decoder.output_scanline) != rows->valid.top)
    ERREXIT(&decoder, JERR_FILE_READ);
  for (int y = rows->valid.top; y < VIPS_RECT_BOTTOM(&rows->valid); ++y) {
    JSAMPROW row = VIPS_REGION_ADDR(rows, 0, y);
    jpeg_read_scanlines(&decoder, &row, 1);
  }
  if (decoder.output_scanline == decoder.output_height) jpeg_finish_decompress(&decoder);
  return 0;
}

void JpegPixels::fail(j_common_ptr decoder) {
  char message[JMSG_LENGTH_MAX];
  decoder->err->format_message(decoder, message);
  vips_error("libjpeg", "%s", message);
  std::longjmp(static_cast<JpegPixels*>(decoder->err)->after_failure_, 1);
}

// libjpeg only warns of damage. Sound files from cameras have faults too: in their headers, and the two named here.
void JpegPixels::take_message(j_common_ptr decoder, int level) {
  auto& pixels = *static_cast<JpegPixels*>(decoder->err);
  if (level >= 0 || pixels.decoder_.input_scan_number == 0 || pixels.msg_code == JWRN_NOT_SEQUENTIAL) return;
  if (pixels.msg_code != JWRN_EXTRANEOUS_DATA) fail(decoder);
  pixels.has_stray_bytes = true;
}

}  // namespace photo
