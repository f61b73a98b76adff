// What each platform, and each kind of device on it, can do.
#pragma once

#include "discovery/source.hpp"
#include "fallback/catalogue.hpp"

namespace clshim::dispatch {

struct Route {
  const fallback::Fallback* fallback = nullptr;
  const char* obstacle = "";  // why the function is not native
  bool is_in_table = false;   // the native function is the one in the handles' own dispatch table
};

// How calls are served for the devices of one platform that are alike.
struct Profile {
  fallback::Backend backend;
  std::array<Route, kFunctionCount> routes;

  clshim_support support(Fn id) const {
    if (const fallback::Fallback* fallback = routes[index_of(id)].fallback) return fallback->level;
    return backend.has(id) ? CLSHIM_SUPPORT_NATIVE : CLSHIM_SUPPORT_UNAVAILABLE;
  }
  const char* note(Fn id) const {
    const Route& route = routes[index_of(id)];
    return route.fallback != nullptr ? route.fallback->note : route.obstacle;
  }
};

struct Platform {
  discovery::FoundPlatform found;
  PlatformReport report;  // without the functions
  Version version = kOldestVersion;
  std::string icd_suffix;
  void* const* table = nullptr;  // null where handles are opaque

  std::vector<cl_device_id> devices;
  std::vector<std::size_t> device_profiles;
  std::vector<Profile> profiles;  // at least one

  const Profile& oldest_profile() const;
  const Profile& profile_of(cl_device_id device) const;
};

struct Surroundings {
  const discovery::Source& source;
  const discovery::OwnCode& own;
  Version max_version;
  const clshim_symbols* portable;
  clshim_symbols other_loader;  // what a driver's references to cl* names bind to, if anything
};

// Lists the platform's devices, which also serialises the first enumeration for drivers that race in it.
Platform examine_platform(const discovery::FoundPlatform& found, const Surroundings& surroundings);

// Whether it has devices, and if not, what the user can do.
Finding judge_platform(const Platform& platform);

// Every function's error stub.
extern const clshim_symbols kRefusals;

}  // namespace clshim::dispatch
