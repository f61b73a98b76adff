// Text as std::string. core/base/text.hpp has the helpers that need no memory.
#pragma once

#include <string>
#include <vector>

#include "core/base/text.hpp"
#include "core/base/version.hpp"

namespace clshim_impl {

inline bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }
inline bool has_digit(std::string_view text) { return text.find_first_of(kDigits) != std::string_view::npos; }

std::string lower_case(std::string_view text);

// Empty parts are kept.
std::vector<std::string> split(std::string_view text, char separator);

// Empty parts are dropped and the others trimmed.
std::vector<std::string> split_list(std::string_view text, char separator);

// The items of a list that a person has typed, each trimmed and unquoted. Empty ones are dropped.
std::vector<std::string> split_typed_list(std::string_view text, std::string_view separators = ",;");

std::string join(const std::vector<std::string>& parts, std::string_view separator);

std::string replace_all(std::string_view text, std::string_view part, std::string_view by);

// Joins the parts. It makes far less code than a chain of operator+.
std::string concat(TextParts parts);

// `*` stands for any text and `?` for one byte.
bool matches_pattern(std::string_view pattern, std::string_view text);

// FNV-1a. Device IDs hold part of it, so it never changes.
std::uint64_t checksum(std::string_view bytes);

template <class Number>
std::string decimal(Number value) {
  return std::to_string(value);
}
std::string version_text(Version version);
std::string hex(std::uint64_t value, std::size_t least_digits = 1);

// Bytes that are not UTF-8 become \xNN.
std::string valid_utf8(std::string_view text);

// Control characters become \xNN too, so the result is one line that cannot steer a terminal.
std::string printable(std::string_view text);

}  // namespace clshim_impl
