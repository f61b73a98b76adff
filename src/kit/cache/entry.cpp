// An entry is: the checksum of the rest in hexadecimal, a line feed, the key's size, a line feed, the key, the content.
#include "kit/cache/entry.hpp"

#include "kit/strings.hpp"

namespace clshim_impl::store {
namespace {

// An entry holds its whole key, so two keys with one name do no harm.
std::string heading(std::string_view key) { return concat({decimal(key.size()), "\n", key}); }

}  // namespace

std::string name_of_entry(std::string_view key, std::string_view format) {
  return concat({hex(checksum(key)), ".", format});
}

std::string make_entry(std::string_view key, std::string_view content) {
  const std::string body = heading(key).append(content);
  return concat({hex(checksum(body)), "\n", body});
}

std::optional<std::string> content_of_entry(std::string_view entry, std::string_view key) {
  const std::string_view body = text_after(entry, "\n");
  const std::string expected = heading(key);
  if (!starts_with(body, expected) || !starts_with(entry, hex(checksum(body)) + '\n')) return std::nullopt;
  return std::string(body.substr(expected.size()));
}

}  // namespace clshim_impl::store
