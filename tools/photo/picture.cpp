#include "photo/picture.hpp"

#include <algorithm>
#include <system_error>

namespace photo {

void throw_errno(const char* doing) {
  const bool is_full = errno == ENOSPC || errno == EDQUOT;
  throw std::system_error(errno, std::generic_category(), is_full ? "the disk is full" : doing);
}

void Picture::set_size(std::size_t new_width, std::size_t new_height) {
  if (std::max(new_width, new_height) > kMaxSide || new_width > kMaxPixels / std::max<std::size_t>(new_height, 1)) {
    throw std::runtime_error(std::to_string(new_width) + " x " + std::to_string(new_height) +
                             " pixels is beyond the limit of " + std::to_string(kMaxPixels / 1'000'000) +
                             " megapixels, or " + std::to_string(kMaxSide) + " pixels on a side");
  }
  width = new_width;
  height = new_height;
}

void Picture::allocate() {
  // Left uninitialised, so that a file which lies about its size costs nothing.
  pixels.reset(new (std::nothrow) unsigned char[bytes()]);
  if (!pixels) throw std::runtime_error("there is not enough memory for the picture");
}

bool Picture::is_opaque() const {
  if (!has_alpha) return true;
  for (const unsigned char* pixel = original(0, 0); pixel != original(0, height); pixel += pixel_bytes()) {
    if ((pixel[pixel_bytes() - 1] & pixel[is_16_bit ? 6 : 3]) != 0xff) return false;
  }
  return true;
}

void read_picture(const std::string& path, const Decoding& decoding) {
  const File file(std::fopen(path.c_str(), "rb"));
  if (!file) throw_errno("cannot open it");
  const int first = std::fgetc(file.get());
  if (std::ferror(file.get()) != 0) throw_errno("cannot read it");
  if (first == EOF) throw std::runtime_error("the file is empty");
  std::ungetc(first, file.get());
  if (first == 0xff) return read_jpeg(file.get(), decoding);
  if (first == 0x89) return read_png(file.get(), decoding);
  throw std::runtime_error("it is neither a JPEG nor a PNG file");
}

}  // namespace photo
