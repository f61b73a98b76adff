// What the kit and libclshim add to core/base.hpp, with standard containers.
#pragma once

#include <clshim/core.h>

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <string>
#include <vector>

#include "core/dispatch.hpp"
#include "core/loading.hpp"

namespace clshim_impl {

// ---- Text ----
// Text as std::string. core/base/text.hpp has the helpers that need no memory.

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

// A copy for clshim_free_text, or null.
inline char* text_for_caller(const std::string& text) {
  void* const copy = std::malloc(text.size() + 1);
  return static_cast<char*>(copy != nullptr ? std::memcpy(copy, text.c_str(), text.size() + 1) : nullptr);
}

// ---- Sorting ----

std::vector<std::string> sorted(std::vector<std::string> texts);

// The positions of `keys`, from that of the lowest to that of the highest. Equal keys keep their order.
std::vector<std::size_t> ascending_order(const std::vector<std::int64_t>& keys);

// ---- Queries ----

// The kit calls through the table, so that it brings no cl* definition into a link.
inline const clshim_symbols& opencl() {
  core::load();
  return core::symbols();
}

// The queries of core/base/query.hpp, with answers in standard containers. Each is empty on failure.

template <class Element, class Query, class... Target>
std::vector<Element> query_list(Query query, Target... target) {
  constexpr std::size_t kElementSize = sizeof(Element);  // NOLINT(bugprone-sizeof-expression): handles are pointers
  std::vector<Element> list(query_size(query, target...) / kElementSize);
  if (list.empty() || query(target..., list.size() * kElementSize, list.data(), nullptr) != CL_SUCCESS) return {};
  return list;
}

template <class Query, class... Target>
std::string query_text(Query query, Target... target) {
  const std::vector<char> text = query_list<char>(query, target...);
  return std::string(text.begin(), std::find(text.begin(), text.end(), '\0'));
}

template <class Handle, class GetIds, class... Target>
std::vector<Handle> query_handles(GetIds get_ids, Target... target) {
  const cl_uint count = count_handles(get_ids, target...);
  std::vector<Handle> handles(count);
  if (count == 0 || get_ids(target..., count, handles.data(), nullptr) != CL_SUCCESS) return {};
  handles.erase(std::remove(handles.begin(), handles.end(), nullptr), handles.end());
  return handles;
}

// ---- Exceptions ----

// Call it in each handler that may catch a driver's exception, so that std::uncaught_exceptions stays right.
void note_caught_exception();

}  // namespace clshim_impl
