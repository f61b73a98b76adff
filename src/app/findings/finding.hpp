// What loading finds out, as enums and facts. words.hpp has the words for it.
#pragma once

#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace clshim_impl {

// What a step is taken on, or a finding is about.
struct Subject {
  enum class Kind { library, resolver, driver, driver_list, layer, setting, process, count };
  // What named a driver.
  enum class NamedBy { nothing, file, registry, filenames, vendors, vendor_path, drivers_setting, other_folder, count };
  // Why the system's loader misses a driver, or a part of it, that clshim can use. See drivers/repair.hpp.
  enum class Repair { none, unregistered, moved, only_in_variable, misread, other_folder, dependency, compiler, count };

  Subject() = default;
  Subject(Kind its_kind, std::string_view its_name, std::string_view named_library = {},
          std::string_view library_file = {});

  bool is_repaired() const { return repair != Repair::none; }

  Kind kind = Kind::driver;
  NamedBy named_by = NamedBy::nothing;
  Repair repair = Repair::none;
  std::string name;     // what the user knows it by: a library's name, an .icd file, a registry key or a variable
  std::string library;  // what it says to open
  std::string file;     // where that led, once known
  std::string gone;     // what its registration names, if the library has moved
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
  idle,  // no call is under way, so only the driver's own threads run
  exit,
  images,
  count
};

enum class Verdict {
#define CLSHIM_VERDICT(name, weight, word, sentence, remedy) name,
#include "app/findings/verdicts.def"
#undef CLSHIM_VERDICT
  count
};

// Such as the dynamic linker's message. The verdict's sentence refers to it by its name.
using Facts = std::initializer_list<std::pair<std::string_view, std::string_view>>;

struct Finding {
  Finding(const Subject& about, Verdict its_verdict, Step failed_step = Step::none, Facts its_facts = {});

  void add_fact(std::string_view name, std::string_view value);
  // Empty if it has none of that name.
  std::string fact(std::string_view name) const;

  Subject subject;
  Verdict verdict;
  Step step;
  std::vector<std::pair<std::string, std::string>> facts;
  // If this is set, the user is told of the finding even with the log off, and this sentence follows.
  std::optional<std::string> notice;
};

}  // namespace clshim_impl
