// clshim loads once in a process, so every test runs in a process of its own, in a fresh scratch folder.
// A test passes only if it ran to its end. A skip fails the run unless TEST_EXPECTED_SKIPS names it.
#include <gtest/gtest.h>

#include <cerrno>
#include <cstring>

#include "app/os/system.hpp"
#include "kit/base.hpp"
#include "support/sandbox.hpp"

#ifdef _WIN32
#include <process.h>
#else
#include <sys/wait.h>
#include <unistd.h>
#endif

namespace {

constexpr char kAlone[] = "--alone";  // this process is the one of a single test
constexpr char kOutcomeFile[] = "outcome-of-the-test";

// As GoogleTest reads a filter.
bool is_among(const std::string& patterns, const std::string& name) {
  if (const size_t dash = patterns.find('-'); dash != std::string::npos) {
    return is_among(dash == 0 ? "*" : patterns.substr(0, dash), name) && !is_among(patterns.substr(dash + 1), name);
  }
  const test::Strings all = clshim_impl::split_list(patterns, ':');
  return std::any_of(all.begin(), all.end(),
                     [&](const std::string& pattern) { return clshim_impl::matches_pattern(pattern, name); });
}

void isolate(const std::filesystem::path& scratch) {
  for (const std::string& entry : clshim_impl::os::environment()) {
    for (const char* prefix : {"CLSHIM_", "OCL_", "OPENCL_", "RUSTICL_", "LP_CL"}) {
      if (entry.rfind(prefix, 0) == 0) test::set_variable(entry.substr(0, entry.find('=')), "");
    }
  }
  std::filesystem::create_directories(scratch / "vendors");
  test::set_variable("TEST_SCRATCH", scratch.u8string());
  test::set_variable("CLSHIM_GUARD_TIMEOUT_MS", "3600000");  // no sound driver misses this, however busy the machine
  test::set_variable("OCL_ICD_VENDORS", test::path("vendors"));
  test::set_variable(test::kIsWindows ? "LOCALAPPDATA" : "XDG_CACHE_HOME", test::path("cache"));
}

// An exit status cannot show that the test reached its end: a driver may exit with 0.
int run_and_leave_outcome() {
  const unsigned long process = clshim_impl::os::process_id();
  const int status = RUN_ALL_TESTS();
  const bool has_passed = testing::UnitTest::GetInstance()->successful_test_count() == 1;
  if (status == 0 && clshim_impl::os::process_id() == process) {
    test::write_file(kOutcomeFile, has_passed ? "passed" : "skipped");
  }
  return status;
}

// Returns what went wrong with the test's process, or an empty text if it exited with 0.
std::string run_in_own_process(const std::string& name) {
  std::fflush(nullptr);
#ifdef _WIN32
  const std::string program = clshim_impl::os::executable_path();
  const intptr_t status =
      _spawnl(_P_WAIT, program.c_str(), "test", ("--gtest_filter=" + name).c_str(), kAlone, nullptr);
  if (status == -1) return std::string("could not be run: ") + std::strerror(errno);
#else
  constexpr unsigned kSecondsUntilStuck = 900;  // far more than any test takes on a busy machine
  const pid_t child = fork();
  if (child == 0) {
    alarm(kSecondsUntilStuck);
    GTEST_FLAG_SET(filter, name);
    std::exit(run_and_leave_outcome());
  }
  int end = 0;
  if (child < 0 || waitpid(child, &end, 0) != child) return std::string("could not be run: ") + std::strerror(errno);
  if (WIFSIGNALED(end)) return "died of signal " + std::to_string(WTERMSIG(end));
  const int status = WEXITSTATUS(end);
#endif
  return status == 0 ? "" : "exited with " + std::to_string(status);
}

test::Strings chosen_tests() {
  const testing::UnitTest& all = *testing::UnitTest::GetInstance();
  test::Strings names;
  for (int s = 0; s < all.total_test_suite_count(); ++s) {
    const testing::TestSuite& suite = *all.GetTestSuite(s);
    for (int t = 0; t < suite.total_test_count(); ++t) {
      const std::string name = std::string(suite.name()) + '.' + suite.GetTestInfo(t)->name();
      if (is_among(GTEST_FLAG_GET(filter), name)) names.push_back(name);
    }
  }
  return names;
}

}  // namespace

int main(int argc, char** argv) {
  GTEST_FLAG_SET(brief, true);
  testing::InitGoogleTest(&argc, argv);
  if (GTEST_FLAG_GET(list_tests)) return RUN_ALL_TESTS();
  if (argc > 1 && std::string_view(argv[1]) == kAlone) return run_and_leave_outcome();

  const auto scratch =
      std::filesystem::temp_directory_path() / ("clshim-test-" + std::to_string(clshim_impl::os::process_id()));
  size_t passed = 0;
  size_t skipped = 0;
  test::Strings failures;
  bool has_unexpected_skip = false;
  for (const std::string& name : chosen_tests()) {
    isolate(scratch / std::to_string(passed + skipped + failures.size()));
    const std::string trouble = run_in_own_process(name);
    const std::string outcome = trouble.empty() ? test::read_file(test::path(kOutcomeFile)) : "";
    if (outcome == "passed") {
      ++passed;
      std::printf("ok     %s\n", name.c_str());
    } else if (outcome == "skipped") {
      const bool is_expected = is_among(clshim_impl::os::variable("TEST_EXPECTED_SKIPS"), name);
      has_unexpected_skip = has_unexpected_skip || !is_expected;
      ++skipped;
      std::printf("skip   %s%s\n", name.c_str(), is_expected ? "" : ", which TEST_EXPECTED_SKIPS does not name");
    } else {
      failures.push_back("FAILED " + name + ": its process " + (trouble.empty() ? "exited early" : trouble));
      std::puts(failures.back().c_str());
    }
  }
  std::error_code ignored;
  std::filesystem::remove_all(scratch, ignored);
  // Once more, because Meson shows only the end of a long log.
  for (const std::string& failure : failures) std::puts(failure.c_str());
  std::printf("%zu passed, %zu failed, %zu skipped\n", passed, failures.size(), skipped);
  return failures.empty() && passed > 0 && !has_unexpected_skip ? 0 : 1;
}
