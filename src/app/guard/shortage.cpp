#include "app/guard/shortage.hpp"

#include <algorithm>
#include <thread>

#include "app/os/thread.hpp"
#include "kit/strings.hpp"

namespace clshim_impl::guard {

bool has_excuse(const os::Child& child, const Transcript& transcript) {
  const bool is_under_valgrind = contains(os::variable("LD_PRELOAD"), "vgpreload");
  if (is_under_valgrind && child.end == os::Child::End::timed_out) return true;

  std::string words = child.output + transcript.exception.value_or("");
  for (const Finding& finding : transcript.report.findings) words += finding.fact("build_log");
  words = lower_case(words);
  const auto complaints = {"bad_alloc", "out of memory", "cannot allocate", "temporarily unavailable"};
  return std::any_of(complaints.begin(), complaints.end(), [&](const char* one) { return contains(words, one); });
}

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

}  // namespace clshim_impl::guard
