// Running trials in helpers.
#include "app/guard/trials.hpp"

#include <algorithm>
#include <atomic>
#include <set>
#include <thread>

#include "app/guard/recovery.hpp"

namespace clshim_impl::guard {
namespace {

// ---- Finding a helper ----

std::atomic<bool> is_program_a_helper{false};

constexpr const char* kHelperName = os::kFamily == os::Family::windows ? "clshim-helper.exe" : "clshim-helper";

// The helper's folder in the installation that holds the shared library or the drop-in `image`, or empty.
std::string helper_folder_beside(const std::string& image) {
  const std::string folder = os::parent_folder(os::is_absolute(image) ? os::real_path(image) : "");
  for (const std::string_view below_prefix : {"/" CLSHIM_LIBDIR, "/" CLSHIM_LIBDIR "/clshim"}) {
    if (!ends_with(folder, below_prefix)) continue;
    return concat({std::string_view(folder).substr(0, folder.size() - below_prefix.size()), "/" CLSHIM_LIBEXECDIR});
  }
  return {};
}

}  // namespace

void use_program_as_helper() { is_program_a_helper = true; }

namespace {

// The programs to try as the helper, in their order. The last may not exist.
std::vector<std::string> find_helpers(const GuardSettings& settings) {
  std::vector<std::string> helpers;
  if (!os::variable(os::kInHelperVariable).empty()) return {};
  if (!settings.helper.empty()) return {settings.helper};
  if (is_program_a_helper) helpers.push_back(os::executable_path());
  const std::string application = os::parent_folder(os::executable_path());
  const std::string image = os::own_shared_object();
  // A relative folder would run whatever lies in the current one.
  for (const std::string& folder : {application, os::parent_folder(image), helper_folder_beside(image),
                                    os::parent_folder(application) + "/" CLSHIM_LIBEXECDIR}) {
    const std::string path = concat({folder, "/", kHelperName});
    const bool is_new = helpers.empty() || helpers.back() != path;
    if (is_new && os::is_absolute(folder) && os::is_file(path)) helpers.push_back(path);
  }
  const char* const installed = CLSHIM_HELPER_FOLDER;
  helpers.push_back(concat({*installed != '\0' ? installed : application.c_str(), "/", kHelperName}));
  return helpers;
}

// ---- Shortage ----

// True if the failed trial printed an out-of-memory message, or timed out under valgrind.
bool has_excuse(const os::Child& child, const Transcript& transcript) {
  const bool is_under_valgrind = contains(os::variable("LD_PRELOAD"), "vgpreload");
  if (is_under_valgrind && child.end == os::Child::End::timed_out) return true;

  std::string words = child.output + transcript.exception.value_or("");
  for (const Finding& finding : transcript.report.findings) words += finding.fact("build_log");
  words = lower_case(words);
  const auto complaints = {"bad_alloc", "out of memory", "cannot allocate", "temporarily unavailable"};
  return std::any_of(complaints.begin(), complaints.end(), [&](const char* one) { return contains(words, one); });
}

}  // namespace

bool can_start_threads_for(std::size_t trials) {
  // A driver for processors starts a thread for each of them, and any driver a few more.
  constexpr std::size_t kFew = 4;
  constexpr std::size_t kMargin = 64;
  const std::size_t threads = trials * (std::thread::hardware_concurrency() + kFew) + kMargin;
  for (std::size_t started = 0; started < threads; ++started) {
    if (!os::start_thread([] { std::this_thread::sleep_for(std::chrono::hours(1)); })) return false;
  }
  return true;
}

namespace {

// ---- Trials ----

using End = os::Child::End;

// A driver that has hung gets only a tenth of the deadline at its next tries, so that it does not hold up every start.
// Now and then it gets all of it, in case it is merely slow by then.
std::chrono::milliseconds deadline_after(unsigned hangs_in_a_row, std::chrono::milliseconds whole) {
  return hangs_in_a_row % 8 == 0 ? whole : std::max(whole / 10, std::chrono::milliseconds(1));
}

// In `changes`, NAME=value sets a variable and NAME unsets it. The first change to a name counts.
os::Task task_for(const Job& job, std::vector<std::string> changes) {
  changes.push_back(concat({os::kJobVariable, "=", encode_job(job)}));
  for (std::string& entry : os::environment()) changes.push_back(std::move(entry));
  // Of two variables with one name, getenv takes the first and the dynamic linker the last. So none may be twice.
  os::Task task{{}, job.deadline};
  std::set<std::string_view> names;
  for (const std::string_view entry : changes) {
    const std::string_view name = entry.substr(0, entry.find('=', 1));  // on Windows, a name may start with that sign
    const bool is_first = names.insert(name).second;
    if (is_first && name != entry) task.environment.emplace_back(entry);
  }
  return task;
}

Finding fault_of(Subject culprit, const os::Child& child, const Transcript& transcript, const GuardSettings& settings) {
  culprit.file = os::locate_library(culprit.library);
  if (transcript.exception) return {culprit, Verdict::exception, transcript.step, {{"message", *transcript.exception}}};
  const Verdict verdict = child.end == End::called_off  ? Verdict::given_up
                          : child.end == End::timed_out ? Verdict::hang
                          : child.end == End::crashed   ? Verdict::crash
                                                        : Verdict::exit;
  return {
      culprit,
      verdict,
      transcript.step,
      {{"ending", child.cause}, {"deadline", digits(settings.timeout.count())}, {"output", last_words(child.output)}}};
}

}  // namespace

// The last two lines, as LLVM names the cause in one and aborts with another. An error before those is kept too, since
// the first is usually the cause of the others.
std::string last_words(const std::string& output) {
  constexpr std::size_t kMostBytesOfLine = 300;
  const std::vector<std::string> lines = split_list(output, '\n');
  std::vector<std::string> kept;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    const std::string lower = lower_case(lines[i]);
    const bool is_first_error = kept.empty() && (contains(lower, "error") || contains(lower, "not found"));
    if (is_first_error || i + 2 >= lines.size()) kept.push_back(lines[i].substr(0, kMostBytesOfLine));
  }
  return join(kept, " / ");
}

struct Trials::Trial {
  const Candidates* set;
  Job job = {};
  std::vector<std::string> changes = {};  // to the helper's environment; see task_for
  CacheKey key = {};
  std::vector<std::string> files_to_open = {};
  CachedResult result = {};
};

Trials Trials::with(Plan plan) const {
  Trials planned = *this;
  planned.plan_ = plan;
  return planned;
}

void Trials::prepare(Trial& trial, const std::string& helper, const std::vector<Subject>& drivers) const {
  const bool is_library = !trial.set->libraries.empty();
  Job& job = trial.job;
  job.candidates = *trial.set;
  job.versions = settings_.versions;
  // Behind the library, a sole driver would only run the same kernel again.
  const bool is_repeat =
      is_library && drivers.size() == 1 && os::kFamily != os::Family::windows && !plan_.decides_repair;
  job.last_step = is_repeat ? std::min(plan_.last_step, Step::create_context) : plan_.last_step;
  job.lingers = plan_.lingers;
  for (std::vector<Subject>* subjects : {&job.candidates.libraries, &job.candidates.drivers}) {
    for (Subject& candidate : *subjects)
      candidate.library = os::name_for_helper(candidate.library, trial.files_to_open);
  }
  trial.key.files = trial.files_to_open;
  for (std::size_t i = 0; is_library && i < drivers.size(); ++i)
    os::name_for_helper(drivers[i].library, trial.key.files);
  trial.key.decides_repair = job.checks_side_effects = plan_.decides_repair;
  trial.key.text = line({helper}) + encode_job(job);
  if (purpose_ == Purpose::diagnosis && job.instructions.empty() &&
      (is_library ? drivers.empty() : job.candidates.drivers.size() == 1))
    job.checks_side_effects = true;
}

void Trials::look_up_or_run(std::vector<Trial>& trials, const std::string& helper) const {
  // A helper's own dynamic linker picks the files, from the folders that ours would search.
  std::vector<std::string> all_files;
  for (const Trial& trial : trials) {
    for (const std::string& file : trial.files_to_open) all_files.push_back(file);
  }
  const std::string search_path = os::search_path_for_helper(all_files);
  std::vector<std::string> variables = {"CLSHIM_RECOVER=0", "CLSHIM_DEVICES=", concat({os::kInHelperVariable, "=1"})};
  // A layer would hide which file each platform comes from.
  if (plan_.decides_repair) variables.insert(variables.end(), {"OPENCL_LAYERS=", "OPENCL_LAYER_PATH=/dev/null"});
  if (!search_path.empty()) variables.push_back("LD_LIBRARY_PATH=" + search_path);
  std::string all_keys;
  for (Trial& trial : trials) {
    trial.key.text += line({search_path});
    all_keys += trial.key.text;
  }

  TrialCache cache(settings_);
  cache.distrust_passes_until(
      std::max(plan_.distrusts_passes_until, marks_ != nullptr ? marks_->suspected_since() : 0));
  const bool uses_cache = purpose_ != Purpose::diagnosis;
  const auto without_result = [&] {
    std::vector<Trial*> open;
    for (Trial& trial : trials) {
      if (uses_cache && !trial.result.holds) trial.result = cache.find(trial.key, os::milliseconds_now());
      if (!trial.result.holds) open.push_back(&trial);
    }
    return open;
  };
  if (without_result().empty()) return;
  // Programs that start together wait for one of them to run the trials.
  constexpr int kDeadlinesToWait = 3;
  const os::LockedFile turn(uses_cache ? cache.lock_for(all_keys) : "", settings_.timeout * kDeadlinesToWait,
                            call_off_);
  const std::vector<Trial*> open = without_result();
  if (open.empty()) return;

  std::vector<os::Task> tasks;
  for (Trial* trial : open) {
    trial->job.deadline = deadline_after(trial->result.hangs_in_a_row, settings_.timeout);
    trial->changes.insert(trial->changes.end(), variables.begin(), variables.end());
    tasks.push_back(task_for(trial->job, trial->changes));
  }
  const std::vector<os::Child> children = run_helpers(helper, tasks, open[0]->job.instructions.empty());
  for (std::size_t i = 0; i < open.size(); ++i) {
    open[i]->result.child = children[i];
    if (!open[i]->job.instructions.empty()) continue;
    if (cache.store(open[i]->key, open[i]->result, os::milliseconds_now()) && purpose_ != Purpose::unasked &&
        !plan_.decides_repair) {
      cache.store_seen(encode_job({*open[i]->set, settings_.versions}), children[i].channel);
    }
  }
}

std::vector<os::Child> Trials::run_helpers(const std::string& helper, const std::vector<os::Task>& tasks,
                                           bool may_excuse) const {
  std::vector<os::Child> children(tasks.size());
  if (marks_ != nullptr) {
    // A sandbox may end the program for the mere attempt.
    if (!os::is_bare_name(helper) && os::file_info(helper).kind == os::FileKind::missing) return children;
    for (os::Child& child : children) child.end = End::lost;
    if (!marks_->begin_trials(plan_.decides_repair)) return children;
  }
  observer_.announce(Step::start, {Subject::Kind::process, helper});
  children = os::run_helpers(helper, tasks, call_off_, [&] {
    if (marks_ != nullptr) marks_->note_that_helpers_have_started();
  });
  if (may_excuse) excuse_failures(children, helper);
  if (marks_ != nullptr) marks_->end_trials();
  return children;
}

void Trials::excuse_failures(std::vector<os::Child>& children, const std::string& helper) const {
  std::vector<os::Child*> unexplained;
  for (os::Child& child : children) {
    const Transcript transcript = read_transcript(child.channel);
    if (!transcript.greeted || transcript.is_success() || child.end == End::called_off) continue;
    child.is_excused = child.is_excused || has_excuse(child, transcript);
    if (!child.is_excused) unexplained.push_back(&child);
  }
  if (unexplained.empty()) return;

  // A driver may abort without a word when it cannot start a thread, so another helper tries just that.
  Job job;
  job.room_for_trials = children.size();
  job.deadline = settings_.timeout;
  const os::Child check = os::run_helpers(helper, {task_for(job, {})}, call_off_, [] {})[0];
  const bool has_failed = check.end == End::not_started || check.end == End::exited || check.end == End::crashed;
  for (os::Child* child : unexplained) child->is_excused = has_failed && !read_transcript(check.channel).complete;
}

Outcome Trials::outcome_of(const Trial& trial, const std::string& helper) const {
  const os::Child& child = trial.result.child;
  Outcome outcome;
  outcome.was_excused = child.is_excused && purpose_ != Purpose::diagnosis;
  if (outcome.was_excused) return outcome;

  Transcript transcript = read_transcript(child.channel);
  const std::vector<Subject>& tried = trial.set->libraries.empty() ? trial.set->drivers : trial.set->libraries;
  const bool has_hung = child.end == End::timed_out;
  if (transcript.complete) {
    outcome = {true, std::move(transcript.report), {}, {}};
    if (transcript.step == Step::exit && (has_hung || child.end == End::crashed)) {
      const Verdict verdict = has_hung ? Verdict::hang_at_exit : Verdict::crash_at_exit;
      outcome.report.findings.push_back({tried.front(), verdict, Step::exit, {{"ending", child.cause}}});
    }
    return outcome;
  }

  // Whoever asks for the guard would rather miss a driver for one start than wait for ever. Recovery needs evidence.
  const bool is_unfinished = child.was_kept_waiting || child.end == End::called_off;
  if (child.end == End::lost || (is_unfinished && purpose_ == Purpose::unasked)) return outcome;
  if (!transcript.greeted && !has_hung && child.end != End::called_off) {
    const Verdict verdict = child.end == End::not_started ? Verdict::helper_not_started : Verdict::not_a_helper;
    outcome.helper_fault = Finding({Subject::Kind::process, helper}, verdict, Step::start, {{"ending", child.cause}});
    return outcome;
  }
  const auto named =
      std::find_if(tried.begin(), tried.end(), [&](const Subject& one) { return one.name == transcript.subject; });
  Finding fault = fault_of(named != tried.end() ? *named : tried.front(), child, transcript, settings_);
  fault.add_fact("entered", transcript.subject);  // behind a library, this may be the name of a platform
  return {true, {}, std::move(fault), {}};
}

std::vector<Outcome> Trials::run(const std::vector<Candidates>& sets, const std::vector<Subject>& drivers,
                                 RetrialOrder* orders) const {
  std::vector<Outcome> outcomes(sets.size());
  const std::vector<std::string> helpers = find_helpers(settings_);
  for (const std::string& helper : helpers) {
    std::vector<Trial> trials;
    for (std::size_t i = 0; i < sets.size(); ++i) {
      const bool needs_this_helper = &helper == helpers.data() || outcomes[i].helper_fault;
      if (!needs_this_helper) continue;
      trials.push_back({&sets[i]});
      if (orders != nullptr) {
        trials.back().job.instructions = orders[i].instructions;
        trials.back().changes = orders[i].changes;
      }
      prepare(trials.back(), helper, drivers);
    }
    if (trials.empty()) break;
    look_up_or_run(trials, helper);
    for (const Trial& trial : trials) {
      const auto i = static_cast<std::size_t>(trial.set - sets.data());
      outcomes[i] = outcome_of(trial, helper);
      if (orders != nullptr) orders[i].child = trial.result.child;
    }
  }
  return outcomes;
}

}  // namespace clshim_impl::guard
