#include <algorithm>
#include <csetjmp>
#include <cstring>
#include <stdexcept>

#include "photo/picture.hpp"

// These need <cstdio> first, and in this order.
// clang-format off
#include <jpeglib.h>
#include <jerror.h>
// clang-format on

namespace photo {
namespace {

constexpr unsigned char kExifHeader[] = {'E', 'x', 'i', 'f', 0, 0};
constexpr std::size_t kMaxMarkerBytes = 65533;

// Owns a libjpeg object, and turns its errors into exceptions.
template <class Info>
struct JpegCodec : Info {
  JpegCodec() : Info{} {
    this->err = jpeg_std_error(&errors);
    this->client_data = &landing;
    errors.error_exit = [](j_common_ptr info) { std::longjmp(*static_cast<std::jmp_buf*>(info->client_data), 1); };
    // libjpeg only warns of missing or damaged data, and paints it grey.
    errors.emit_message = [](j_common_ptr info, int level) {
      const int code = info->err->msg_code;
      const bool is_harmless = code == JWRN_EXTRANEOUS_DATA || code == JWRN_JFIF_MAJOR || code == JWRN_NOT_SEQUENTIAL;
      if (level < 0 && !is_harmless) info->err->error_exit(info);
    };
  }
  ~JpegCodec() { jpeg_destroy(reinterpret_cast<j_common_ptr>(static_cast<Info*>(this))); }
  JpegCodec(const JpegCodec&) = delete;
  JpegCodec& operator=(const JpegCodec&) = delete;

  // An error jumps out of `calls`, which must therefore own nothing.
  template <class Calls>
  void run(Calls calls) {
    if (setjmp(landing) == 0) return calls();
    char message[JMSG_LENGTH_MAX];
    errors.format_message(reinterpret_cast<j_common_ptr>(static_cast<Info*>(this)), message);
    throw std::runtime_error(errors.msg_code == JWRN_JPEG_EOF ? "the JPEG file is truncated"
                                                              : std::string("JPEG: ") + message);
  }

  jpeg_error_mgr errors{};
  std::jmp_buf landing{};
};

void read_metadata(jpeg_decompress_struct& info, Picture& picture) {
  for (jpeg_saved_marker_ptr marker = info.marker_list; marker != nullptr && picture.exif.empty();
       marker = marker->next) {
    if (marker->marker == JPEG_APP0 + 1 && marker->data_length > sizeof kExifHeader &&
        std::memcmp(marker->data, kExifHeader, sizeof kExifHeader) == 0) {
      picture.exif.assign(marker->data + sizeof kExifHeader, marker->data + marker->data_length);
    }
  }
  JOCTET* profile = nullptr;
  unsigned size = 0;
  if (jpeg_read_icc_profile(&info, &profile, &size) == FALSE) return;
  picture.icc_profile.assign(profile, profile + size);
  std::free(profile);
}

// As RGBA or as grey, in 8 bits.
void pack_row(const Picture& picture, std::size_t y, Bytes& row) {
  const std::size_t step = picture.is_grey ? 4 : 1;
  const auto* deep = reinterpret_cast<const std::uint16_t*>(picture.at(0, y));
  for (std::size_t i = 0; i < row.size(); ++i) {
    row[i] = picture.is_16_bit ? static_cast<unsigned char>((deep[i * step] + 128) / 257) : picture.at(0, y)[i * step];
  }
}

}  // namespace

Picture read_jpeg(std::FILE* file) {
  Picture picture;
  JpegCodec<jpeg_decompress_struct> jpeg;
  jpeg.run([&] {
    jpeg_create_decompress(&jpeg);
    jpeg_stdio_src(&jpeg, file);
    jpeg_save_markers(&jpeg, JPEG_APP0 + 1, 0xffff);
    jpeg_save_markers(&jpeg, JPEG_APP0 + 2, 0xffff);
    jpeg_read_header(&jpeg, TRUE);
    if (jpeg.num_components == 4) throw std::runtime_error("CMYK JPEG files are not supported");
    read_metadata(jpeg, picture);
    picture.is_grey = jpeg.num_components == 1;
    picture.allocate(jpeg.image_width, jpeg.image_height);
    jpeg.out_color_space = JCS_EXT_RGBA;
    jpeg_start_decompress(&jpeg);
    while (jpeg.output_scanline < jpeg.output_height) {
      JSAMPROW row = picture.at(0, jpeg.output_scanline);
      jpeg_read_scanlines(&jpeg, &row, 1);
    }
    jpeg_finish_decompress(&jpeg);
  });
  return picture;
}

void write_jpeg(const Picture& picture, std::FILE* file, int quality) {
  Bytes exif = picture.exif;
  exif.insert(exif.begin(), std::begin(kExifHeader), std::end(kExifHeader));
  if (exif.size() > kMaxMarkerBytes) throw std::runtime_error("JPEG cannot hold this much EXIF data; write a PNG file");
  Bytes row(picture.width * (picture.is_grey ? 1 : 4));
  JpegCodec<jpeg_compress_struct> jpeg;
  jpeg.run([&] {
    jpeg_create_compress(&jpeg);
    jpeg_stdio_dest(&jpeg, file);
    jpeg.image_width = static_cast<JDIMENSION>(picture.width);
    jpeg.image_height = static_cast<JDIMENSION>(picture.height);
    jpeg.input_components = picture.is_grey ? 1 : 4;
    jpeg.in_color_space = picture.is_grey ? JCS_GRAYSCALE : JCS_EXT_RGBA;
    jpeg_set_defaults(&jpeg);
    jpeg_set_quality(&jpeg, quality, TRUE);
    jpeg.comp_info[0].h_samp_factor = jpeg.comp_info[0].v_samp_factor = 1;  // colour at full resolution
    jpeg.write_JFIF_header = picture.exif.empty() ? TRUE : FALSE;           // each standard wants its marker first
    jpeg_start_compress(&jpeg, TRUE);
    if (!picture.exif.empty()) jpeg_write_marker(&jpeg, JPEG_APP0 + 1, exif.data(), static_cast<unsigned>(exif.size()));
    if (!picture.icc_profile.empty()) {
      jpeg_write_icc_profile(&jpeg, picture.icc_profile.data(), static_cast<unsigned>(picture.icc_profile.size()));
    }
    while (jpeg.next_scanline < jpeg.image_height) {
      pack_row(picture, jpeg.next_scanline, row);
      JSAMPROW packed = row.data();
      jpeg_write_scanlines(&jpeg, &packed, 1);
    }
    jpeg_finish_compress(&jpeg);
  });
}

}  // namespace photo
