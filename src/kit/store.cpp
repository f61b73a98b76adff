// Entries in a folder of limited size.
#include "kit/store.hpp"

#include <algorithm>
#include <cstring>
#include <ctime>
#include <limits>
#include <map>

#include "kit/base.hpp"
#include "kit/os.hpp"

namespace clshim_impl::store {
namespace {

// ---- Entries ----
// An entry is: the checksum of the rest in hexadecimal, a line feed, the key's size, a line feed, the key, the content.

// An entry holds its whole key, so two keys with one name do no harm.
std::string heading(std::string_view key) { return concat({decimal(key.size()), "\n", key}); }

// Eight bytes at a time, since every start reads megabytes of binaries.
std::string checksum_of_body(std::string_view body) {
  constexpr std::uint64_t kOddMixer = 0x9e3779b97f4a7c15;
  std::uint64_t sum = body.size();
  for (std::uint64_t word = 0; body.size() >= sizeof word; body.remove_prefix(sizeof word)) {
    std::memcpy(&word, body.data(), sizeof word);
    sum = (sum ^ word) * kOddMixer;
    sum ^= sum >> 32U;
  }
  return hex(sum ^ checksum(body));
}

}  // namespace

std::string name_of_entry(std::string_view key, std::string_view format) {
  return concat({hex(checksum(key)), ".", format});
}

std::string make_entry(std::string_view key, std::string_view content) {
  const std::string body = heading(key).append(content);
  return concat({checksum_of_body(body), "\n", body});
}

std::optional<std::string> content_of_entry(std::string_view entry, std::string_view key) {
  const std::string_view body = text_after(entry, "\n");
  const std::string expected = heading(key);
  if (!starts_with(body, expected) || !starts_with(entry, checksum_of_body(body) + '\n')) return std::nullopt;
  return std::string(body.substr(expected.size()));
}

namespace {

// ---- Folders ----

// Looking at a folder's size takes as long as the folder is large. So each look makes room for a sixteenth of the
// limit, and this process looks again only when it has filled that.
constexpr std::uint64_t kLooksPerFilling = 16;

os::Lock lock_of_rooms;

// The bytes that may be added before the next look. Hold the lock.
std::uint64_t& room_in(const std::string& folder) {
  static auto* const rooms = new std::map<std::string, std::uint64_t>;  // never freed, for calls at exit
  return (*rooms)[folder];
}

// A writer renames its temporary file within moments, so an old one is that of a writer that died.
bool is_abandoned(const os::FileInfo& temporary) {
  constexpr std::int64_t kHourInSeconds = 3600;
  return std::time(nullptr) - temporary.modified_ns / 1'000'000'000 > kHourInSeconds;
}

// As after `sudo -E`. The owner of that home could not remove what we would leave there.
bool is_in_home_of_another_user(const std::string& folder) {
  const std::string home = os::variable("HOME");
  return !home.empty() && starts_with(folder + '/', home.back() == '/' ? home : home + '/') &&
         os::file_info(home).is_of_another_user;
}

}  // namespace

std::string nearest_existing(std::string path) {
  while (os::file_info(path).kind == os::FileKind::missing && os::parent_folder(path).size() < path.size()) {
    path = os::parent_folder(path);
  }
  return path;
}

std::string chosen_cache_dir() {
  const core::MemoryWatch memory;
  const std::string folder(core::setting("cache_dir"));
  if (memory.has_run_out()) throw std::bad_alloc();
  return folder.empty() ? folder : os::absolute_path(folder);
}

std::string own_folder(const std::string& chosen, const char* name) {
  const std::string cache = chosen.empty() ? os::cache_home() : chosen;
  if (cache.empty() || is_in_home_of_another_user(cache)) return {};
  if (!chosen.empty()) return concat({chosen, "/", name});
  return os::file_info(nearest_existing(cache)).is_of_another_user ? "" : concat({cache, "/clshim/", name});
}

bool has_older_format(std::string_view path, std::string_view format) {
  const std::string_view kind = format.substr(0, format.find_last_not_of("0123456789") + 1);
  const std::size_t at = path.rfind(kind);
  const auto version = at != std::string_view::npos ? parse_number(path.substr(at + kind.size())) : std::nullopt;
  return version && version < parse_number(format.substr(kind.size()));
}

CacheFolder::CacheFolder(std::string folder, std::string format, std::uint64_t max_bytes)
    : folder_(std::move(folder)), format_(std::move(format)), max_bytes_(max_bytes) {}

std::string CacheFolder::path_of(std::string_view key) const {
  return folder_.empty() ? folder_ : concat({folder_, "/", name_of_entry(key, format_)});
}

std::optional<std::string> CacheFolder::read(std::string_view key) const {
  if (folder_.empty()) return std::nullopt;
  const auto limit = static_cast<std::size_t>(std::min<std::uint64_t>(max_bytes_, std::numeric_limits<int>::max()));
  return content_of_entry(os::read_file(path_of(key), limit).value_or(""), key);
}

void CacheFolder::mark_used(std::string_view key) const { os::touch_file(path_of(key)); }

bool CacheFolder::write(std::string_view key, std::string_view content) const {
  const std::string entry = make_entry(key, content);
  if (folder_.empty() || entry.size() > max_bytes_ || !os::write_atomically(path_of(key), entry)) return false;
  make_room_after_writing(entry.size());
  return true;
}

void CacheFolder::make_room_after_writing(std::uint64_t bytes) const {
  const os::Locked locked(lock_of_rooms);
  std::uint64_t& room = room_in(concat({folder_, "/", format_, "/", decimal(max_bytes_)}));
  if (bytes <= room) {
    room -= bytes;
    return;
  }
  const std::uint64_t wanted_room = std::min(max_bytes_ / kLooksPerFilling, max_bytes_ - bytes);
  trim(max_bytes_ - wanted_room);
  room = wanted_room;
}

void CacheFolder::trim(std::uint64_t max_bytes) const {
  std::vector<std::string> entries;
  std::vector<std::int64_t> ages;
  std::vector<std::uint64_t> sizes;
  for (const std::string& path : os::list_folder(folder_)) {
    // The folder may hold the user's files. Ours are <digits>.<format>, and temporary ones have a third part.
    const std::vector<std::string> parts = split(os::file_name(path), '.');
    if (parts.size() < 2 || parts[0].find_first_not_of("0123456789abcdef") != std::string::npos) continue;
    if (has_older_format(parts[1], format_)) os::remove_file(path);
    if (parts[1] != format_) continue;
    const os::FileInfo info = os::file_info(path);
    if (parts.size() == 2) {
      entries.push_back(path);
      ages.push_back(-info.modified_ns);
      sizes.push_back(info.size);
    } else if (is_abandoned(info)) {
      os::remove_file(path);
    }
  }
  std::uint64_t total = 0;
  for (const std::size_t i : ascending_order(ages)) {
    total += std::max<std::uint64_t>(sizes[i], 1);
    if (total > max_bytes) os::remove_file(entries[i]);
  }
}

}  // namespace clshim_impl::store
