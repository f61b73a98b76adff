#include "kit/base.hpp"

#include <algorithm>
#include <cinttypes>
#include <cstdio>
#include <exception>
#include <numeric>

#if defined(__GLIBCXX__) && defined(__ELF__)
#include <cxxabi.h>
#endif

// ---- Text ----

#ifdef __APPLE__
// Apple's linker takes no script, and a C project does not link the C++ runtime by itself. Any use of the kit links
// this file.
asm(".linker_option \"-lc++\"");
#endif

namespace clshim_impl {
namespace {

std::string escaped(std::string_view text, bool keeps_controls) {
  const core::Text safe = core::escaped(text, keeps_controls);
  if (safe.is_empty() && !text.empty() && text[0] != '\0') throw std::bad_alloc();
  return safe.c_str();
}

}  // namespace

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) {
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
  }
  return lower;
}

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> parts;
  for (;;) {
    const std::size_t end = text.find(separator);
    parts.emplace_back(text.substr(0, end));
    if (end == std::string_view::npos) return parts;
    text.remove_prefix(end + 1);
  }
}

std::vector<std::string> split_list(std::string_view text, char separator) {
  std::vector<std::string> items;
  for (const std::string& part : split(text, separator)) {
    if (!trim(part).empty()) items.emplace_back(trim(part));
  }
  return items;
}

std::vector<std::string> split_typed_list(std::string_view text, std::string_view separators) {
  std::vector<std::string> items;
  while (!text.empty()) {
    const std::string_view item = text.substr(0, text.find_first_of(separators));
    if (!unquoted(item).empty()) items.emplace_back(unquoted(item));
    text.remove_prefix(std::min(item.size() + 1, text.size()));
  }
  return items;
}

std::string join(const std::vector<std::string>& parts, std::string_view separator) {
  std::string text;
  for (const std::string& part : parts) {
    if (&part != parts.data()) text += separator;
    text += part;
  }
  return text;
}

std::string replace_all(std::string_view text, std::string_view part, std::string_view by) {
  std::string replaced;
  for (std::size_t at = 0; !part.empty() && (at = text.find(part)) != std::string_view::npos;) {
    replaced.append(text.substr(0, at)).append(by);
    text.remove_prefix(at + part.size());
  }
  return replaced.append(text);
}

std::string concat(TextParts parts) {
  std::string text;
  for (const std::string_view part : parts) text += part;
  return text;
}

bool matches_pattern(std::string_view pattern, std::string_view text) {
  std::size_t next = 0;
  std::size_t after_star = 0;  // only the latest star ever needs to take more
  for (std::size_t at = 0, star_end = 0; at < text.size();) {
    if (next < pattern.size() && pattern[next] == '*') {
      after_star = ++next;
      star_end = at;
    } else if (next < pattern.size() && (pattern[next] == '?' || pattern[next] == text[at])) {
      ++next;
      ++at;
    } else if (after_star != 0) {
      next = after_star;
      at = ++star_end;
    } else {
      return false;
    }
  }
  return pattern.find_first_not_of('*', next) == std::string_view::npos;
}

std::uint64_t checksum(std::string_view bytes) {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const char byte : bytes) hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001b3;
  return hash;
}

std::string version_text(Version version) { return decimal(version / 100) + '.' + decimal(version / 10 % 10); }

std::string hex(std::uint64_t value, std::size_t least_digits) {
  char digits[17];
  std::snprintf(digits, sizeof digits, "%0*" PRIx64, static_cast<int>(least_digits), value);
  return digits;
}

std::string valid_utf8(std::string_view text) { return escaped(text, true); }

std::string printable(std::string_view text) { return escaped(text, false); }

// ---- Sorting ----

std::vector<std::string> sorted(std::vector<std::string> texts) {
  std::sort(texts.begin(), texts.end());
  return texts;
}

std::vector<std::size_t> ascending_order(const std::vector<std::int64_t>& keys) {
  std::vector<std::size_t> positions(keys.size());
  std::iota(positions.begin(), positions.end(), 0);
  std::sort(positions.begin(), positions.end(),
            [&](std::size_t a, std::size_t b) { return keys[a] != keys[b] ? keys[a] < keys[b] : a < b; });
  return positions;
}

// ---- Exceptions ----
// A C++ runtime counts an exception from its throw to its catch. Where clshim has its own copy of libstdc++, a driver's
// exception is thrown by the process's copy and caught by ours, so one count stays too high and the other too low.

void note_caught_exception() {
#if defined(__GLIBCXX__) && defined(__ELF__)
  struct Counts {  // __cxa_eh_globals of the Itanium C++ ABI
    void* caught;
    unsigned uncaught;
  };
  if (std::uncaught_exceptions() >= 0) return;  // one runtime has done both
  ++reinterpret_cast<Counts*>(abi::__cxa_get_globals())->uncaught;
  const auto of_process = reinterpret_cast<Counts* (*)()>(os::global_symbol("__cxa_get_globals"));
  if (of_process != nullptr && of_process()->uncaught > 0) --of_process()->uncaught;
#endif
}

}  // namespace clshim_impl
