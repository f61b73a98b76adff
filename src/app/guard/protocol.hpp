// What the guard and its helpers say to each other.
#pragma once

#include <chrono>
#include <optional>
#include <string_view>

#include "app/drivers/candidates.hpp"
#include "app/filter/report.hpp"
#include "app/findings/observer.hpp"

namespace clshim_impl::guard {

struct Job {
  Candidates candidates;
  VersionSettings versions = {};
  Step last_step = Step::run;  // or list_devices or create_context. A repaired driver always runs the kernel.
  bool lingers = false;        // for drivers whose own threads crash
  std::chrono::milliseconds deadline = {};
  bool checks_side_effects = false;  // what the drivers do to signal handlers, and at exit
  std::string instructions = {};     // those of an Errand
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

}  // namespace clshim_impl::guard
