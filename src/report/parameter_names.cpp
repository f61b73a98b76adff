#include <clshim/info_list.h>

#include <algorithm>

#include "base/text.hpp"
#include "report/call_log.hpp"

namespace clshim_core::report {
namespace {

// Query names are unique across all kinds of object.
#define CLSHIM_PARAMETERS(X) \
  CLSHIM_INFO_LIST(X) CLSHIM_INFO_LIST_2_0(X) CLSHIM_INFO_LIST_2_1(X) CLSHIM_INFO_LIST_2_2(X) CLSHIM_INFO_LIST_3_0(X)

#define CLSHIM_VALUE(object, name, type) name,
#define CLSHIM_NAME(object, name, type) #name "\0"
constexpr std::uint16_t kValues[] = {CLSHIM_PARAMETERS(CLSHIM_VALUE)};
constexpr char kNames[] = CLSHIM_PARAMETERS(CLSHIM_NAME);
#undef CLSHIM_VALUE
#undef CLSHIM_NAME

// Each name as the number of letters that it shares with the one before, and then the rest. That halves the table.
template <std::size_t Room>
struct Shortened {
  constexpr Shortened() {
    std::string_view previous;
    for (const char* next = kNames; *next != '\0'; next += previous.size() + 1) {
      const std::string_view name = next;
      std::size_t shared = 0;
      while (shared < std::min(name.size(), previous.size()) && name[shared] == previous[shared]) ++shared;
      bytes[size++] = static_cast<char>(shared);
      for (const char letter : name.substr(shared)) bytes[size++] = letter;
      ++size;
      previous = name;
    }
  }
  char bytes[Room] = {};
  std::size_t size = 0;
};
constexpr Shortened<Shortened<2 * sizeof kNames>().size> kShortened;

}  // namespace

std::string parameter_name(std::uint64_t value) {
  std::string name;
  const char* entry = kShortened.bytes;
  for (const std::uint16_t known : kValues) {
    name.erase(static_cast<std::size_t>(*entry++));
    for (char letter = *entry++; letter != '\0'; letter = *entry++) name += letter;
    if (known == value) return name;
  }
  return "0x" + hex(value);
}

}  // namespace clshim_core::report
