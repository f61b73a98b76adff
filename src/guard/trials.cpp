#include "guard/trials.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "os/libraries.hpp"

namespace clshim_core::guard {
namespace {

constexpr const char* kHelperName = os::kFamily == os::Family::windows ? "clshim-helper.exe" : "clshim-helper";

std::string identities(const std::vector<Subject>& candidates) {
  std::string text;
  for (const Subject& candidate : candidates) {
    const std::string file = os::locate_library(candidate.library);
    text += file + '=' + os::file_info(file).identity + ' ' + os::file_info(candidate.name).identity + '\n';
  }
  return text;
}

// Two lines, as LLVM names the cause in one and aborts with another.
std::string last_words(const std::string& output) {
  std::vector<std::string> lines = split_list(output, '\n');
  if (lines.size() > 2) lines.erase(lines.begin(), lines.end() - 2);
  return join(lines, " / ");
}

}  // namespace

Job Trials::job_for(Candidates set) const {
  // The helper must try the files that this process would open, and its own search path may differ.
  for (std::vector<Subject>* list : {&set.libraries, &set.drivers}) {
    for (Subject& candidate : *list) {
      if (std::string file = os::locate_library(candidate.library); !file.empty()) candidate.library = std::move(file);
    }
  }
  return {set, settings_.versions};
}

std::string Trials::find_helper() const {
  if (!settings_.guard_helper.empty()) return settings_.guard_helper;
  if (settings_.is_own_helper) return os::executable_path();
  const std::string application = os::parent_folder(os::executable_path());
  const std::string image = os::parent_folder(os::image_path(kHelperName));  // differs in a plugin and the drop-in
  // A relative folder would run whatever lies in the current one.
  for (const std::string& folder : {application, image, os::parent_folder(application) + "/libexec"}) {
    std::string path = folder + '/' + kHelperName;
    if (os::is_absolute(folder) && os::file_info(path).kind == os::FileKind::regular) return path;
  }
  return std::string(CLSHIM_HELPER_FOLDER "/") + kHelperName;
}

Outcome Trials::judge(const Job& job, const os::Child& child) const {
  Transcript transcript = read_transcript(child.channel);
  if (transcript.complete) return {std::move(transcript.report), std::nullopt, std::nullopt};

  // A helper that was too slow even to greet counts as a hang, which errs on the safe side.
  if (!transcript.greeted && child.end != os::Child::End::timed_out) {
    const Verdict verdict =
        child.end == os::Child::End::not_started ? Verdict::helper_not_started : Verdict::not_a_helper;
    return {{}, std::nullopt, Finding({Subject::Kind::process, find_helper()}, verdict, Step::start, {child.cause})};
  }

  const std::vector<Subject>& tried =
      job.candidates.libraries.empty() ? job.candidates.drivers : job.candidates.libraries;
  const auto named =
      std::find_if(tried.begin(), tried.end(), [&](const Subject& one) { return one.name == transcript.subject; });
  Subject culprit = named != tried.end() ? *named : tried.front();
  culprit.file = culprit.library;
  const bool has_hung = child.end == os::Child::End::timed_out;
  const Verdict verdict = has_hung                               ? Verdict::hang
                          : child.end == os::Child::End::crashed ? Verdict::crash
                                                                 : Verdict::exit;
  const std::string cause = has_hung ? std::to_string(settings_.guard_timeout.count()) : child.cause;
  return {{}, Finding(culprit, verdict, transcript.step, {cause, last_words(child.output)}), std::nullopt};
}

std::vector<Outcome> Trials::run(const std::vector<Candidates>& sets, const std::vector<Subject>& drivers) const {
  struct Pending {
    std::size_t index;
    Job job;
    Circumstances circumstances;
  };
  std::vector<Outcome> outcomes(sets.size());
  std::vector<Pending> pending;
  std::vector<std::string> requests;
  const std::string boot = os::boot_id();
  for (std::size_t i = 0; i < sets.size(); ++i) {
    const Job job = job_for(sets[i]);
    const Circumstances circumstances{
        boot, identities(job.candidates.libraries) + identities(job.candidates.drivers) + identities(drivers),
        settings_.guard_timeout, os::seconds_now()};
    std::string request = encode_job(job);
    if (const auto known = use_cache_ ? cache_.find(request, &circumstances) : std::nullopt) {
      outcomes[i] = judge(job, *known);
    } else {
      pending.push_back({i, job, circumstances});
      requests.push_back(std::move(request));
    }
  }
  if (pending.empty()) return outcomes;

  const std::string helper = find_helper();
  observer_.on_step(Step::start, {Subject::Kind::process, helper});
  const std::vector<os::Child> children = os::run_helpers(helper, requests, settings_.guard_timeout);
  for (std::size_t i = 0; i < pending.size(); ++i) {
    outcomes[pending[i].index] = judge(pending[i].job, children[i]);
    if (read_transcript(children[i].channel).greeted) cache_.store(requests[i], pending[i].circumstances, children[i]);
  }
  return outcomes;
}

std::optional<Outcome> Trials::recall(const Candidates& set) const {
  const Job job = job_for(set);
  const auto known = cache_.find(encode_job(job), nullptr);
  return known ? std::optional(judge(job, *known)) : std::nullopt;
}

}  // namespace clshim_core::guard
