#include "discovery/source.hpp"

#include "base/text.hpp"
#include "discovery/registrations.hpp"

namespace clshim::discovery {
namespace {

// ocl-icd opens a FIFO like any other file, whether it is a registration or the library that one names.
bool would_block_a_loader(const std::vector<Candidate>& drivers, const std::vector<Finding>& findings) {
  return std::any_of(findings.begin(), findings.end(), [](const Finding& f) { return f.verdict == "special-file"; }) ||
         std::any_of(drivers.begin(), drivers.end(),
                     [](const Candidate& driver) { return os::would_block(driver.library); });
}

}  // namespace

std::vector<Candidate> default_libraries(os::Family family) {
  std::vector<std::string> names;
  switch (family) {
    case os::Family::unix_like:
      names = {"libOpenCL.so.1", "libOpenCL.so"};  // the second exists only with development packages
      break;
    case os::Family::apple:
      names = {"/System/Library/Frameworks/OpenCL.framework/OpenCL",
               "/System/Library/Frameworks/OpenCL.framework/Versions/Current/OpenCL"};
      break;
    case os::Family::windows:
      names = {"OpenCL.dll"};
      break;
    case os::Family::android:
      names = {"libOpenCL.so", "libOpenCL-pixel.so", "libOpenCL-car.so", "libGLES_mali.so", "libmali.so"};
      for (const std::string root : {"/vendor", "/system/vendor", "/system"}) {
        for (const char* file : {"/libOpenCL.so", "/egl/libGLES_mali.so", "/libPVROCL.so"}) {
          names.push_back(root + (sizeof(void*) == 8 ? "/lib64" : "/lib") + file);
        }
      }
      break;
  }
  std::vector<Candidate> libraries;
  libraries.reserve(names.size());
  for (const std::string& name : names) libraries.push_back({name, name});
  return libraries;
}

Candidates find_candidates(const Settings& settings, const Self& self, std::vector<Finding>& findings) {
  Candidates candidates;
  if (!settings.drivers.empty()) {
    const std::size_t known = findings.size();
    candidates.drivers = chosen_drivers(settings.drivers, findings);
    if (candidates.drivers.empty() && findings.size() == known) {
      findings.push_back({"driver", "list " + join(settings.drivers, ", "), "", "empty", "read", "names no driver",
                          "Correct or unset CLSHIM_DRIVERS."});
    }
  } else if (!settings.library.empty()) {
    candidates.libraries = {{settings.library, settings.library}};
    candidates.library_was_chosen = true;
  } else {
    candidates.drivers = registered_drivers(findings);
    if (!self.is_drop_in) candidates.libraries = default_libraries(os::kFamily);
    if (!candidates.libraries.empty() && would_block_a_loader(candidates.drivers, findings)) {
      findings.push_back({"library", candidates.libraries[0].subject, "", "bypassed", "",
                          "would wait for ever on a registration that is no regular file"});
      candidates.libraries.clear();
    }
  }
  return candidates;
}

Source open_source(const Candidates& candidates, const OwnCode& own, std::vector<Finding>& findings) {
  Source library = open_library(candidates, own, findings);
  if (!library.platforms.empty()) return library;
  Source drivers = open_drivers(candidates.drivers, own, findings);
  return drivers.platforms.empty() ? library : drivers;
}

int count_icd2_tags(cl_platform_id platform) {
  constexpr auto kTag = static_cast<std::uintptr_t>(sizeof(void*) == 8 ? 0x4F50454E434C3331 : 0x434C3331);
  int tags = 0;
  for (const Fn id : kTaggedSlots) {
    if (reinterpret_cast<std::uintptr_t>(dispatch_table(platform)[function_of(id).slot]) == kTag) ++tags;
  }
  return tags;
}

}  // namespace clshim::discovery
