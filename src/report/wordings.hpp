// A row for each verdict. words.cpp and remedies.cpp each keep their own columns, so that a program that shows no
// report carries no remedy.
#pragma once

#include "os/system.hpp"
#include "report/words.hpp"

namespace clshim_core::report {

// {0} and {1} in a sentence are the finding's facts. Those two files fill in the other names in braces.
struct Wording {
  Verdict verdict;
  Weight weight;
  const char* word;
  const char* detail;
  const char* remedy;
};

inline constexpr char kRewrite[] =
    "Remove it, or replace it with a text file that holds the name of the driver's library.";
inline constexpr char kNameADriver[] = "Name a driver's library, or remove the entry.";
inline constexpr char kHarmless[] = "Update or reinstall the driver. It does no harm to others.";
inline constexpr char kInstallHelper[] = "Install clshim-helper beside the application, or set CLSHIM_GUARD_HELPER.";
inline constexpr char kCorrect[] = "Correct or unset the variable.";

inline constexpr char kLeftOut[] = "is left out of {0}, which ended twice while it was inside, last at the step {step}";
inline constexpr char kGetItBack[] =
    "It is tried again within {term}, after an update to either, or after \"clshim-probe --forget\".";

inline constexpr Wording kWordings[] = {
    {Verdict::ok, Weight::none, "ok", "", ""},
    {Verdict::provides, Weight::none, "ok", "provides {0}", ""},
    {Verdict::provides_and_takes_signals, Weight::none, "ok", "provides {0}, and replaces the handlers of {1}",
     "A program with handlers of its own, such as a crash reporter's, sets them after its first kernel."},
    {Verdict::absent, Weight::none, "absent", "is not installed", ""},
    {Verdict::no_loader, Weight::fault, "no-loader", "is not installed",
     os::kFamily == os::Family::unix_like
         ? "Install an OpenCL loader (Debian, Ubuntu: ocl-icd-libopencl1) and your GPU's OpenCL driver."
         : "Install your GPU's driver."},
    {Verdict::stub, Weight::fault, "stub", "finds no platform although a driver works: it may be a stub for linking",
     "Take it off the library search path, or set CLSHIM_LIBRARY to a real loader."},
    {Verdict::shadowed, Weight::none, "shadowed", "is hidden by {0}", "To use this copy, set CLSHIM_LIBRARY={file}"},
    {Verdict::bypassed_for_driver, Weight::none, "bypassed", "would load a driver that must be left out", ""},
    {Verdict::bypassed_for_fifo, Weight::none, "bypassed",
     "would wait for ever on a registration that is no regular file", ""},
    {Verdict::bypassed_after_fork, Weight::none, "bypassed",
     "would wait for ever for a thread that was starting it when this process was forked", ""},
    {Verdict::lacks_function, Weight::fault, "not-opencl", "does not provide {0}",
     "Remove it, or name an OpenCL loader. A driver is named with CLSHIM_DRIVERS."},
    {Verdict::library_without_platform, Weight::no_platform, "no-platform", "found no OpenCL driver",
     "Install the OpenCL driver for your GPU, or PoCL to use the processor."},
    {Verdict::missing_file, Weight::fault, "stale-path", "{which}does not exist", "{reinstall}"},
    {Verdict::not_on_search_path, Weight::fault, "stale-path", "{which}is not on the library search path",
     "Give its full path, add its folder to the search path, or remove the entry."},
    {Verdict::wrong_architecture, Weight::fault, "wrong-architecture", "{which}is built for {0}",
     "Install its build for this program's architecture ({bits}-bit)."},
    {Verdict::folder, Weight::fault, "folder", "{which}is a folder", "{reinstall}"},
    {Verdict::special_file, Weight::fault, "special-file", "{which}is a FIFO, socket or device", "{reinstall}"},
    {Verdict::unreadable, Weight::fault, "unreadable", "{which}cannot be read by this user",
     "Give this user read access to it and its folder."},
    {Verdict::missing_dependency, Weight::fault, "missing-dependency", "{which}needs the missing library {0}",
     "Install the package that provides {0}."},
    {Verdict::outdated_dependency, Weight::fault, "outdated-dependency", "{which}needs {1}, for which {0} is too old",
     "If the program or LD_LIBRARY_PATH brings that copy, remove it so that the system's is used. Otherwise update "
     "it."},
    {Verdict::refused, Weight::fault, "refused", "{which}cannot be loaded: {0}", "{reinstall}"},
    {Verdict::refused_by_android, Weight::fault, "refused", "{which}is present but was refused: {0}",
     "Add <uses-native-library android:name=\"{1}\" android:required=\"false\"/> to the manifest."},
    {Verdict::registration_missing, Weight::fault, "stale-path", "does not exist, or is a broken link", kRewrite},
    {Verdict::registration_is_folder, Weight::fault, "folder", "is a folder", kRewrite},
    {Verdict::registration_is_special, Weight::fault, "special-file", "is a FIFO, socket or device", kRewrite},
    {Verdict::registration_unreadable, Weight::fault, "unreadable", "cannot be read by this user",
     "Run: sudo chmod a+r {name}"},
    {Verdict::registration_too_large, Weight::fault, "too-large", "is larger than 64 KiB", kRewrite},
    {Verdict::registration_is_binary, Weight::fault, "binary-file", "is not a text file", kRewrite},
    {Verdict::registration_is_empty, Weight::fault, "empty", "names no library", kRewrite},
    {Verdict::saved_as_utf16, Weight::none, "misread", "is saved as UTF-16, so a system loader may skip it",
     "{register}"},
    {Verdict::saved_with_mark, Weight::none, "misread", "starts with a byte-order mark, so a system loader may skip it",
     "{register}"},
    {Verdict::saved_with_carriage_return, Weight::none, "misread",
     "has Windows line ends, so a system loader may skip it", "{register}"},
    {Verdict::saved_with_more, Weight::none, "misread",
     "holds more than the name of a library, so a system loader may skip it", "{register}"},
    {Verdict::list_is_empty, Weight::fault, "empty", "names no driver", "Correct or unset CLSHIM_DRIVERS."},
    {Verdict::unregistered, Weight::fault, "unregistered", "is installed but not registered, so no program uses it",
     "{register}"},
    {Verdict::unseen, Weight::fault, "unseen", "works, but the system's loader does not list it",
     "Register it in a clean .icd file, or set CLSHIM_DRIVERS=registered."},
    {Verdict::duplicate, Weight::none, "duplicate", "names the same driver as {0}",
     "Remove one of the two: some loaders list the platform twice."},
    {Verdict::passed_over, Weight::no_devices, "passed-over", "is not read, because its name does not end in .icd",
     "{rename}"},
    {Verdict::skipped, Weight::fault, "skipped", "is not loaded, because CLSHIM_SKIP_DRIVERS has \"{0}\"",
     "To use it, take that out of the variable or the application's option."},
    {Verdict::hides, Weight::no_devices, "hides", "hides {0}", "To use those too, unset it."},
    {Verdict::driver_lacks_function, Weight::fault, "not-opencl", "is not an OpenCL driver: it lacks {0}",
     kNameADriver},
    {Verdict::whole_library, Weight::fault, "whole-library", "{which}is a whole OpenCL library and not a driver",
     "Remove the entry. To use this library in place of the system's, set CLSHIM_LIBRARY={file}"},
    {Verdict::driver_half_icd2, Weight::fault, "not-opencl",
     "is not an OpenCL driver: its ICD 2 interface is incomplete", kNameADriver},
    {Verdict::driver_without_platform, Weight::no_platform, "no-platform", "loads but offers no platform",
     "Check that its hardware is present and its kernel driver is loaded, or remove the driver."},
    {Verdict::unreadable_version, Weight::none, "unreadable-version",
     "reports the unreadable version \"{0}\", so it is assumed to have every function that it appears to have",
     "If that is wrong, set CLSHIM_ASSUME_VERSION to its version, such as 1.1."},
    {Verdict::not_a_layer, Weight::none, "not-opencl", "is not an OpenCL layer of a known version",
     "Name a layer's library, or remove the entry."},
    {Verdict::layer_failed, Weight::none, "error", "fails to start, with code {0}", "Update or remove the layer."},
    {Verdict::no_devices, Weight::no_devices, "no-devices", "has no devices", "{devices}"},
    {Verdict::trial_error, Weight::fault, "error", "fails with {error} at the step {step} on {0}", kHarmless},
    {Verdict::build_error, Weight::fault, "error", "fails with {error} at the step {step} on {0}: {2}",
     "Supply what its compiler misses, or reinstall the driver. It does no harm to others."},
    {Verdict::wrong_result, Weight::fault, "error", "computes a wrong result at the step {step} on {0}", kHarmless},
    {Verdict::crash, Weight::fatal, "crash", "crashed ({0}) at the step {step}{printed}", "{leave_out}"},
    {Verdict::exit, Weight::fatal, "exit", "ended the process ({0}) at the step {step}{printed}", "{leave_out}"},
    {Verdict::hang, Weight::fatal, "hang", "did not answer within {0} ms at the step {step}{printed}",
     "{leave_out} If it is only slow, raise CLSHIM_GUARD_TIMEOUT_MS."},
    {Verdict::clash, Weight::fatal, "clash", "works alone, but together with {partners} it {ending}",
     "Remove one of these drivers. CLSHIM_GUARD=1 makes programs that use clshim leave this one out."},
    {Verdict::crash_at_exit, Weight::none, "bad-exit", "works, but crashes ({0}) at exit", "{skip}"},
    {Verdict::hang_at_exit, Weight::none, "bad-exit", "works, but hangs at exit", "{skip}"},
    {Verdict::given_up, Weight::fatal, "given-up", "was still being tried when the application gave up waiting",
     "None is needed: the next start tries it again."},
    {Verdict::left_out, Weight::fatal, "left-out", kLeftOut, kGetItBack},
    {Verdict::left_out_elsewhere, Weight::none, "left-out", kLeftOut, kGetItBack},
    {Verdict::helper_not_started, Weight::none, "no-helper", "cannot be started ({0}), so drivers load unguarded",
     kInstallHelper},
    {Verdict::not_a_helper, Weight::none, "no-helper",
     "is not a helper for this version of clshim ({0}), so drivers load unguarded", kInstallHelper},
    {Verdict::forked, Weight::none, "forked", "copied drivers that had started, and most stop working then",
     "Make the first OpenCL call after the fork, or start workers with exec."},
    {Verdict::unknown_option, Weight::none, "malformed", "does not exist", ""},
    {Verdict::late_option, Weight::none, "ignored", "is set too late: loading has begun", ""},
    {Verdict::not_a_switch, Weight::none, "malformed", "is \"{0}\"; expected 1 or 0", kCorrect},
    {Verdict::not_a_version, Weight::none, "malformed", "is \"{0}\"; expected an OpenCL version such as 1.1", kCorrect},
    {Verdict::not_a_timeout, Weight::none, "malformed", "is \"{0}\"; expected milliseconds, from 1 to 3600000",
     kCorrect},
    {Verdict::not_a_log_level, Weight::none, "malformed", "is \"{0}\"; expected off, warn, info, debug or calls",
     kCorrect},
    {Verdict::not_a_driver_list, Weight::none, "malformed",
     "is \"{0}\"; expected libraries, .icd files, folders or the word registered", kCorrect},
    {Verdict::not_an_injection, Weight::none, "malformed",
     "is \"{0}\"; expected function:N:error, such as clCreateBuffer:2:CL_OUT_OF_RESOURCES", kCorrect},
    {Verdict::not_a_function, Weight::none, "malformed", "is \"{0}\"; expected an OpenCL function in place of \"{1}\"",
     kCorrect},
    {Verdict::not_a_call_number, Weight::none, "malformed",
     "is \"{0}\"; expected a call number from 1 in place of \"{1}\"", kCorrect},
    {Verdict::not_an_error, Weight::none, "malformed", "is \"{0}\"; expected the name of an error in place of \"{1}\"",
     kCorrect},
    {Verdict::not_a_selector, Weight::none, "malformed",
     "is \"{0}\"; expected a term such as gpu, -intel or nvidia&driver<470 in place of \"{1}\"{among}", kCorrect},
    {Verdict::selects_nothing, Weight::fault, "no-match", "is \"{0}\", which leaves no device{among}",
     "Name one of those by its ID, or unset the variable or the application's option."},
    {Verdict::ignored_when_privileged, Weight::none, "ignored", "names code to load, and this process is privileged",
     kCorrect},
    {Verdict::ignored_beside_drivers, Weight::none, "ignored", "is set together with CLSHIM_DRIVERS, which wins",
     kCorrect},
    {Verdict::ignored_beside_library, Weight::none, "ignored", "cannot keep a chosen library from loading its drivers",
     kCorrect},
    {Verdict::fully_static, Weight::fault, "fully-static", "is linked fully statically, so it cannot load drivers",
     "Link it without -static. To keep other libraries static, use -Wl,-Bstatic for those."},
};

constexpr bool has_every_verdict_in_order() {
  int expected = 0;
  for (const Wording& row : kWordings) {
    if (static_cast<int>(row.verdict) != expected++) return false;
  }
  return expected == static_cast<int>(Verdict::count);
}
static_assert(has_every_verdict_in_order());

// One column with offsets in place of the pointers, each of which would cost 32 bytes with its relocation.
template <const char* Wording::*Member, std::size_t Room>
class PackedColumn {
 public:
  constexpr PackedColumn() {
    for (const Wording& row : kWordings) {
      starts_[static_cast<int>(row.verdict)] = static_cast<std::uint16_t>(size_);
      const char* text = row.*Member;
      do texts_[size_++] = *text;
      while (*text++ != '\0');
    }
  }

  constexpr std::size_t size() const { return size_; }
  const char* operator[](Verdict verdict) const { return texts_ + starts_[static_cast<int>(verdict)]; }

 private:
  std::uint16_t starts_[std::size(kWordings)] = {};
  char texts_[Room] = {};
  std::size_t size_ = 0;
};

template <const char* Wording::*Member>
using Column = PackedColumn<Member, PackedColumn<Member, UINT16_MAX>().size()>;

// The facts are those of `finding`; a damaged transcript may lack some.
std::string fact(const Finding& finding, std::size_t index);

// Replaces each name in braces by what `filling` gives for it.
using Filling = std::string (*)(std::string_view name, const Finding& finding);
std::string expand(std::string_view sentence, const Finding& finding, Filling filling);
std::string common_filling(std::string_view name, const Finding& finding);

}  // namespace clshim_core::report
