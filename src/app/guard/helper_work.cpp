#include "app/guard/helper_work.hpp"

#include <cstdlib>

#include "app/guard/shortage.hpp"
#include "app/guard/trial_run.hpp"
#include "app/os/processes.hpp"
#include "kit/os/files.hpp"
#include "kit/strings.hpp"

namespace clshim_impl::guard {
namespace {

void note_taken_signals(const std::vector<os::SignalHandler>& before, std::vector<Finding>& findings) {
  const std::vector<os::SignalHandler> after = os::signal_handlers();
  std::vector<std::string> taken;
  for (std::size_t i = 0; i < after.size(); ++i) {
    if (after[i].address != before[i].address) taken.emplace_back(after[i].signal);
  }
  for (Finding& finding : findings) {
    if (finding.verdict != Verdict::provides || taken.empty()) continue;
    finding.verdict = Verdict::provides_and_takes_signals;
    finding.add_fact("signals", join(taken, ", "));
  }
}

void do_job(const Job& job, TrialRunner run_instructed) {
  os::become_worker(job.deadline);
  os::unset_variable(os::kJobVariable);  // not for programs that a driver starts
  // An application's own destructors must not run in a helper: they may save its settings. Those that drivers
  // register come later, and so run first.
  if (!starts_with(os::file_name(os::executable_path()), "clshim-")) std::atexit(&os::finish_worker);
  const std::vector<os::SignalHandler> handlers = os::signal_handlers();
  TranscriptWriter transcript;
  if (job.room_for_trials > 0) {
    if (can_start_threads_for(job.room_for_trials)) transcript.finish({});
    return;
  }
  Report report = (job.instructions.empty() ? &run_trial : run_instructed)(job, transcript);
  if (job.checks_side_effects) note_taken_signals(handlers, report.findings);
  transcript.finish(report);
  if (job.checks_side_effects) transcript.take_step(Step::exit, {}, [] { std::exit(EXIT_SUCCESS); });
}

}  // namespace

void work_as_helper(const std::string& request, TrialRunner run_instructed) {
  try {
    if (const std::optional<Job> job = decode_job(request)) do_job(*job, run_instructed);
  } catch (...) {  // the parent sees a transcript without an end
  }
  os::finish_worker();
}

}  // namespace clshim_impl::guard
