#include "photo/warnings.hpp"

#include <glib.h>

#include <exiv2/exiv2.hpp>
#include <utility>

#include "common/terminal.hpp"

namespace photo {
namespace {

thread_local Warnings* collected = nullptr;

bool has_any_of(std::string_view text, std::initializer_list<std::string_view> parts) {
  return std::any_of(parts.begin(), parts.end(),
                     [&](std::string_view part) { return text.find(part) != std::string_view::npos; });
}

// Any other warning may mean a loss.
bool is_harmless(std::string_view text) {
  const bool is_about_form = has_any_of(text, {"Unknown field with tag", "null byte", "not sorted", "Nonstandard tile",
                                               "unexpected next pointer", "EXIF resolution unit"});
  // The picture's own checks say the same, or know better.
  const bool is_checked_elsewhere =
      has_any_of(text, {"iCCP", "Sum of Photometric", "XMP", "VipsJpeg: ", "read gave", "nclx", "error in tile"});
  // Exiv2 writes "Directory" or "directory" before the name of the part that is damaged. Only the parts Image, Photo
  // and GPSInfo are kept, so damage to maker notes or thumbnails loses nothing.
  const bool is_about_dropped_data =
      has_any_of(text, {"Directory ", "directory "}) && !has_any_of(text, {"ory Image", "ory Photo", "ory GPSInfo"});
  return is_about_form || is_checked_elsewhere || is_about_dropped_data;
}

void take(const char* library, std::string_view text) {
  constexpr std::size_t kMostKept = 20;  // a decoder may warn of every row
  if (is_harmless(text)) return;
  const std::string warning = std::string(library) + " says: " + std::string(text.substr(0, text.find('\n')));
  if (collected == nullptr) {
    std::fprintf(stderr, "clshim-photo: warning: %s\n", tools::as_text(warning).c_str());
  } else if (collected->size() < kMostKept) {
    collected->insert(warning);
  }
}

}  // namespace

void take_over_warnings() {
  g_log_set_handler(
      "VIPS", G_LOG_LEVEL_WARNING, [](const char*, GLogLevelFlags, const char* text, void*) { take("libvips", text); },
      nullptr);
  Exiv2::LogMsg::setHandler([](int /*level*/, const char* text) { take("Exiv2", text); });
}

WarningCollector::WarningCollector(Warnings& warnings) : earlier_(std::exchange(collected, &warnings)) {}

WarningCollector::~WarningCollector() { collected = earlier_; }

}  // namespace photo
