// What a program and its helpers say to each other.
#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "app/drivers/candidates.hpp"
#include "app/filter.hpp"

namespace clshim_impl::guard {

// ---- Records ----
// Lines of tab-separated, escaped fields.

using Fields = std::vector<std::string>;

// The first field that either side sends.
std::string dialect();

std::string line(std::initializer_list<std::string_view> fields);

// Whole lines only, each padded so that any record's fields can be indexed.
std::vector<Fields> records(std::string_view text);

template <class Number>
std::string digits(Number number) {
  return decimal(static_cast<std::uint64_t>(number));
}

template <class Number>
Number number(const std::string& field) {
  return static_cast<Number>(parse_number(field).value_or(0));
}

// A number out of range becomes the first value.
template <class Enum>
Enum enumerator(const std::string& field) {
  const auto value = number<std::uint64_t>(field);
  return static_cast<Enum>(value < static_cast<std::uint64_t>(Enum::count) ? value : 0);
}

// ---- Stamps ----
// Telling later whether files have changed, even if the application's bundle is then mounted somewhere else.

// The folder that moves with a program: its own, without a last /bin or /usr/bin. Empty for the system's programs.
std::string bundle_of(const std::string& program);

// A "file" record for each, whether it exists or not.
std::string stamp_files(const std::vector<std::string>& files);

// Whether every file that has a record in `text` is as it was. Those in a bundle that has moved are new files to the
// system, so there only their sizes and times count.
bool are_stamps_current(std::string_view text, const std::string& old_bundle, const std::string& bundle);

// `text` with its paths following the bundle.
std::string rebase(std::string_view text, const std::string& old_bundle, const std::string& bundle);

// ---- Jobs and transcripts ----
// What the guard and its helpers say to each other.

struct Job {
  Candidates candidates;
  VersionSettings versions = {};
  Step last_step = Step::run;  // or list_devices or create_context. A repaired driver always runs the kernel.
  bool lingers = false;        // for drivers whose own threads crash
  std::chrono::milliseconds deadline = {};
  bool checks_side_effects = false;  // what the drivers do to signal handlers, and at exit
  std::string instructions = {};     // those of a RetrialOrder
  std::size_t room_for_trials = 0;   // if set, it loads nothing and only checks that so many trials would fit
};

// A device's record has these, then its type, its memory and its version.
inline constexpr std::string DeviceReport::*kDeviceTexts[] = {
    &DeviceReport::name,           &DeviceReport::vendor,     &DeviceReport::version,
    &DeviceReport::driver_version, &DeviceReport::extensions, &DeviceReport::uuid,
    &DeviceReport::pci_address,    &DeviceReport::product,    &DeviceReport::failure};
inline constexpr bool DeviceReport::*kDeviceFlags[] = {&DeviceReport::has_images, &DeviceReport::is_available,
                                                       &DeviceReport::shares_host_memory};

std::string encode_job(const Job& job);

// Nothing for a job from another version of clshim.
std::optional<Job> decode_job(std::string_view text);

// In a worker: greets the parent, then tells it of each step before it is taken. A driver's exception ends the worker.
class TranscriptWriter final : public Observer {
 public:
  TranscriptWriter();
  void take_step(Step step, const Subject& subject, Work work) override;
  void on_finding(const Finding& finding) override;

  // Sends the report, and stamps of the files that were loaded.
  void finish(const Report& report);

 private:
  void note_loaded_files();

  std::int64_t started_ns_;
  std::vector<std::string> files_;
};

struct Transcript {
  // Whether everything that is installed was tried to the end, and worked.
  bool is_success() const;

  // Whether a library or a driver found nothing, which may change without a change to any file.
  bool has_idle_part() const;

  bool greeted = false;
  bool complete = false;
  Step step = Step::start;
  std::string subject;
  std::optional<std::string> exception;  // its message
  Report report;
};

// Accepts any bytes, and a transcript that stops anywhere.
Transcript read_transcript(std::string_view text);

// ---- In a helper ----

// Does the job in a worker. The caller finishes the transcript with the result.
Report run_trial(const Job& job, TranscriptWriter& transcript);

// Its first half: loads the candidates and describes their devices. It leaves its findings in `journal`.
Report load_for_trial(const Job& job, TranscriptWriter& transcript, Journal& journal);

using TrialRunner = decltype(&run_trial);

// Does the job that this process was started for as a helper, and ends the process. A job with instructions goes to
// `run_instructed`.
[[noreturn]] void work_as_helper(const std::string& request, TrialRunner run_instructed, bool runs_destructors);

}  // namespace clshim_impl::guard
