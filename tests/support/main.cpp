// clshim loads once in a process, so every test runs in a process of its own, in a fresh scratch folder.
#include <gtest/gtest.h>

#include "os/system.hpp"
#include "support/sandbox.hpp"

#ifdef _WIN32
#include <process.h>
#else
#include <sys/wait.h>
#include <unistd.h>
#endif

namespace {

// A test's name in a list of GoogleTest's patterns, of which only '*' is understood here.
bool matches(std::string_view pattern, std::string_view name) {
  if (pattern.empty() || pattern[0] != '*') {
    return pattern.empty() || name.empty() ? pattern == name
                                           : pattern[0] == name[0] && matches(pattern.substr(1), name.substr(1));
  }
  return matches(pattern.substr(1), name) || (!name.empty() && matches(pattern, name.substr(1)));
}

void isolate(const std::filesystem::path& scratch) {
  for (const std::string& entry : clshim::os::environment()) {
    for (const char* prefix : {"CLSHIM_", "OCL_", "OPENCL_", "RUSTICL_", "LP_CL"}) {
      if (entry.rfind(prefix, 0) == 0) test::set_variable(entry.substr(0, entry.find('=')), "");
    }
  }
  std::filesystem::create_directories(scratch / "vendors");
  test::set_variable("TEST_SCRATCH", scratch.u8string());
  test::set_variable("OCL_ICD_VENDORS", test::path("vendors"));
  test::set_variable(test::kIsWindows ? "LOCALAPPDATA" : "XDG_CACHE_HOME", test::path("cache"));
}

bool passes_alone(const std::string& name) {
  std::fflush(nullptr);
#ifdef _WIN32
  const std::string program = clshim::os::executable_path();
  return _spawnl(_P_WAIT, program.c_str(), "test", ("--gtest_filter=" + name).c_str(), nullptr) == 0;
#else
  const pid_t child = fork();
  if (child == 0) {
    alarm(60);
    GTEST_FLAG_SET(filter, name);
    std::exit(RUN_ALL_TESTS());
  }
  int status = 0;
  return child > 0 && waitpid(child, &status, 0) == child && status == 0;
#endif
}

}  // namespace

int main(int argc, char** argv) {
  GTEST_FLAG_SET(brief, true);
  testing::InitGoogleTest(&argc, argv);
  if (!clshim::os::variable("TEST_SCRATCH").empty() || GTEST_FLAG_GET(list_tests)) return RUN_ALL_TESTS();

  const auto scratch =
      std::filesystem::temp_directory_path() / ("clshim-test-" + std::to_string(clshim::os::process_id()));
  const testing::UnitTest& all = *testing::UnitTest::GetInstance();
  int passed = 0;
  int failed = 0;
  for (int s = 0; s < all.total_test_suite_count(); ++s) {
    const testing::TestSuite& suite = *all.GetTestSuite(s);
    for (int t = 0; t < suite.total_test_count(); ++t) {
      const std::string name = std::string(suite.name()) + '.' + suite.GetTestInfo(t)->name();
      if (!matches(GTEST_FLAG_GET(filter), name)) continue;
      isolate(scratch / std::to_string(passed + failed));
      const bool passes = passes_alone(name);
      ++(passes ? passed : failed);
      std::printf("%s %s\n", passes ? "ok    " : "FAILED", name.c_str());
    }
  }
  std::error_code ignored;
  std::filesystem::remove_all(scratch, ignored);
  std::printf("%d passed, %d failed\n", passed, failed);
  return failed == 0 && passed > 0 ? 0 : 1;
}
