// What the diagnosis gathers: facts about the machine, and the results of retrials.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "app/guard/trials.hpp"

namespace clshim_impl::diagnosis {

// ---- GPUs ----
// Which OpenCL driver is meant for a GPU.

using drivers::kAmd;
using drivers::kIntel;
using drivers::kMesa;
using drivers::kNvidia;
using drivers::Vendor;

// Null for one that is not known.
const Vendor* maker_of(const os::Gpu& gpu);

// Whether a driver is known to serve it. That is not so for a server's console, a virtual machine's screen, or a
// board's display controller.
bool has_opencl(const os::Gpu& gpu);

// Whether the vendor's OpenCL driver is meant for that GPU.
bool is_meant_for(const Vendor& vendor, const os::Gpu& gpu);

// Whether the vendor's OpenCL driver can use the kernel driver that holds the GPU.
bool can_reach(const Vendor& vendor, const os::Gpu& gpu);

// Whether its maker's current driver no longer serves it.
bool is_dropped(const os::Gpu& gpu);

// The word for RUSTICL_ENABLE, or empty if Mesa cannot use the GPU.
std::string mesa_driver_for(const os::Gpu& gpu);

// Such as "AMD GPU at 0000:03:00.0".
std::string title_of(const os::Gpu& gpu);

// ---- The machine ----
// What the diagnosis knows of the machine before it explains anything.

enum class Sandbox { none, container, flatpak, snap };
Sandbox sandbox();

struct PlacedGpu {
  os::Gpu gpu;
  std::vector<const DeviceReport*> devices;  // the OpenCL devices that it is, one for each driver that serves it
  bool is_withheld = false;                  // a container or a virtual machine was given only the other GPUs
  Version newest = 0;                        // of those devices

  // Most programs need OpenCL 1.2, so an older driver does not count.
  bool is_unserved() const { return newest < 120 && has_opencl(gpu) && !is_withheld; }
};

struct Machine {
  // The GPUs that could have a device of OpenCL 1.2 and have none.
  std::vector<os::Gpu> unserved_gpus() const;

  // Whether the system shows that the vendor's driver has nothing to do here.
  bool has_no_work_for(const Vendor& vendor) const;

  // The value of RUSTICL_ENABLE that turns on `wanted`. It replaces the packager's default, so it also names the GPUs
  // that rusticl serves now.
  std::string rusticl_enable_for(const std::vector<os::Gpu>& wanted) const;

  std::vector<os::Gpu> gpus_of_rusticl;
  bool are_all_gpus_known = false;
  std::vector<PlacedGpu> gpus;
  bool is_wsl = false;
  bool has_rusticl = false;
};

// The result points into `platforms`.
Machine survey(const std::vector<PlatformReport>& platforms);

// The value of LD_LIBRARY_PATH, with `folder` at its end.
std::string library_path_with(const std::string& folder);

bool exists(const std::string& path);

// Empty if it cannot be read.
std::string text_of_file(const std::string& path);

}  // namespace clshim_impl::diagnosis

namespace clshim_impl::os {

// ---- Watching a trial ----
// Watching which files a process asks the system for, as strace does.

struct FileCall {
  enum class Kind { read, write, run_code };

  std::string path;
  Kind kind = Kind::read;
  int error = 0;  // an errno value, or 0 for success
};

enum class Watch { this_is_watched, has_ended, not_allowed, not_supported };

// Forks. In the child it returns `this_is_watched`. In the parent it passes on the calls of the child, its threads and
// its own children, and returns when the child has ended. With the other two results there is no child.
Watch watch_file_calls(FunctionRef<void(const FileCall& call)> on_call);

}  // namespace clshim_impl::os

namespace clshim_impl::diagnosis {

// ---- Refusals ----
// The calls that the system refused a driver, without those that every sound program makes in vain.

using Refusal = os::FileCall;

bool is_node(const Refusal& refusal);
bool is_missing(const Refusal& refusal);

// Whether it is about a node such as /dev/mem, which no user should be given.
bool opens_whole_machine(const Refusal& refusal);

// The name of the library that it did not find, or empty.
std::string missed_library(const Refusal& refusal);

// Whether it may well be why a driver failed. A missing file is not, since most of those are optional.
bool is_telling(const Refusal& refusal);

// ---- Caches of drivers ----
// The caches in which drivers keep the kernels that they have built.

struct DriverCache {
  std::string folder;
  std::string variable;  // that names the folder, or empty
};

// The variables that send every driver to an empty cache, each as NAME=folder.
std::vector<std::string> variables_for_cache_in(const std::string& folder);

// ---- Retrials ----
// Second trials, which gather evidence on the drivers that failed and try images on those that passed.

struct Evidence {
  std::string subject_name;
  std::string error;  // with which the driver listed nothing
  std::string last_words;
  std::vector<Refusal> refusals;
  std::string why_unwatched;
  // The driver has more devices after these changes to variables. NAME=value sets one, and NAME unsets it.
  std::vector<std::string> cure;
  std::vector<std::string> files_after_cure;  // the libraries that the driver loaded with those changes
  DriverCache cache;                          // the one that it was seen to use; its folder may be empty
  bool works_with_empty_cache = false;
};

// A driver or the library, and what its first trial showed.
struct FirstTrial {
  Candidates candidates;
  const guard::Outcome* outcome;
};

struct Retrials {
  std::vector<Evidence> evidence;
  std::vector<Finding> image_faults;
  std::vector<PlatformReport> image_failures;  // the platforms with a device that has such a fault
};

// Whether the driver is there and did not deliver. A hang is left out, since a retrial would take as long again.
bool is_failed_trial(const Finding& finding);

// `cache_dir` is the setting.
Retrials retry(const std::vector<FirstTrial>& first_trials, const Machine& machine, const guard::Trials& trials,
               const std::string& cache_dir);

// ---- In a helper ----
// A retrial is a second trial that answers one question of the diagnosis. This is the helper's side.

// What a job's instructions can be.
namespace instruction {
inline constexpr char kWatch[] = "watch";    // the usual trial, with its file calls watched
inline constexpr char kImages[] = "images";  // copy a picture on each device that claims images
inline constexpr char kList[] = "list";      // only list devices
inline constexpr char kRepeat[] = "repeat";  // the usual trial
}  // namespace instruction

// What a watched trial adds to its transcript.
namespace record {
inline constexpr char kRefusal[] = "refusal";      // the path, the kind and the errno value
inline constexpr char kError[] = "error";          // the subject's name and the driver's error
inline constexpr char kCache[] = "cache";          // the folder and the variable of the last cache that it used
inline constexpr char kUnwatched[] = "unwatched";  // why
}  // namespace record

Report run_retrial(const guard::Job& job, guard::TranscriptWriter& transcript);

}  // namespace clshim_impl::diagnosis
