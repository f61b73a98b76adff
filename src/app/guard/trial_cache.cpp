#include "app/guard/trial_cache.hpp"

#include "app/guard/protocol.hpp"
#include "app/guard/records.hpp"
#include "app/guard/stamps.hpp"
#include "app/os/system.hpp"
#include "kit/cache/driver_variables.hpp"
#include "kit/os/files.hpp"
#include "kit/strings.hpp"

namespace clshim_impl::guard {
namespace {

constexpr std::uint64_t kMaxCacheBytes = std::uint64_t{8} << 20;

std::string temporary_folder() {
  const std::string chosen = os::variable(os::kFamily == os::Family::windows ? "TEMP" : "TMPDIR");
  return chosen.empty() ? "/tmp" : chosen;
}

bool may_be_passing_trouble(const os::Child& child, const Transcript& transcript, const std::string& cache) {
  using End = os::Child::End;
  if (child.is_excused || child.was_kept_waiting || child.end == End::called_off || child.end == End::lost) return true;
  const std::string words = lower_case(child.output + transcript.exception.value_or(""));
  return contains(words, "no space left") || contains(words, "quota exceeded") ||
         os::is_short_of_space(temporary_folder()) || os::is_short_of_space(os::parent_folder(cache));
}

// A driver that has no device today may have one after a restart, and a repair depends on which have devices.
enum class Result { pass, failure, pass_until_restart, count };

// What must be the same for an answer to hold, apart from the files' contents.
std::string circumstances(const Question& question, Result result) {
  std::string text = concat({os::kernel_version(), "\n", join(question.files, "\n")});
  if (result != Result::pass) text += concat({"\n", os::boot_id()});
  if (result == Result::failure)
    text += concat({os::all_limits(), "\n", os::variable("PATH"), "\n", temporary_folder()});
  return text;
}

// An entry is one record of these, then stamps, then the transcript.
enum EntryField { kBundle, kCircumstances, kResult, kDeadline, kTime, kEnd, kCause, kOutput, kHangsInARow };

}  // namespace

TrialCache::TrialCache(const GuardSettings& settings)
    : path_(store::own_folder(settings.cache_dir, "verdicts")),
      folder_(path_, "verdict5", kMaxCacheBytes),
      environment_(concat({decimal(sizeof(void*)), "\n", join(cache::driver_environment(), "\n")})),
      bundle_(bundle_of(os::executable_path())),
      deadline_(settings.timeout) {}

std::string TrialCache::full_key(const std::string& key) const {
  return replace_all(rebase(key, bundle_, "\1") + environment_, bundle_, "\1");
}

Answer TrialCache::find(const Question& question, std::int64_t now) const {
  const std::string entry = folder_.read(full_key(question.key)).value_or("");
  const std::size_t heading_size = entry.find('\n') + 1;
  if (heading_size == 0) return {};
  const Fields f = records(std::string_view(entry).substr(0, heading_size))[0];
  const std::string_view rest = std::string_view(entry).substr(heading_size);
  const auto end = static_cast<os::Child::End>(number<int>(f[kEnd]));
  const auto time = number<std::int64_t>(f[kTime]);
  const auto result = enumerator<Result>(f[kResult]);
  const bool is_failure = result == Result::failure;
  const bool has_changed = replace_all(f[kCircumstances], f[kBundle], bundle_) != circumstances(question, result) ||
                           !are_stamps_current(rest, f[kBundle], bundle_);
  const bool has_longer_deadline =
      is_failure && end == os::Child::End::timed_out && deadline_.count() > number<std::int64_t>(f[kDeadline]);
  const bool was_clock_put_back = now < time;
  if (has_changed || has_longer_deadline || was_clock_put_back) return {};

  const std::string transcript = rebase(rest, f[kBundle], bundle_);
  const bool is_too_old = is_failure && !question.decides_repair && now - time >= kFailureLifeMs;
  const bool is_distrusted = time <= passes_distrusted_until_ && read_transcript(transcript).complete;
  return {!is_too_old && !is_distrusted,
          {end, false, false, f[kCause], transcript, f[kOutput]},
          number<unsigned>(f[kHangsInARow])};
}

bool TrialCache::store(const Question& question, const Answer& answer, std::int64_t now) const {
  const os::Child& child = answer.child;
  const Transcript transcript = read_transcript(child.channel);
  const bool is_failure = !transcript.is_success() || (question.decides_repair && child.end != os::Child::End::exited);
  if (!transcript.greeted || (is_failure && may_be_passing_trouble(child, transcript, path_))) return false;
  const bool may_change = question.decides_repair && transcript.has_idle_part();
  const Result result = is_failure ? Result::failure : may_change ? Result::pass_until_restart : Result::pass;
  const bool has_hung = child.end == os::Child::End::timed_out && !transcript.complete;
  // Installing a linker, or a library that was missing, changes one of these.
  std::vector<std::string> remedies;
  if (is_failure)
    remedies = split_list(os::variable("PATH") + os::kListSeparator + "/etc/ld.so.cache", os::kListSeparator);
  return folder_.write(
      full_key(question.key),
      concat({line({bundle_, circumstances(question, result), digits(result), digits(deadline_.count()), digits(now),
                    digits(child.end), child.cause, child.output, digits(has_hung ? answer.hangs_in_a_row + 1 : 0)}),
              stamp_files(question.files), stamp_files(remedies), child.channel}));
}

std::string TrialCache::last_seen(const std::string& job) const {
  // It is stored under two keys. The one with real paths serves other programs, such as the probe. The other one
  // follows the application's bundle.
  std::optional<std::string> seen = folder_.read(job + environment_);
  return (seen ? seen : folder_.read(full_key(job))).value_or("");
}

void TrialCache::store_seen(const std::string& job, const std::string& transcript) const {
  folder_.write(job + environment_, transcript);
  if (full_key(job) != job + environment_) folder_.write(full_key(job), transcript);
}

std::string TrialCache::lock_for(const std::string& keys) const {
  const std::string entry = folder_.path_of(full_key(keys));
  return entry.empty() ? entry : entry.substr(0, entry.rfind('.')) + ".lock";
}

}  // namespace clshim_impl::guard
