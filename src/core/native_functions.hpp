// Whether a platform really has a function. The library's export does not prove it: a loader for OpenCL 3.0 exports
// clCreateImage, and jumps to address 0 on a driver for 1.1.
#pragma once

#include "core/platform.hpp"

namespace clshim_impl::core {

// An extension's functions need only the extension, except for one that was added to its extension with OpenCL 1.2.
constexpr bool needs_its_version(const Function& function) {
  return function.is_core() || function.id == Fn::clCreateFromGLTexture;
}

inline bool is_too_new_for(const Platform& platform, const Function& function) {
  return needs_its_version(function) && function.since > platform.version;
}

struct NativeFunction {
  void* address;
  const char* why_missing;  // if the address is null
};

// `extensions` lists what the platform and the device offer.
NativeFunction find_native(const Platform& platform, Fn id, std::string_view extensions);

// A lookup that answers for this platform alone, or null.
Lookup find_own_lookup(const Platform& platform);

// An extension's function that has no dispatch slot.
void* find_by_name(const Platform& platform, const char* name);

// A dispatch table has no length field. This says how many of the `wanted` slots it seems to have: the first `certain`,
// and then those that can be read and hold either null or an address in some library.
std::size_t plausible_length(void* const* table, std::size_t certain, std::size_t wanted);

}  // namespace clshim_impl::core
