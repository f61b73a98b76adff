// The buffers and events that fallbacks made, kept until their commands have ended. The specification lets them go at
// once, but Clover and PoCL 3.1 then crash.
#pragma once

#include "core/driver.hpp"

namespace clshim_impl::core {

// Those of one emulated call.
struct Leftovers {
  const Driver* driver;
  List<cl_event> events = {};
  List<cl_mem> buffers = {};
  std::size_t staged_bytes = 0;
  Leftovers* next = nullptr;
};

// It also releases earlier ones whose commands have ended, though less often the more are pending.
void keep_leftovers(Owned<Leftovers> leftovers);

std::size_t bytes_in_leftovers();

}  // namespace clshim_impl::core
