// Finding and opening what supplies the OpenCL functions.
#pragma once

#include <algorithm>

#include "base/candidates.hpp"
#include "base/functions.hpp"
#include "base/report.hpp"
#include "base/settings.hpp"
#include "os/libraries.hpp"

namespace clshim::discovery {

// What the layers below the API need to know about the binary that they are part of.
struct Self {
  clshim_symbols definitions;
  bool is_drop_in;  // then the system's libOpenCL is, by name, this very library
};

// Our own cl* definitions. Taking one for a library's or a driver's function would call in a circle.
class OwnCode {
 public:
  explicit OwnCode(const Self& self) {
    for (const Function& function : kFunctions) addresses_.push_back(get(self.definitions, function.id));
    std::sort(addresses_.begin(), addresses_.end(), std::less<>());
  }
  void* unless_own(void* address) const {
    return std::binary_search(addresses_.begin(), addresses_.end(), address, std::less<>()) ? nullptr : address;
  }

 private:
  std::vector<void*> addresses_;
};

using Lookup = Pointer<Fn::clGetExtensionFunctionAddress>;
using PlatformLookup = Pointer<Fn::clGetExtensionFunctionAddressForPlatform>;

struct FoundPlatform {
  cl_platform_id id;
  Pointer<Fn::clGetPlatformInfo> get_info;
  // The rest is set for a driver that was opened directly.
  std::string subject = {};
  std::string file = {};
  void* driver = nullptr;
  Lookup lookup = nullptr;
  PlatformLookup icd2_lookup = nullptr;
};

struct Source {
  enum class Kind { none, library, resolver, drivers };
  Kind kind = Kind::none;
  std::string library;
  clshim_symbols exports{};  // null where the library or resolver lacks a function
  bool has_opaque_handles = false;
  bool lists_a_platform_twice = false;
  std::vector<FoundPlatform> platforms;

  bool is_direct() const { return kind == Kind::drivers; }
};

// Loads nothing.
Candidates find_candidates(const Settings& settings, const Self& self, std::vector<Finding>& findings);
std::vector<Candidate> default_libraries(os::Family family);

Source open_source(const Candidates& candidates, const OwnCode& own, std::vector<Finding>& findings);
Source open_library(const Candidates& candidates, const OwnCode& own, std::vector<Finding>& findings,
                    const os::Host& host = {});
Source open_resolver(const Settings& settings, const OwnCode& own, std::vector<Finding>& findings);
Source open_drivers(const std::vector<Candidate>& drivers, const OwnCode& own, std::vector<Finding>& findings);

// Why `name` did not open, from the system's message and a look at the file.
Finding explain_failure(Finding about, const std::string& name, const std::string& error, const os::Host& host = {});
Finding duplicate_of(const std::string& original, const Finding& about);

// ICD 2 drivers put a tag in place of these two functions.
inline constexpr Fn kTaggedSlots[] = {Fn::clGetPlatformIDs, Fn::clUnloadCompiler};
int count_icd2_tags(cl_platform_id platform);

}  // namespace clshim::discovery
