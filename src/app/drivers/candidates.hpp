// What may be loaded: the system's library, and the drivers that are registered, chosen or repaired.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

#include "app/os/libraries.hpp"
#include "app/settings.hpp"

namespace clshim_impl::drivers {

// ---- Files of registrations ----

inline constexpr std::size_t kMaxIcdFileBytes = std::size_t{64} * 1024;

struct IcdFile {
  std::string library;  // empty if it names none
  Verdict verdict;      // why it names none, or what a system loader would trip over, or ok
};

// The library is the first line that is neither blank nor a comment, in whichever way an editor saved it.
IcdFile parse_icd_file(std::string_view bytes);

// Also for the .lay file of a layer.
IcdFile read_icd_file(const std::string& path);

// ---- Registrations ----
// Which drivers this machine, or the user, names. Nothing here loads code.

// The usual one, or what the packager has put in its place.
extern const char* const kSystemVendorFolder;

struct Registrations {
  std::vector<Subject> drivers;
  std::vector<std::string> passed_over;     // what else is in the folders
  std::vector<std::string> unusable_files;  // .icd files that name no library
  std::vector<std::string> untidy_files;    // those that name one in a way that a loader may misread
  bool has_special_file = false;
};

// As the reference loaders find them, and in their order. A registration that cannot be read is a finding instead.
Registrations registered_drivers(Observer& observer);

// The same as if no variable were set.
Registrations system_drivers(Observer& observer);

// Each item is a library, an .icd file, a folder of them, or the word "registered".
Registrations chosen_drivers(const std::vector<std::string>& items, Observer& observer);

// ---- Vendors ----
// The makers of GPUs and of their OpenCL drivers. Repair and the diagnosis share this table.

// Its lists are separated by spaces, and its words are in lower case.
struct Vendor {
  const char* name;

  // How to know its GPUs and its drivers.
  unsigned pci_id;             // 0 for one whose GPUs are known by their kernel drivers
  const char* kernel_drivers;  // those that its OpenCL driver can use on Linux
  const char* nodes;           // any of these shows that it has a GPU here; without any, a render node must
  const char* driver_names;    // patterns for its OpenCL driver's library, registration or platform
  const char* device_words;    // the vendor's name of its OpenCL devices starts with one of these

  // Where its driver is on Linux. In the first two, * stands for any text without a dot, and # for a version.
  const char* libraries;
  const char* folders;       // besides the dynamic linker's
  const char* compilers;     // which it opens by name when it first builds; * stands for the driver's version
  const char* registration;  // the usual name of its .icd file, without that suffix

  // For the diagnosis.
  const char* logging;  // the variables that make its driver say why it fails
  const char* install_kernel_driver;
  const char* packages;
  const char* container_options;
};

extern const Vendor kNvidia;
extern const Vendor kAmd;
extern const Vendor kIntel;
extern const Vendor kArm;
extern const Vendor kMesa;

// Those that write drivers for their own GPUs, and so not Mesa.
inline constexpr std::array<const Vendor*, 4> kGpuMakers = {&kNvidia, &kAmd, &kIntel, &kArm};

// Null for a driver that is not known.
const Vendor* vendor_of(const Subject& driver);

// `device_vendor` is a device's CL_DEVICE_VENDOR.
bool is_maker(const Vendor& vendor, std::string_view device_vendor);

inline bool has_pattern(std::string_view name) { return name.find_first_of("*#") != std::string_view::npos; }

// The files in the vendor's own folders that fit `name`: first those whose path has no version, then the newest.
std::vector<std::string> files_of(const Vendor& vendor, const std::string& name);

// ---- The system's loader ----
// What the system's loader would do, as far as the texts in its file show. Asking it would start every driver.

// It reads the file when it is first asked. A drop-in of clshim's does not count as the system's loader.
class SystemLoader {
 public:
  bool is_installed() { return !content().empty(); }

  // Whether it knows a variable or a folder of that name.
  bool knows(std::string_view name);

  bool is_ocl_icd();

  // That release gives an ICD 2 driver a pointer into an array, and then moves and sorts the array.
  bool is_ocl_icd_2_3_3();

 private:
  const std::string& content();

  std::optional<std::string> content_;
};

// ---- Repair ----
// Finds the drivers that are installed and that the system's loader misses. Nothing here loads code or writes a file:
// guard/repair_trials.hpp decides which of them are used.

// Sets the `repair` of each driver that needs one, and appends the drivers of the GPUs here that nothing registers.
// It drops those that a person has switched off, and those that another user could have put there.
// With `are_chosen`, CLSHIM_DRIVERS has named them, so what a loader would make of them does not matter.
void find_repairs(Registrations& found, bool are_chosen, SystemLoader& loader, Observer& observer);

inline bool is_unregistered(const Subject& driver) { return driver.repair == Subject::Repair::unregistered; }

// Whether a loader opens the driver all the same, though it may not work then.
inline bool only_lacks_a_part(const Subject& driver) {
  return driver.repair == Subject::Repair::dependency || driver.repair == Subject::Repair::compiler;
}

// Every file of that name on the dynamic linker's path, and then in the vendor's own folders. `vendor` may be null.
std::vector<std::string> installed_copies(const std::string& name, const Vendor* vendor);

// "libpocl" for /usr/lib/libpocl.so.2.10.
std::string stem_of(const std::string& library);

// What to say once the driver is in use. Nothing if reading or opening it gives a finding anyway.
std::optional<Finding> repair_finding(const Subject& driver);

// What to say if it is not used.
Finding refusal_of_repair(const Subject& driver, std::string_view reason, std::string_view advice);

// ---- Dependencies ----
// Supplies the libraries that a driver needs from the folder of its real file, where the dynamic linker misses them.
// The linker takes a library that is in the process already, if that has the wanted name as its soname.

// Whether the driver needs such a library in order to load, or only to build. It loads nothing.
Subject::Repair part_that_linker_misses(const Subject& driver);

// Opens the driver, and reports a failure. Only a driver that is repaired has anything supplied. Null on failure.
void* open_with_dependencies(const Subject& driver, Observer& observer);

// The folder of the driver's real file if `name` is in it, and otherwise empty.
std::string folder_with(const std::string& name, const std::string& driver_library);

// Why the subject's library did not open, from the system's message and a look at the file.
// `files_for` gives the files that a name could open.
Finding explain_failure(Subject subject, const std::string& error, decltype(&os::library_files) files_for,
                        os::Family family = os::kFamily);

}  // namespace clshim_impl::drivers

namespace clshim_impl {

// ---- Candidates ----
// What may be loaded: the system's library, and the drivers that are registered or chosen. Nothing here loads code.

// The functions come from the first library that has a platform, or else from all of the drivers.
struct Candidates {
  std::vector<Subject> libraries;
  std::vector<Subject> drivers;
  bool library_was_chosen = false;
  bool library_breaks_icd2 = false;  // if there are several platforms

  // For drivers that are opened directly.
  bool keeps_order = false;     // platforms are not sorted by their devices
  std::size_t repaired_at = 0;  // how many platforms come before those that a repair adds

  // Drivers that the library misses. None is loaded unless its trial moves it to `drivers`.
  std::vector<Subject> repairs = {};
};

namespace drivers {

std::vector<Subject> as_subjects(const core::List<core::Text>& libraries);

// Whether a tracer, or another library of this process, makes its calls through the system's library.
bool is_library_in_use(const Candidates& candidates);

Candidates find_candidates(const AllSettings& all, Observer& observer);

}  // namespace drivers
}  // namespace clshim_impl
