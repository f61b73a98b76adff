// The core never calls a member of std::string_view that can throw, such as substr. That would need the C++ runtime.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string_view>

#include "core/base/memory.hpp"

namespace clshim_impl {

inline bool starts_with(std::string_view text, std::string_view prefix) { return text.rfind(prefix, 0) == 0; }
inline bool contains(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }
bool ends_with(std::string_view text, std::string_view suffix);

// Whether a list such as CL_DEVICE_EXTENSIONS holds `token` as a whole word.
bool has_token(std::string_view list, std::string_view token);

// Empty if `label` is not in `text`.
std::string_view text_after(std::string_view text, std::string_view label);

// Removes the leading letters that are among `letters` from `text`, and returns them.
std::string_view take_leading(std::string_view& text, std::string_view letters);

std::string_view trim(std::string_view text);
// Trimmed, and without the pair of quotes around it that Windows' `set` keeps.
std::string_view unquoted(std::string_view text);

inline constexpr std::string_view kDigits = "0123456789";
// Decimal digits and nothing else.
std::optional<std::uint64_t> parse_number(std::string_view text);

// The next text in a table such as "one\0two\0". Such a table needs no pointers, each of which would need relocating.
inline const char* next_packed(const char* text) { return text + std::string_view(text).size() + 1; }

using TextParts = std::initializer_list<std::string_view>;

namespace core {

// A string that owns its memory. Where that has run out, it is empty.
class Text {
 public:
  Text() = default;
  explicit Text(TextParts parts);
  // The letters end in a zero.
  explicit Text(List<char> letters) : letters_(std::move(letters)) {}

  const char* c_str() const;
  operator std::string_view() const;
  bool is_empty() const { return *c_str() == '\0'; }

 private:
  List<char> letters_;
};

// Bytes that are not UTF-8 become \xNN. Unless they are kept, so do control characters, and the result is then one line
// that cannot steer a terminal.
Text escaped(std::string_view text, bool keeps_controls = false);

}  // namespace core
}  // namespace clshim_impl
