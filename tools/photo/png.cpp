#include <png.h>

#include <algorithm>
#include <stdexcept>

#include "photo/picture.hpp"

namespace photo {
namespace {

// Copied as they are, so that a viewer shows the result as it showed the original.
constexpr unsigned char kKeptChunks[] = "gAMA\0cHRM\0sRGB\0cICP\0pHYs";
constexpr int kKeptChunkCount = 5;

// Owns libpng's objects, and turns its errors into exceptions.
class PngCodec {
 public:
  explicit PngCodec(bool reads) : reads_(reads) {
    const auto on_error = [](png_structp failed, png_const_charp text) {
      std::snprintf(static_cast<char*>(png_get_error_ptr(failed)), sizeof message_, "%s", text);
      png_longjmp(failed, 1);
    };
    png = (reads ? png_create_read_struct : png_create_write_struct)(PNG_LIBPNG_VER_STRING, message_, on_error,
                                                                     [](png_structp, png_const_charp) {});
    info = png_create_info_struct(png);
    if (info == nullptr) throw std::bad_alloc();
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);  // Picture has the limit
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_ALWAYS, kKeptChunks, kKeptChunkCount);
    png_set_option(png, PNG_SKIP_sRGB_CHECK_PROFILE, PNG_OPTION_ON);
  }
  ~PngCodec() { reads_ ? png_destroy_read_struct(&png, &info, nullptr) : png_destroy_write_struct(&png, &info); }
  PngCodec(const PngCodec&) = delete;
  PngCodec& operator=(const PngCodec&) = delete;

  // An error jumps out of `calls`, which must therefore own nothing.
  template <class Calls>
  void run(std::FILE* file, Calls calls) {
    if (setjmp(png_jmpbuf(png)) != 0) {
      throw std::runtime_error(reads_ && std::feof(file) != 0 ? "the PNG file is truncated"
                                                              : std::string("PNG: ") + message_);
    }
    png_init_io(png, file);
    calls();
  }

  png_structp png = nullptr;
  png_infop info = nullptr;

 private:
  bool reads_;
  char message_[256] = {};
};

void use_machine_byte_order(png_structp png) {
  if (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__) png_set_swap(png);
}

void read_metadata(png_structp png, png_infop info, Picture& picture) {
  png_charp name = nullptr;
  png_bytep bytes = nullptr;
  png_uint_32 size = 0;
  int compression = 0;
  if (png_get_iCCP(png, info, &name, &compression, &bytes, &size) != 0) picture.icc_profile.assign(bytes, bytes + size);
  if (png_get_eXIf_1(png, info, &size, &bytes) != 0) picture.exif.assign(bytes, bytes + size);
  png_unknown_chunkp chunks = nullptr;
  const int count = png_get_unknown_chunks(png, info, &chunks);
  for (const png_unknown_chunk* chunk = chunks; chunk != chunks + count; ++chunk) {
    picture.png_chunks.emplace_back(reinterpret_cast<const char*>(chunk->name),
                                    Bytes(chunk->data, chunk->data + chunk->size));
  }
}

// Only the channels that the file is to hold.
void pack_row(const Picture& picture, std::size_t y, unsigned char* row) {
  const std::size_t sample = picture.pixel_bytes() / 4;
  const std::size_t colour = sample * (picture.is_grey ? 1 : 3);
  for (std::size_t x = 0; x < picture.width; ++x) {
    row = std::copy_n(picture.at(x, y), colour, row);
    if (picture.has_alpha) row = std::copy_n(picture.at(x, y) + 3 * sample, sample, row);
  }
}

}  // namespace

Picture read_png(std::FILE* file) {
  Picture picture;
  PngCodec codec(true);
  codec.run(file, [&picture, png = codec.png, info = codec.info] {
    png_read_info(png, info);
    const int type = png_get_color_type(png, info);
    picture.is_16_bit = png_get_bit_depth(png, info) == 16;
    picture.is_grey = (type & PNG_COLOR_MASK_COLOR) == 0;
    picture.has_alpha = (type & PNG_COLOR_MASK_ALPHA) != 0 || png_get_valid(png, info, PNG_INFO_tRNS) != 0;
    picture.allocate(png_get_image_width(png, info), png_get_image_height(png, info));
    png_set_expand(png);
    png_set_gray_to_rgb(png);
    png_set_add_alpha(png, 0xffff, PNG_FILLER_AFTER);
    use_machine_byte_order(png);
    const int passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);
    for (int pass = 0; pass < passes; ++pass) {
      for (std::size_t y = 0; y < picture.height; ++y) png_read_row(png, picture.at(0, y), nullptr);
    }
    png_read_end(png, info);  // EXIF data may follow the pixels
    read_metadata(png, info, picture);
  });
  return picture;
}

void write_png(const Picture& picture, std::FILE* file) {
  Bytes row(picture.width * picture.pixel_bytes());
  PngCodec codec(false);
  codec.run(file, [&picture, &row, png = codec.png, info = codec.info] {
    const int type = (picture.is_grey ? 0 : PNG_COLOR_MASK_COLOR) | (picture.has_alpha ? PNG_COLOR_MASK_ALPHA : 0);
    png_set_IHDR(png, info, static_cast<png_uint_32>(picture.width), static_cast<png_uint_32>(picture.height),
                 picture.is_16_bit ? 16 : 8, type, PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT,
                 PNG_FILTER_TYPE_DEFAULT);
    if (!picture.icc_profile.empty()) {
      png_set_iCCP(png, info, "ICC profile", 0, picture.icc_profile.data(),
                   static_cast<png_uint_32>(picture.icc_profile.size()));
    }
    png_set_compression_level(png, 3);  // on photographs, higher levels cost much time and save little
    png_write_info(png, info);
    const auto write_chunk = [&](const char* name, const Bytes& data) {
      png_write_chunk(png, reinterpret_cast<png_const_bytep>(name), data.data(), data.size());
    };
    if (!picture.exif.empty()) write_chunk("eXIf", picture.exif);
    for (const auto& [name, data] : picture.png_chunks) write_chunk(name.c_str(), data);
    use_machine_byte_order(png);
    for (std::size_t y = 0; y < picture.height; ++y) {
      pack_row(picture, y, row.data());
      png_write_row(png, row.data());
    }
    png_write_end(png, nullptr);
  });
}

}  // namespace photo
