// Opening what supplies the OpenCL functions.
#pragma once

#include "core/base/conclusion.hpp"
#include "core/library/search.hpp"
#include "os/libraries.hpp"
#include "os/lock.hpp"

namespace clshim_core::library {

using Lookup = Pointer<Fn::clGetExtensionFunctionAddress>;
using PlatformLookup = Pointer<Fn::clGetExtensionFunctionAddressForPlatform>;

struct FoundPlatform {
  cl_platform_id id;
  Pointer<Fn::clGetPlatformInfo> get_info;
  // The rest is set where there is no library, and the platform's own table has the functions.
  Subject subject = {};
  void* driver = nullptr;
  Lookup lookup = nullptr;
  PlatformLookup icd2_lookup = nullptr;
};

struct Implementation {
  Origin origin = Origin::none;
  std::string library;
  clshim_symbols exports{};  // null where the library or resolver lacks a function
  std::vector<FoundPlatform> platforms;
  bool has_opaque_handles = false;
  bool is_interposed = false;      // by a layer or a preloaded library, which may wrap handles and supply functions
  bool shuts_down_at_exit = true;  // as far as we know, it refuses all calls once its own destructor has run
  bool lists_a_platform_twice = false;
  bool follows_ocl_icd = false;  // it sorts its platforms, and has a default one, as that loader's variables say

  // For drivers that were opened directly, and so without a library:
  clshim_symbols other_loader{};  // what their references to cl* names bind to, if anything
  void* (*route_into_drivers)(Fn id, void* common) = nullptr;  // cheaper than the gate, for functions that all have

  bool is_direct() const { return origin == Origin::drivers; }
};

// Held while a library or a driver lists its platforms: some race if two threads start them.
extern os::Lock platform_listing;

// By this name the drop-in gives another copy of clshim a resolver for its routes without their wrappers.
inline constexpr char kUntracedResolver[] = "clshimUntracedResolver";
inline constexpr char kLoaderInfo[] = "clGetICDLoaderInfoOCLICD";

// These fill `opened`, which is too large for a small stack. Neither asks a platform for its devices.
void open_library(Implementation& opened, const Search& search, const OwnCode& own, Observer& observer,
                  const os::Host& host = {});
void open_resolver(Implementation& opened, Resolver resolver, const OwnCode& own, Observer& observer);

// Why the library did not open, from the system's message and a look at the file.
Finding explain_failure(Subject subject, const std::string& error, const os::Host& host = {});

}  // namespace clshim_core::library
