#include "photo/picture.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <system_error>

namespace photo {
namespace {

namespace fs = std::filesystem;

struct Closer {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<std::FILE, Closer>;

[[noreturn]] void throw_errno(const char* doing) { throw std::system_error(errno, std::generic_category(), doing); }

bool is_jpeg_name(const std::string& path) {
  std::string suffix = fs::path(path).extension().string();
  std::transform(suffix.begin(), suffix.end(), suffix.begin(),
                 [](unsigned char c) { return static_cast<char>(std::tolower(c)); });
  if (suffix != ".png" && suffix != ".jpg" && suffix != ".jpeg") {
    throw std::runtime_error("the name must end in .png, .jpg or .jpeg");
  }
  return suffix != ".png";
}

// Those of the file that is replaced, or else the usual ones.
mode_t permissions_for(const fs::path& target) {
  struct stat status {};
  if (stat(target.c_str(), &status) == 0) return status.st_mode & 0777;
  const mode_t mask = umask(0);
  umask(mask);
  return 0666 & ~mask;
}

}  // namespace

void Picture::allocate(std::size_t new_width, std::size_t new_height) {
  if (new_width == 0 || new_height == 0 || new_width > kMaxPixels / new_height) {
    throw std::runtime_error(std::to_string(new_width) + " x " + std::to_string(new_height) +
                             " pixels is beyond the limit of " + std::to_string(kMaxPixels / 1'000'000) +
                             " megapixels");
  }
  width = new_width;
  height = new_height;
  // Left uninitialised, so that a file which lies about its size costs nothing.
  pixels.reset(new (std::nothrow) unsigned char[width * height * pixel_bytes()]);
  if (!pixels) throw std::runtime_error("there is not enough memory for the picture");
}

Picture read_picture(const std::string& path) {
  const File file(std::fopen(path.c_str(), "rb"));
  if (!file) throw_errno("cannot open it");
  const int first = std::fgetc(file.get());
  if (std::ferror(file.get()) != 0) throw_errno("cannot read it");
  if (first == EOF) throw std::runtime_error("the file is empty");
  std::ungetc(first, file.get());
  if (first == 0xff) return read_jpeg(file.get());
  if (first == 0x89) return read_png(file.get());
  throw std::runtime_error("it is neither a JPEG nor a PNG file");
}

void check_writable(const Picture& picture, const std::string& path) {
  if (is_jpeg_name(path) && picture.has_alpha) {
    throw std::runtime_error("JPEG cannot hold this picture's transparency; write a PNG file");
  }
  std::error_code ignored;
  if (fs::exists(path, ignored) && !fs::is_regular_file(path, ignored)) {
    throw std::runtime_error("it exists and is not a regular file");
  }
}

void write_picture(const Picture& picture, const std::string& path, int jpeg_quality) {
  check_writable(picture, path);
  const fs::path target = fs::weakly_canonical(path);  // through a link, not over it
  std::string temporary = (target.parent_path() / ".clshim-photo-XXXXXX").string();
  const int descriptor = mkstemp(temporary.data());
  if (descriptor < 0) throw_errno("cannot create it");
  try {
    const File file(fdopen(descriptor, "wb"));
    if (!file) throw_errno("cannot create it");
    is_jpeg_name(path) ? write_jpeg(picture, file.get(), jpeg_quality) : write_png(picture, file.get());
    if (std::fflush(file.get()) != 0 || fsync(descriptor) != 0) throw_errno("cannot write it");
    fchmod(descriptor, permissions_for(target));  // some file systems have no permissions
    if (std::rename(temporary.c_str(), target.c_str()) != 0) throw_errno("cannot replace it");
  } catch (...) {
    std::remove(temporary.c_str());
    throw;
  }
}

}  // namespace photo
