// Recovery after starts that were ended from outside, and what it must not do to its host.
#include <random>
#include <thread>

#include "support/launch.hpp"

namespace test {
namespace {

using Interruptions = Starts;
TEST_STARTS_ON_EACH_ROUTE(Interruptions);

void leave_a_dead_mark(const Strings& command = {TEST_START_CLIENT}) {
  waiting_driver();
  interrupt_a_start(SIGKILL, command);
  remove_file("waiting");
}

// Each round ends several starts in a row, and the start after them must have every sound driver.
void kill_at_random_moments(const char* host) {
  const Strings command = {TEST_START_CLIENT, host};
  Fake::registered("A", {{"fault", "slow"}, {"delay", "1"}, {"at", "clGetPlatformIDs"}});
  bad_driver("clGetDeviceIDs", {{"while", path("trouble")}});
  Fake::registered("C");
  const auto began = std::chrono::steady_clock::now();
  ASSERT_EQ(start(command), "[A][Bad][C][Good]");
  const auto whole_start = std::chrono::steady_clock::now() - began;

  std::mt19937 random(12);
  int kills = 0;
  int rounds_with_marks = 0;
  for (int round = 0; kills < 150 || rounds_with_marks < 10; ++round) {
    const bool has_bad_driver = round % 4 == 3;
    clshim_forget_verdicts();
    remove_file("trouble");
    if (has_bad_driver) write_file("trouble", "");
    for (auto left = 1 + random() % 5; left > 0; --left) {
      Child victim(command);
      const int starts_long = records().empty() ? 1 : 3;  // so that kills meet trials too
      std::this_thread::sleep_for(starts_long * whole_start * (random() % 100) / 100);
      kills += victim.end_with(std::array{SIGKILL, SIGINT, SIGTERM, SIGABRT}[random() % 4]) ? 1 : 0;
    }
    rounds_with_marks += records().empty() ? 0 : 1;
    std::string outcome = start(command);
    if (has_bad_driver && outcome == kDied) outcome = start(command);
    ASSERT_EQ(outcome, has_bad_driver ? "[A][C][Good]" : "[A][Bad][C][Good]") << "round " << round;
  }
}

TEST_P(Interruptions, KillsAtRandomMomentsLoseNoSoundDriver) { kill_at_random_moments("quiet"); }

TEST_P(Interruptions, KillsAtRandomMomentsLoseNoSoundDriverInABusyHost) { kill_at_random_moments("busy"); }

TEST_P(Interruptions, AnyNumberOfKillsCostsOneRoundOfTrials) {
  waiting_driver();
  for (const int signal : {SIGINT, SIGINT, SIGTERM, SIGSEGV, SIGABRT, SIGKILL}) interrupt_a_start(signal);
  remove_file("waiting");
  remove_file("marker");
  EXPECT_EQ(start(), "[Good][Waiting]");
  EXPECT_EQ(loads(), 3U) << "alone, with the others, and in the program";
  EXPECT_EQ(start(), "[Good][Waiting]");
  EXPECT_EQ(loads(), 4U);
  EXPECT_THAT(records(), IsEmpty());
}

TEST_P(Interruptions, InstancesThatAreStillRunningCostNothing) {
  waiting_driver();
  const Child instance(Strings{TEST_START_CLIENT});
  wait_until([] { return exists(path("reached")); });
  write_file("Waiting" TEST_LIBRARY_SUFFIX ".conf", "name=Waiting\nmarker=" + path("marker") + '\n');
  EXPECT_EQ(start(), "[Good][Waiting]");
  EXPECT_EQ(loads(), 2U);
  EXPECT_EQ(records().size(), 1U);
}

#ifdef __linux__  // other systems do not say when a process began
TEST_P(Interruptions, AMarkIsDeadThoughAnotherProcessHasItsOwnersNumber) {
  leave_a_dead_mark();
  const std::string mark = records().at(0);
  Strings parts = clshim_impl::split(clshim_impl::os::file_name(mark), '-');
  parts.at(2) = std::to_string(getpid());
  parts.at(3) = "1";  // when it began
  std::filesystem::rename(mark, clshim_impl::os::parent_folder(mark) + '/' + clshim_impl::join(parts, "-"));
  EXPECT_EQ(start(), "[Good][Waiting]");
  EXPECT_THAT(records(), IsEmpty());
}
#endif

TEST_P(Interruptions, ACrashInTheHostsOwnHandlerOfCtrlCIsNotTheDriversFault) {
  add_sanitizer_option("TSAN_OPTIONS", "report_signal_unsafe=0");
  const Strings host = {TEST_START_CLIENT, "bad-handler"};
  leave_a_dead_mark(host);
  waiting_driver();
  remove_file("reached");
  Child victim(host);
  wait_until([] { return exists(path("reached")); });
  EXPECT_FALSE(victim.end_with(SIGINT)) << "it ends by SIGABRT";
  remove_file("waiting");
  EXPECT_EQ(start(host), "[Good][Waiting]");
}

TEST_P(Interruptions, OneFileServesAsEveryMark) {
  EXPECT_EQ(start(), "[Good]");
  std::filesystem::create_hard_link(path("cache/clshim/recovery/spare"), path("first mark"));
  waiting_driver("clCreateContext");
  interrupt_a_start();
  ASSERT_EQ(records().size(), 1U);
  EXPECT_TRUE(std::filesystem::equivalent(records()[0], path("first mark")));
}

TEST_P(Interruptions, TheHostIsNeverForked) {
  const Strings host = {TEST_START_CLIENT, "handlers"};
  for (const char* helper : {TEST_HELPER, "/absent"}) {
    for (const char* guard : {"0", "1"}) {
      set_variable("CLSHIM_GUARD_HELPER", helper);
      set_variable("CLSHIM_GUARD", guard);
      leave_a_dead_mark(host);
      EXPECT_EQ(start(host), "[Good][Waiting]");
      EXPECT_EQ(read_file(path("traces")), "") << helper << ", guard " << guard;
    }
  }
}

TEST_P(Interruptions, TheStartAfterOneThatItsTrialsEndedDoesWithoutThem) {
  const Strings sandboxed = {TEST_START_CLIENT, "no-children"};
  leave_a_dead_mark(sandboxed);
  EXPECT_THAT(starts(3, sandboxed), ElementsAre(kDied, "[Good][Waiting]", "[Good][Waiting]"));
  EXPECT_THAT(records(), IsEmpty());
}

TEST_P(Interruptions, ADriverThatHasFailedStaysOutWhileTrialsEndTheProgram) {
  bad_driver();
  EXPECT_THAT(starts(2), ElementsAre(kDied, "[Good]"));
  std::filesystem::remove_all(path("cache/clshim/verdicts"));
  EXPECT_THAT(starts(4, {TEST_START_CLIENT, "no-children"}), ElementsAre(kDied, "[Good]", "[Good]", "[Good]"));
}

TEST_P(Interruptions, AnInterruptDuringTrialsDoesNotEndThemForGood) {
  leave_a_dead_mark();
  remove_file("vendors/Waiting.icd");
  bad_driver("clGetDeviceIDs", {{"fault", "wait"}, {"only", "trial"}, {"reached", path("reached")}});
  interrupt_a_start();
  bad_driver("clGetDeviceIDs", {{"fault", "exit"}});  // which only a trial can show
  EXPECT_THAT(starts(2), ElementsAre(kDied, "[Good]"));
}

TEST_P(Interruptions, ATrialThatLackedMemoryConvictsNobody) {
  for (const Config& trouble : {Config{{"fault", "kill"}}, Config{{"fault", "abort"}, {"says", "std::bad_alloc"}},
                                Config{{"fault", "throw"}, {"says", "Resource temporarily unavailable"}}}) {
    if (trouble.at("fault") == "throw" && !kReadsExceptionsOfDrivers) continue;
    Config config = {{"only", "trial"}};
    config.insert(trouble.begin(), trouble.end());
    bad_driver("clGetDeviceIDs", config, "Needy");
    leave_a_dead_mark();
    const Ran ran = run({TEST_START_CLIENT});
    EXPECT_EQ(outcome_of(ran.out) + ran.error, "[Good][Needy][Waiting]");
    EXPECT_THAT(records(), IsEmpty());
  }
}

TEST_P(Interruptions, ACrashThatIsCaughtWhileTheMachineIsShortCountsForTenMinutes) {
  bad_driver("clGetDeviceIDs", {{"fault", "abort"}, {"says", "out of memory"}, {"while", write_file("trouble", "")}});
  EXPECT_THAT(starts(3), ElementsAre(kDied, kDied, "[Good]"));
  remove_file("trouble");
  age(records(), std::chrono::minutes(11));
  EXPECT_EQ(start(), "[Bad][Good]");
}

#if TEST_HAS_SYSTEM_LOADER  // an emulator does not start under this limit
const Strings kWithLittleMemory = {"/bin/sh", "-c", "ulimit -v 300000; exec \"$0\"", TEST_START_CLIENT};

TEST_P(Interruptions, UnderALimitOnMemoryASilentFailureConvictsNobody) {
  bad_driver("clGetDeviceIDs", {{"only", "trial"}}, "Needy");
  Fake::registered("Erring", {{"fault", "error"}, {"at", "clCreateCommandQueue"}});
  leave_a_dead_mark();
  for (const char* guard : {"0", "1"}) {
    set_variable("CLSHIM_GUARD", guard);
    EXPECT_EQ(start(kWithLittleMemory), "[Erring][Good][Needy][Waiting]") << guard;
  }
  EXPECT_EQ(start(), "[Good][Waiting]") << "with enough memory, the same failures count";
}

TEST_P(Interruptions, UnderALimitOnMemoryACaughtCrashCountsOnlyThere) {
  take_helper_away();
  bad_driver("clGetDeviceIDs", {{"while", write_file("trouble", "")}});
  EXPECT_THAT(starts(3, kWithLittleMemory), ElementsAre(kDied, kDied, "[Good]"));
  remove_file("trouble");
  EXPECT_EQ(start(), "[Bad][Good]");
}
#endif

// As on a full disk, files can be made but not written.
TEST_P(Interruptions, UnderALimitOnFileSizesABadDriverStaysOut) {
  const Strings command = {"/bin/sh", "-c", "(ulimit -f 0; exec \"$0\") 2>&- | cat", TEST_START_CLIENT};
  bad_driver("clGetDeviceIDs");
  EXPECT_THAT(starts(4, command), ElementsAre(kDied, "[Good]", "[Good]", "[Good]"));
  clshim_forget_verdicts();
  take_helper_away();
  EXPECT_THAT(starts(4, command), ElementsAre(kDied, kDied, "[Good]", "[Good]"));
  write_file("Bad" TEST_LIBRARY_SUFFIX, read_file(Fake::registered("Bad").file) + "updated");
  EXPECT_EQ(start(command), "[Bad][Good]");
}

TEST_P(Interruptions, AClashWithTheHostsOwnLibrariesIsCaughtInTheAct) {
  bad_driver("load", {{"fault", ""}, {"clash", "gl"}, {"only", "application"}});
  set_variable("TEST_HOST_LIBRARY", Fake("library", "gl.so", {{"clash", "gl"}}).file);
  EXPECT_THAT(starts(3), ElementsAre(kDied, kDied, "[Good]"));
  set_variable("TEST_HOST_LIBRARY", "");
  EXPECT_EQ(start(), "[Bad][Good]") << "another script of the same interpreter";
  set_variable("TEST_HOST_LIBRARY", Fake("library", "elsewhere/gl.so", {{"clash", "gl"}}).file);
  EXPECT_EQ(start(), "[Good]");
  remove_file("gl.so");
  set_variable("TEST_HOST_LIBRARY", Fake("library", "gl.so.2", {{"clash", "gl"}}).file);
  EXPECT_EQ(start(), "[Good]") << "after an update of that library";
}

TEST_P(Interruptions, OneCostsNoDriverThatFailsOnlyInTrialsAndStartsNoHelper) {
  bad_driver("clGetPlatformIDs", {{"only", "trial"}}, "Underlinked");
  waiting_driver();
  remove_file("waiting");
  EXPECT_EQ(start(), "[Good][Underlinked][Waiting]");
  write_file("waiting", "");
  interrupt_a_start(SIGINT);
  remove_file("waiting");
  EXPECT_THAT(starts(2, {TEST_START_CLIENT, "no-children"}), Each("[Good][Underlinked][Waiting]"));
}

TEST_P(Interruptions, OfManyStartsAtOnceNoneLoadsADriverThatHasEndedOne) {
  bad_driver("clGetDeviceIDs");
  for (int round = 0; round < 3; ++round) {
    clshim_forget_verdicts();
    ASSERT_EQ(start(), kDied);
    for (int wave = 0; wave < 2; ++wave) EXPECT_THAT(start_together(24), Each("[Good]"));
  }
}

TEST_P(Interruptions, ACrashThatIsCaughtStillReachesTheHostsHandler) {
  add_sanitizer_option("TSAN_OPTIONS", "report_signal_unsafe=0");  // the host's handler writes a file
  bad_driver("clGetDeviceIDs", {{"only", "application"}});
  for (int turn = 0; turn < 2; ++turn) EXPECT_EQ(run({TEST_START_CLIENT, "handlers"}).status, 9);
  EXPECT_EQ(read_file(path("traces")), "crash handler crash handler ");
  EXPECT_EQ(start(), "[Good]");
}

TEST_P(Interruptions, AHostMayCloseAllDescriptorsWhileADriverOrATrialRuns) {
  add_sanitizer_option("TSAN_OPTIONS", "report_bugs=0");  // the host races with us on purpose
  remove_file("vendors/Good.icd");
  for (const char* guard : {"0", "1"}) {
    set_variable("CLSHIM_GUARD", guard);
    remove_file("reached");
    Fake::registered("Slow", {{"fault", "wait"},
                              {"at", "clGetDeviceIDs"},
                              {"while", write_file("waiting", "")},
                              {"reached", path("reached")}});
    const Ran ran = run({TEST_START_CLIENT, "meanwhile:close"});
    EXPECT_EQ(ran.status, 0) << guard;
    EXPECT_EQ(outcome_of(ran.out), "[Slow]") << guard;
    set_variable("CLSHIM_DRIVERS", "registered");  // for a single trial, which has started once it reaches the driver
  }
}

}  // namespace
}  // namespace test
