#include "photo/metadata.hpp"

#include <algorithm>
#include <charconv>
#include <sstream>

namespace photo {

// 0 beyond the end.
std::uint32_t big_endian(std::string_view bytes, std::size_t offset, std::size_t size) {
  std::uint32_t value = 0;
  if (offset > bytes.size() || size > bytes.size() - offset) return value;
  for (const char byte : bytes.substr(offset, size)) value = value << 8U | static_cast<unsigned char>(byte);
  return value;
}

void remove_thumbnail(std::string& exif) {
  constexpr std::size_t kHeaderBytes = 8;
  constexpr std::size_t kEntryBytes = 12;
  constexpr std::uint32_t kJpegStart = 0x201;
  constexpr std::uint32_t kJpegLength = 0x202;
  const auto number = [&](std::size_t offset, std::size_t size) -> std::size_t {
    std::string bytes = exif.substr(std::min(offset, exif.size()), size);
    if (exif[0] == 'I') std::reverse(bytes.begin(), bytes.end());
    return big_endian(bytes, 0, size);
  };
  // The first directory ends in a link to the thumbnail's.
  const std::size_t first = number(4, 4);
  const std::size_t link = first + 2 + kEntryBytes * number(first, 2);
  const std::size_t second = number(link, 4);
  if (first < kHeaderBytes || second == 0) return;
  exif.replace(link, 4, 4, '\0');

  std::size_t start = 0;
  std::size_t length = 0;
  for (std::size_t i = 0; i < number(second, 2); ++i) {
    const std::size_t entry = second + 2 + i * kEntryBytes;
    if (number(entry, 2) == kJpegStart) start = number(entry + 8, 4);
    if (number(entry, 2) == kJpegLength) length = number(entry + 8, 4);
  }
  if (number(start, 1) != 0xff || number(start + 1, 1) != 0xd8) return;
  length = std::min(length, exif.size() - start);
  exif.replace(start, length, start + length < exif.size() ? length : 0, '\0');
}

std::string join_profile(std::vector<std::string> parts) {
  // Each starts with its number and the count of all.
  const auto by_number = [](const std::string& a, const std::string& b) {
    return big_endian(a, 0, 1) < big_endian(b, 0, 1);
  };
  std::stable_sort(parts.begin(), parts.end(), by_number);
  parts.erase(std::unique(parts.begin(), parts.end()), parts.end());
  std::string profile;
  for (const std::string& part : parts) profile += part.substr(std::min<std::size_t>(2, part.size()));
  const std::size_t size = big_endian(profile, 0, 4);
  const bool is_whole = size <= profile.size() && profile.find_first_not_of('\0', size) == std::string::npos;
  return is_whole ? profile.substr(0, size) : "";
}

bool profile_fits(std::string_view profile, bool is_grey) {
  constexpr std::size_t kHeaderBytes = 128;
  return profile.size() > kHeaderBytes && profile.substr(16, 4) == (is_grey ? "GRAY" : "RGB ");
}

std::string from_raw_profile(const std::string& text) {
  std::istringstream words(text);
  std::string line;
  words >> line >> line;
  std::string bytes;
  while (words >> line) {
    for (std::size_t i = 0; i + 1 < line.size(); i += 2) {
      unsigned char byte = 0;
      std::from_chars(&line[i], &line[i] + 2, byte, 16);
      bytes += static_cast<char>(byte);
    }
  }
  return bytes;
}

}  // namespace photo
