// Finding and opening what supplies the OpenCL functions.
#pragma once

#include "base/candidates.hpp"
#include "base/functions.hpp"
#include "base/observer.hpp"
#include "base/report.hpp"
#include "base/settings.hpp"
#include "os/libraries.hpp"
#include "os/lock.hpp"

namespace clshim_core::discovery {

// How clshim's definitions are linked. For the drop-in, the system's libOpenCL is by name this very library.
enum class Form { hidden, shared, drop_in };

// Our own cl* definitions. Taking one for a library's or a driver's function would call in a circle.
class OwnCode {
 public:
  OwnCode() = default;
  OwnCode(void* (*its_definition)(Fn id), Form its_form);
  void* unless_own(void* address) const;

  void* (*definition)(Fn id) = nullptr;
  Form form = Form::hidden;

 private:
  std::uintptr_t lowest_ = UINTPTR_MAX;
  std::uintptr_t highest_ = 0;
};

using Lookup = Pointer<Fn::clGetExtensionFunctionAddress>;
using PlatformLookup = Pointer<Fn::clGetExtensionFunctionAddressForPlatform>;

struct FoundPlatform {
  cl_platform_id id;
  Pointer<Fn::clGetPlatformInfo> get_info;
  // The rest is set for a driver that was opened directly.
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
  bool is_interposed = false;  // by a layer or a preloaded library, which may wrap handles and supply functions
  bool lists_a_platform_twice = false;
  bool follows_ocl_icd = false;  // it sorts its platforms, and has a default one, as that loader's variables say

  bool is_direct() const { return origin == Origin::drivers; }
};

// Held while a library or a driver lists its platforms: some race if two threads start them.
extern os::Lock platform_listing;

// By this name the drop-in gives another clshim a resolver past its call log, fault injection and filter.
inline constexpr char kUntracedResolver[] = "clshimUntracedResolver";
inline constexpr char kLoaderInfo[] = "clGetICDLoaderInfoOCLICD";

// Loads nothing.
Candidates find_candidates(const Settings& settings, const OwnCode& own, Observer& observer);
std::vector<Subject> default_libraries(os::Family family);

// These fill `opened`, which is too large for a small stack. None asks a platform for its devices.
void open_implementation(Implementation& opened, const Candidates& candidates, const OwnCode& own, Observer& observer);
void open_library(Implementation& opened, const Candidates& candidates, const OwnCode& own, Observer& observer,
                  const os::Host& host = {});
void open_resolver(Implementation& opened, const Settings& settings, const OwnCode& own, Observer& observer);
std::vector<FoundPlatform> open_drivers(const std::vector<Subject>& drivers, const OwnCode& own, Observer& observer);

// Why the library did not open, from the system's message and a look at the file.
Finding explain_failure(Subject subject, const std::string& error, const os::Host& host = {});

}  // namespace clshim_core::discovery
