#include <clshim/info_list.h>

#include "app/trace/call_log.hpp"
#include "kit/strings.hpp"

namespace clshim_impl::trace {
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

}  // namespace

std::string parameter_name(std::uint64_t value) {
  const char* name = kNames;
  for (const std::uint16_t known : kValues) {
    if (known == value) return name;
    name = next_packed(name);
  }
  return "0x" + hex(value);
}

}  // namespace clshim_impl::trace
