// What each platform, and each kind of device on it, can do.
#pragma once

#include "discovery/implementation.hpp"
#include "fallback/catalogue.hpp"

namespace clshim_core::dispatch {

struct Route {
  const fallback::Fallback* fallback = nullptr;
  Note obstacle = Note::none;  // why the function is not native
  bool is_in_table = false;    // the native function is the one in the handles' own dispatch table
};

// How calls are served for the devices of one platform that are alike.
struct Capabilities {
  fallback::Driver driver;
  std::array<Route, kFunctionCount> routes;
  clshim_symbols targets{};  // where the gate jumps to

  Support support(Fn id) const {
    const Route& route = routes[index_of(id)];
    if (route.fallback != nullptr) return {route.fallback->level, route.fallback->note};
    return {driver.has(id) ? CLSHIM_SUPPORT_NATIVE : CLSHIM_SUPPORT_UNAVAILABLE, route.obstacle};
  }
};

struct Platform {
  discovery::FoundPlatform found;
  PlatformReport report;  // without the functions
  Version version = kOldestVersion;
  std::string icd_suffix;
  void* const* table = nullptr;  // null where handles are opaque

  std::vector<cl_device_id> devices;
  std::vector<Capabilities> device_classes;  // at least one; devices that are alike share theirs
  std::vector<std::size_t> device_class_of;

  const Capabilities& oldest_capabilities() const;
  const Capabilities& capabilities_of(cl_device_id device) const;
};

struct State;

// Lists the platform's devices, which also serialises the first enumeration for drivers that race in it.
Platform examine_platform(const discovery::FoundPlatform& found, const State& state, Observer& observer);

// Whether it has devices.
Finding judge_platform(const Platform& platform);

}  // namespace clshim_core::dispatch
