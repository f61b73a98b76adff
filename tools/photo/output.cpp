#include "photo/output.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <map>

namespace photo {
namespace {

namespace fs = std::filesystem;

// The files that no output may replace, by device and inode, with the reason. lock_names() guards it.
std::map<std::pair<dev_t, ino_t>, const char*> untouchable;

// Read once, before there are threads, since reading it changes it.
const mode_t kUsualPermissions = [] {
  const mode_t mask = umask(0);
  umask(mask);
  return 0666 & ~mask;
}();

void protect(const std::string& path, const char* reason) {
  struct stat status {};
  if (stat(path.c_str(), &status) == 0) untouchable[{status.st_dev, status.st_ino}] = reason;
}

// An output is written through a link, not over it, also where the link's target does not exist yet.
fs::path behind_links(fs::path path) {
  constexpr int kMostLinks = 40;
  std::error_code unreadable;
  for (int links = 0; fs::is_symlink(path, unreadable); ++links) {
    if (links == kMostLinks) throw std::runtime_error("it is a link that leads in a circle");
    path = path.parent_path() / fs::read_symlink(path);
  }
  return path;
}

// Returns `target`, unless there is a file that must stay where it is.
fs::path vacant(fs::path target, bool may_replace) {
  const auto lock = lock_names();
  struct stat status {};
  if (lstat(target.c_str(), &status) != 0) return target;
  const auto known = untouchable.find({status.st_dev, status.st_ino});
  if (known != untouchable.end()) throw std::runtime_error(known->second);
  if (!may_replace) throw std::runtime_error("it exists; give --force to replace it");
  if (!S_ISREG(status.st_mode)) throw std::runtime_error("it exists and is not a regular file");
  return target;
}

bool is_jpeg_name(const std::string& path) {
  if (format_of(path) == Format::jpeg || format_of(path) == Format::png) return format_of(path) == Format::jpeg;
  throw std::runtime_error("the name must end in .png, .jpg or .jpeg");
}

}  // namespace

Format format_of(const fs::path& path) {
  constexpr std::string_view kOtherPictures =
      " .apng .arw .avif .bmp .cr2 .cr3 .dds .dng .dpx .eps .exr .fits .gif .hdr .heic .heif .hif .ico .j2k .jfif .jp2"
      " .jpe .jxl .jxr .nef .orf .pam .pbm .pcx .pdf .pef .pfm .pgm .pnm .ppm .psd .qoi .raf .raw .rw2 .svg .tga .tif"
      " .tiff .webp .xcf ";
  std::string suffix = path.extension().string();
  std::transform(suffix.begin(), suffix.end(), suffix.begin(),
                 [](unsigned char c) { return static_cast<char>(std::tolower(c)); });
  if (suffix == ".jpg" || suffix == ".jpeg") return Format::jpeg;
  if (suffix == ".png") return Format::png;
  return kOtherPictures.find(' ' + suffix + ' ') != std::string_view::npos ? Format::other_picture : Format::none;
}

void protect_input(const std::string& path) {
  const auto lock = lock_names();
  protect(path, "it is an input, and would be overwritten");
}

Output::Output(const std::string& path, bool may_replace)
    : is_jpeg_(is_jpeg_name(path)),
      may_replace_(may_replace),
      target_(vacant(may_replace ? behind_links(fs::absolute(path)) : fs::absolute(path), may_replace)),
      file_(target_.parent_path()) {}

void Output::commit() const {
  if (fsync(file_.descriptor()) != 0) throw_errno("cannot write it");
  struct stat replaced {};
  // Some file systems have no permissions.
  fchmod(file_.descriptor(), stat(target_.c_str(), &replaced) == 0 ? replaced.st_mode & 0777 : kUsualPermissions);
  const auto lock = lock_names();
  // A link cannot replace what another run has just written. Not every file system has links.
  if (link(file_.path().c_str(), target_.c_str()) != 0 &&
      std::rename(file_.path().c_str(), vacant(target_, may_replace_).c_str()) != 0) {
    throw_errno("cannot put it in place");
  }
  protect(target_, "another input has the same name");  // where the file system ignores case
}

}  // namespace photo
