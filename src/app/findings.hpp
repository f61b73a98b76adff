// What loading finds out, and how it tells others.
#pragma once

#include <clshim/core.h>

#include <initializer_list>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "kit/base.hpp"

namespace clshim_impl {

// ---- Findings ----
// What loading finds out, as enums and facts. words.hpp has the words for it.

// What a step is taken on, or a finding is about.
struct Subject {
  enum class Kind { library, resolver, driver, driver_list, layer, setting, process, count };
  // What named a driver.
  enum class NamedBy { nothing, file, registry, filenames, vendors, vendor_path, drivers_setting, other_folder, count };
  // Why the system's loader misses a driver, or a part of it, that clshim can use. See drivers/repair.hpp.
  enum class Repair { none, unregistered, moved, only_in_variable, misread, other_folder, dependency, compiler, count };

  Subject() = default;
  Subject(Kind kind_of_subject, std::string_view known_as, std::string_view named_library = {},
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
#include "app/verdicts.def"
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

// ---- Words ----
// Findings in words.

// How well a finding explains why there is no device.
enum class Weight { none, no_platform, no_devices, fault, fatal };

Weight weight_of(Verdict verdict);

// As it is named in verdicts.def.
const char* name_of(Verdict verdict);
std::optional<Verdict> verdict_named(std::string_view wanted);

// The words of the public API.
const char* word_of(Verdict verdict);
const char* word_of(Step step);
const char* word_of(Subject::Kind kind);

// Such as "CL_INVALID_VALUE (-30)".
std::string error_text(cl_int code);

std::string name_of(const Subject& subject);

// Its sentence, without the subject.
std::string detail_of(const Finding& finding);

// Its sentence with the subject, such as "driver /etc/OpenCL/vendors/a.icd has no devices".
std::string clause_of(const Finding& finding);

// Fills in a text that is written like those of verdicts.def. `phrase_for` gives what each name in braces stands for.
using PhraseFor = std::string (*)(std::string_view name, const Finding& finding);
std::string fill_in(std::string_view text, const Finding& finding, PhraseFor phrase_for);

// ---- Observers ----
// How loading tells others what it is doing and what it has found.

// By itself it takes each step and ignores each finding.
class Observer {
 public:
  // Runs `work`, which enters a library or a driver. The process may not survive that, so an observer that wants to
  // leave a trace does so first.
  virtual void take_step(Step /*step*/, const Subject& /*subject*/, Work work) { work(); }
  virtual void on_finding(const Finding& /*finding*/) {}

  // For a step that the caller goes on to take by itself.
  void announce(Step step, const Subject& subject);
  void found(const Subject& subject, Verdict verdict, Step step = Step::none, Facts facts = {});

  // Takes the step. An exception from the driver ends there, and becomes the result, which is otherwise null.
  std::unique_ptr<Finding> try_step(Step step, const Subject& subject, Work work);

  // The same, but the exception is reported as a finding. False if there was one.
  bool survives_step(Step step, const Subject& subject, Work work);
};

// Passes everything on to two observers. Either may be null.
class ObserverPair : public Observer {
 public:
  explicit ObserverPair(Observer* first = nullptr, Observer* second = nullptr) : first_(first), second_(second) {}

  void take_step(Step step, const Subject& subject, Work work) override;
  void on_finding(const Finding& finding) override;

 private:
  Observer* first_;
  Observer* second_;
};

// Also keeps the findings.
class Journal final : public ObserverPair {
 public:
  using ObserverPair::ObserverPair;
  void on_finding(const Finding& finding) override;

  std::vector<Finding> findings;
};

// Logs each step and each finding.
Observer& finding_log();

}  // namespace clshim_impl
