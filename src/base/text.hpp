#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace clshim {

inline bool starts_with(std::string_view text, std::string_view prefix) {
  return text.substr(0, prefix.size()) == prefix;
}
inline bool ends_with(std::string_view text, std::string_view suffix) {
  return text.size() >= suffix.size() && text.substr(text.size() - suffix.size()) == suffix;
}
inline bool contains(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }

std::string_view trim(std::string_view text);
std::string lower_case(std::string_view text);

// Empty parts are kept.
std::vector<std::string> split(std::string_view text, char separator);

// Empty parts are dropped and the others trimmed.
std::vector<std::string> split_list(std::string_view text, char separator);
std::string join(const std::vector<std::string>& parts, std::string_view separator);

// Whether a list such as CL_DEVICE_EXTENSIONS holds `token` as a whole word.
bool has_token(std::string_view list, std::string_view token);

// Decimal digits and nothing else.
std::optional<std::uint64_t> parse_number(std::string_view text);
std::string hex(std::uint64_t value);

// Bytes that are not UTF-8 become \xNN.
std::string valid_utf8(std::string_view text);

// So do control characters, which leaves one line that cannot steer a terminal.
std::string printable(std::string_view text);

// As one word of a POSIX shell command.
std::string shell_word(std::string_view text);

}  // namespace clshim
