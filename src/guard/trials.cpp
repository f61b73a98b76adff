#include "guard/trials.hpp"

#include <algorithm>

#include "base/log.hpp"
#include "base/text.hpp"
#include "os/libraries.hpp"

namespace clshim::guard {
namespace {

constexpr const char* kHelperName = os::kFamily == os::Family::windows ? "clshim-helper.exe" : "clshim-helper";

std::string identities(const std::vector<Candidate>& candidates) {
  std::string text;
  for (const Candidate& candidate : candidates) {
    const std::string file = os::locate_library(candidate.library);
    text += file + '=' + os::file_info(file).identity + ' ' + os::file_info(candidate.subject).identity + '\n';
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
  for (std::vector<Candidate>* list : {&set.libraries, &set.drivers}) {
    for (Candidate& candidate : *list) {
      if (std::string file = os::locate_library(candidate.library); !file.empty()) candidate.library = std::move(file);
    }
  }
  return {set, settings_.max_version};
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
    const std::string detail =
        child.end == os::Child::End::not_started
            ? "cannot be started (" + child.cause + "), so drivers load unguarded"
            : "is not a helper for this version of clshim (" + child.cause + "), so drivers load unguarded";
    return {{},
            std::nullopt,
            Finding{"process", find_helper(), "", "no-helper", "start", detail,
                    "Install clshim-helper beside the application, or set CLSHIM_GUARD_HELPER."}};
  }

  const bool is_library = !job.candidates.libraries.empty();
  const std::vector<Candidate>& tried = is_library ? job.candidates.libraries : job.candidates.drivers;
  const auto named =
      std::find_if(tried.begin(), tried.end(), [&](const Candidate& c) { return c.subject == transcript.subject; });
  const Candidate& culprit = named != tried.end() ? *named : tried.front();
  Finding fault{is_library ? "library" : "driver", culprit.subject, culprit.library, "", transcript.step};
  fault.remedy = "Update or remove it. CLSHIM_GUARD=1 makes programs that use clshim leave it out.";
  if (child.end == os::Child::End::timed_out) {
    fault.verdict = "hang";
    fault.detail = "did not answer within " + std::to_string(settings_.guard_timeout.count()) + " ms";
    fault.remedy += " If it is only slow, raise CLSHIM_GUARD_TIMEOUT_MS.";
  } else {
    const bool crashed = child.end == os::Child::End::crashed;
    fault.verdict = crashed ? "crash" : "exit";
    fault.detail = (crashed ? "crashed (" : "ended the process (") + child.cause + ')';
  }
  fault.detail += " at the step \"" + transcript.step + '"';
  if (const std::string words = last_words(child.output); !words.empty()) fault.detail += ", after printing: " + words;
  return {{}, fault, std::nullopt};
}

std::vector<Outcome> Trials::run(const std::vector<Candidates>& sets, const std::vector<Candidate>& drivers) const {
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
        settings_.guard_timeout, seconds_now()};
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
  log(CLSHIM_LOG_DEBUG, "guard: starting " + helper + " for " + std::to_string(pending.size()) + " trial(s)");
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

}  // namespace clshim::guard
