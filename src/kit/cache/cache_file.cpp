// An entry is: the checksum of the rest in hexadecimal, a line feed, the key's size, a line feed, the key, the content.
#include "kit/cache/cache_file.hpp"

#include <algorithm>
#include <limits>

#include "core/settings.hpp"
#include "kit/order.hpp"
#include "kit/os/environment.hpp"
#include "kit/os/files.hpp"
#include "kit/strings.hpp"

namespace clshim_impl::store {
namespace {

// An entry holds its whole key, so two keys with one checksum do no harm.
std::string heading(std::string_view key) { return (decimal(key.size()) + '\n').append(key); }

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
  const core::Text of_user = core::trusted_variable_of("cache_dir");
  if (memory.has_run_out()) throw std::bad_alloc();
  const std::string folder(of_user.is_empty() ? unquoted(core::option("cache_dir")) : of_user);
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
    : folder_(std::move(folder)), format_('.' + std::move(format)), max_bytes_(max_bytes) {}

std::string CacheFolder::path_of(std::string_view key) const {
  return folder_.empty() ? folder_ : concat({folder_, "/", hex(checksum(key)), format_});
}

std::optional<std::string> CacheFolder::read(std::string_view key) const {
  if (folder_.empty()) return std::nullopt;
  const auto limit = static_cast<std::size_t>(std::min<std::uint64_t>(max_bytes_, std::numeric_limits<int>::max()));
  const std::string entry = os::read_file(path_of(key), limit).value_or("");
  const std::size_t line_end = entry.find('\n');
  if (line_end == std::string::npos) return std::nullopt;
  const std::string_view body = std::string_view(entry).substr(line_end + 1);
  const std::string expected = heading(key);
  if (entry.compare(0, line_end, hex(checksum(body))) != 0 || !starts_with(body, expected)) return std::nullopt;
  return std::string(body.substr(expected.size()));
}

void CacheFolder::mark_used(std::string_view key) const { os::touch_file(path_of(key)); }

bool CacheFolder::write(std::string_view key, std::string_view content) const {
  const std::string body = heading(key).append(content);
  const std::string entry = hex(checksum(body)) + '\n' + body;
  if (folder_.empty() || !has_room_for(key, content) || !os::write_atomically(path_of(key), entry)) return false;
  trim(max_bytes_);
  return true;
}

void CacheFolder::trim(std::uint64_t max_bytes) const {
  // Only our own files count, with the temporaries of writers that died: the folder may hold the user's.
  std::vector<std::string> entries;
  std::vector<std::int64_t> ages;
  std::vector<std::int64_t> sizes;
  for (const std::string& path : os::list_folder(folder_)) {
    const std::string_view name = std::string_view(path).substr(folder_.size());
    if (contains(name, format_)) {
      const os::FileInfo info = os::file_info(path);
      entries.push_back(path);
      ages.push_back(-info.modified_ns);
      sizes.push_back(static_cast<std::int64_t>(info.size));
    } else if (has_older_format(name, format_)) {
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
