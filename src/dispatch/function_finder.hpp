// Whether a platform really has a function, and at which address.
#pragma once

#include "dispatch/platform.hpp"

namespace clshim_core::dispatch {

struct Located {
  void* address = nullptr;
  Note obstacle = Note::none;
  bool is_in_table = false;
};

// An extension's function goes by the extension alone, except for one that OpenCL 1.2 added to its extension.
constexpr bool goes_by_version(const Function& function) {
  return function.is_core() || function.id == Fn::clCreateFromGLTexture;
}

// How far, from `certain` up to `wanted` slots, a table can be read and holds only null or addresses in libraries.
std::size_t plausible_length(void* const* table, std::size_t certain, std::size_t wanted);

class FunctionFinder {
 public:
  // `extensions` lists what the platform and the device offer.
  FunctionFinder(const Platform& platform, std::string_view extensions);

  // Regardless of CLSHIM_MAX_VERSION and of the quirks that forbid a function.
  Located function(Fn id) const;

  // A lookup that answers for this platform alone, or null.
  discovery::Lookup own_lookup() const;

  // A function without a dispatch slot, if `extension` is offered.
  void* extension(const char* name, std::string_view extension) const;

 private:
  Located in_driver(const Function& function) const;
  void* unless_circular(Fn id, void* address) const;

  const Platform& platform_;
  const Config& config_;
  std::string_view extensions_;
  bool has_readable_slots_ = false;
};

}  // namespace clshim_core::dispatch
