#include "app/diagnosis/retrial_work.hpp"

#include "app/diagnosis/driver_cache.hpp"
#include "app/diagnosis/image_trial.hpp"
#include "app/diagnosis/refusals.hpp"
#include "app/drivers/installed.hpp"
#include "app/drivers/routes.hpp"
#include "app/findings/words.hpp"
#include "app/guard/records.hpp"
#include "app/os/libraries.hpp"
#include "app/os/processes.hpp"

namespace clshim_impl::diagnosis {
namespace {

// It returns in the process that is to run the trial. The watching one ends here.
void start_watching() {
  RefusalLog log;
  std::optional<DriverCache> cache;
  const os::Watch watch = os::watch_file_calls([&](const os::FileCall& call) {
    log.add(call);
    if (auto used = call.error == 0 ? cache_holding(call.path) : std::nullopt) cache = used;
  });
  if (watch == os::Watch::this_is_watched) return;
  if (watch != os::Watch::has_ended) {
    const char* why = watch == os::Watch::not_allowed ? "this system does not allow ptrace" : "that needs Linux 5.3";
    return os::send_to_parent(guard::line({record::kUnwatched, why}));
  }
  for (const Refusal& refusal : log.refusals()) {
    os::send_to_parent(
        guard::line({record::kRefusal, refusal.path, guard::digits(refusal.kind), guard::digits(refusal.error)}));
  }
  if (cache) os::send_to_parent(guard::line({record::kCache, cache->folder, cache->variable}));
  os::finish_worker();
}

void send_error(const Subject& subject, cl_int error) {
  if (error != CL_SUCCESS) os::send_to_parent(guard::line({record::kError, subject.name, error_text(error)}));
}

cl_int error_of_platform_listing(const Subject& driver) {
  void* const opened = os::loaded_library(driver.file.c_str());
  void* const lookup = opened != nullptr ? os::library_symbol(opened, "clGetExtensionFunctionAddress") : nullptr;
  void* const list = lookup != nullptr ? reinterpret_cast<core::Lookup>(lookup)("clIcdGetPlatformIDsKHR") : nullptr;
  cl_uint count = 0;
  return list != nullptr ? reinterpret_cast<Pointer<Fn::clGetPlatformIDs>>(list)(0, nullptr, &count) : CL_SUCCESS;
}

// Loading has no use for the errors with which drivers list nothing, so they are asked for again.
void send_errors(const Report& report) {
  for (const Finding& finding : report.findings) {
    if (finding.verdict == Verdict::driver_without_platform)
      send_error(finding.subject, error_of_platform_listing(finding.subject));
  }
  for (const auto& platform : core::loaded().platforms) {
    const auto list = platform->without_devices.native.clGetDeviceIDs;
    cl_uint count = 0;
    if (list != nullptr && platform->devices != nullptr && platform->devices.load()->all.is_empty())
      send_error(drivers::subject_of(*platform), list(platform->found.id, CL_DEVICE_TYPE_ALL, 0, nullptr, &count));
  }
}

void change_variable(const std::string& change) {
  const std::size_t equals = change.find('=');
  const std::string name = change.substr(0, equals);
  if (equals == std::string::npos) return os::unset_variable(name.c_str());
  os::set_variable(name.c_str(), change.substr(equals + 1));
}

}  // namespace

Report run_retrial(const guard::Job& job, guard::TranscriptWriter& transcript) {
  const std::vector<std::string> lines = split(job.instructions, '\n');
  if (lines[0] == instruction::kWatch) {
    start_watching();
    Report report = guard::run_trial(job, transcript);
    send_errors(report);
    return report;
  }
  for (std::size_t i = 1; i < lines.size(); ++i) change_variable(lines[i]);
  if (lines[0] == instruction::kRepeat) return guard::run_trial(job, transcript);
  Journal journal(&transcript);
  Report report = guard::load_for_trial(job, transcript, journal);
  if (lines[0] == instruction::kImages) try_images(report, transcript);
  return report;
}

}  // namespace clshim_impl::diagnosis
