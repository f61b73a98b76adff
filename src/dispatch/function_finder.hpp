// Whether a platform really has a function, and at which address.
#pragma once

#include "dispatch/state.hpp"

namespace clshim_core::dispatch {

struct Located {
  void* address = nullptr;
  Note obstacle = Note::none;
  bool is_in_table = false;
};

class FunctionFinder {
 public:
  // `platform` needs its version and table.
  FunctionFinder(const Platform& platform, const State& state);

  // Regardless of CLSHIM_MAX_VERSION and quirks. `extensions` lists what the platform and the device offer.
  Located function(Fn id, std::string_view extensions = {}) const;

  // A lookup that answers for this platform alone, or null.
  discovery::Lookup own_lookup() const;

  // A function without a dispatch slot, if `extensions` lists `extension`.
  void* extension(const char* name, std::string_view extension, std::string_view extensions) const;

 private:
  Located in_driver(const Function& function) const;
  void* unless_circular(Fn id, void* address) const;

  const Platform& platform_;
  const State& state_;
  bool has_readable_slots_ = false;
};

}  // namespace clshim_core::dispatch
