// Whether a platform really has a function, and at which address.
#pragma once

#include "dispatch/platform.hpp"

namespace clshim::dispatch {

struct Reached {
  void* address = nullptr;
  const char* obstacle = "";
  bool is_in_table = false;
};

class Reach {
 public:
  // `platform` needs its version and table.
  Reach(const Platform& platform, const Surroundings& surroundings);

  // Regardless of CLSHIM_MAX_VERSION and quirks. `extensions` lists what the platform and the device offer.
  Reached function(Fn id, std::string_view extensions = {}) const;

  // A lookup that answers for this platform alone, or null.
  discovery::Lookup own_lookup() const;

  // A function without a dispatch slot, if `extensions` lists `extension`.
  void* extension(const char* name, std::string_view extension, std::string_view extensions) const;

 private:
  Reached in_driver(const Function& function) const;
  void* unless_circular(Fn id, void* address) const;

  const Platform& platform_;
  const Surroundings& around_;
  bool has_readable_slots_ = false;
};

}  // namespace clshim::dispatch
