// What loading finds out, as enums and facts. report/wordings.hpp has the words for it.
#pragma once

#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "base/lists.hpp"

namespace clshim_core {

// What a step is taken on, or a finding is about.
struct Subject {
  enum class Kind { library, resolver, driver, driver_list, layer, setting, process, count };
  // What named a driver.
  enum class NamedBy { nothing, file, registry, filenames, vendors, vendor_path, drivers_setting, other_folder, count };

  Subject() = default;
  Subject(Kind its_kind, std::string_view its_name, std::string_view named_library = {},
          std::string_view library_file = {});
  Subject(const Subject& other);
  Subject& operator=(const Subject& other);
  ~Subject();

  Kind kind = Kind::driver;
  NamedBy named_by = NamedBy::nothing;
  std::string name;     // what the user knows it by: a library's name, an .icd file, a registry key or a variable
  std::string library;  // what it says to open
  std::string file;     // where that led, once known
};

enum class Step {
  none,
  start,
  read,
  register_driver,
  load,
  resolve,
  list_platforms,
  list_devices,
  create_context,
  build,
  run,
  exit,
  count
};

// Several may share one public word. The comments name the facts that go with each.
enum class Verdict {
  ok,
  provides,                    // the platform's name
  provides_and_takes_signals,  // the same, and their names

  absent,
  no_loader,
  stub,
  shadowed,  // the file that comes first
  bypassed_for_driver,
  bypassed_for_fifo,
  bypassed_after_fork,
  lacks_function,  // its name
  library_without_platform,

  missing_file,
  not_on_search_path,
  wrong_architecture,  // that of the file
  folder,
  special_file,
  unreadable,
  missing_dependency,   // its name
  outdated_dependency,  // its file, and the version that it lacks
  refused,              // the dynamic linker's message
  refused_by_android,   // the same, and the library's file name

  registration_missing,
  registration_is_folder,
  registration_is_special,
  registration_unreadable,
  registration_too_large,
  registration_is_binary,
  registration_is_empty,
  saved_as_utf16,
  saved_with_mark,
  saved_with_carriage_return,
  saved_with_more,
  list_is_empty,
  unregistered,  // the .icd file to write
  unseen,
  duplicate,  // the first registration
  passed_over,
  skipped,  // the pattern
  hides,    // the registrations

  driver_lacks_function,  // its name
  whole_library,
  driver_half_icd2,
  driver_without_platform,
  unreadable_version,  // the text
  not_a_layer,
  layer_failed,  // its error code
  no_devices,    // the platform's name

  trial_error,    // the device's name, and the error code
  build_error,    // the same, and the compiler's log
  wrong_result,   // the device's name
  crash,          // the signal, and the last words printed
  exit,           // the exit status, and the same
  hang,           // the deadline in milliseconds, and the same
  clash,          // those of its ending, then each driver that it clashes with
  crash_at_exit,  // the signal
  hang_at_exit,
  given_up,
  left_out,            // the program that it ended, and the time until its next try
  left_out_elsewhere,  // the same, where this process loads nothing or is another program

  helper_not_started,  // the system's message
  not_a_helper,        // how it ended
  forked,

  unknown_option,
  late_option,
  not_a_switch,  // each of these: the value, and the part of it that is wrong
  not_a_version,
  not_a_timeout,
  not_a_log_level,
  not_a_driver_list,
  not_an_injection,
  not_a_function,
  not_a_call_number,
  not_an_error,
  not_a_selector,  // these two also have the devices
  selects_nothing,
  ignored_when_privileged,
  ignored_beside_drivers,
  ignored_beside_library,

  fully_static,
  count
};

using Facts = std::initializer_list<std::string_view>;

// The special members of this and of Subject are out of line, since each copy of them is large.
struct Finding {
  Finding(const Subject& about, Verdict its_verdict, Step failed_step = Step::none, Facts its_facts = {});
  Finding(const Finding& other);
  Finding& operator=(const Finding& other);
  ~Finding();

  Subject subject;
  Verdict verdict;
  Step step;
  std::vector<std::string> facts;
  Verdict ending = Verdict::ok;  // of a clash: crash, exit or hang
};

}  // namespace clshim_core
