// Recovery and the guard in forked copies: kills, busy hosts, and what is the host's own.
#include <random>

#include "support/launch.hpp"

namespace test {
namespace {

using Copies = Starts;
TEST_STARTS_ON_EACH_ROUTE(Copies);

// It waits in the program, and not in trials, for as long as the file "waiting" exists.
Fake waiting_driver(const std::string& at = "clGetPlatformIDs") {
  return Fake::registered("Waiting", {{"fault", "hang"},
                                      {"at", at},
                                      {"only", "application"},
                                      {"while", write_file("waiting", "")},
                                      {"reached", path("reached")},
                                      {"marker", path("marker")}});
}

// Each round ends several starts in a row, and the start after them must have every sound driver.
void kill_at_random_moments(const char* host) {
  Fake::registered("A", {{"fault", "slow"}, {"delay", "1"}, {"at", "clGetPlatformIDs"}});
  bad_driver("clGetDeviceIDs", {{"while", path("trouble")}});
  Fake::registered("C", {{"fault", "host_lock"}, {"at", "clCreateContext"}});
  const auto began = std::chrono::steady_clock::now();
  ASSERT_EQ(start({TEST_START_CLIENT, host}), "[A][Bad][C][Good]");
  const auto whole_start = std::chrono::steady_clock::now() - began;

  std::mt19937 random(12);
  int kills = 0;
  int rounds_with_marks = 0;
  for (int round = 0; kills < 150; ++round) {
    const bool has_bad_driver = round % 4 == 3;
    clshim_forget_verdicts();
    remove_file("trouble");
    if (has_bad_driver) write_file("trouble", "");
    for (auto left = 1 + random() % 5; left > 0; --left) {
      Child victim({TEST_START_CLIENT, host}, "output");
      std::this_thread::sleep_for(whole_start * (random() % 100) / 100);
      kills += victim.end_with(std::array{SIGKILL, SIGINT, SIGTERM, SIGABRT}[random() % 4]) ? 1 : 0;
    }
    rounds_with_marks += records().empty() ? 0 : 1;
    std::string outcome = start({TEST_START_CLIENT, host});
    if (has_bad_driver && outcome == kDied) outcome = start({TEST_START_CLIENT, host});
    ASSERT_EQ(outcome, has_bad_driver ? "[A][C][Good]" : "[A][Bad][C][Good]") << "round " << round;
  }
  EXPECT_GT(rounds_with_marks, 5);
}

TEST_P(Copies, KillsAtRandomMomentsLoseNoSoundDriver) { kill_at_random_moments("quiet"); }

TEST_P(Copies, KillsAtRandomMomentsLoseNoSoundDriverInABusyHost) { kill_at_random_moments("busy"); }

TEST_P(Copies, AnyNumberOfKillsCostsOneRoundOfTrials) {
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

TEST_P(Copies, InstancesThatAreStillRunningCostNothing) {
  waiting_driver();
  const Child instance(Strings{TEST_START_CLIENT});
  wait_until([] { return exists(path("reached")); });
  remove_file("waiting");
  EXPECT_EQ(start(), "[Good][Waiting]");
  EXPECT_EQ(loads(), 2U);
  EXPECT_EQ(records().size(), 1U);
}

TEST_P(Copies, ATrialThatIsKilledIsNoEvidence) {
  waiting_driver();
  Fake::registered("Killed", {{"fault", "kill"}, {"at", "clGetDeviceIDs"}, {"only", "trial"}});
  interrupt_a_start();
  remove_file("waiting");
  EXPECT_EQ(start(), "[Good][Killed][Waiting]");
}

TEST_P(Copies, ADriverThatHangsIsLeftOutEvenInABusyHost) {
  set_variable("CLSHIM_GUARD_TIMEOUT_MS", "700");
  for (const char* fault : {"hang", "deadlock"}) {
    bad_driver("clGetDeviceIDs", {{"fault", fault}, {"reached", path("reached")}, {"marker", path("marker")}});
    clshim_forget_verdicts();
    const char* const host = fault == std::string("hang") ? "busy" : "quiet";
    interrupt_a_start(SIGINT, {TEST_START_CLIENT, host});
    EXPECT_THAT(run({TEST_START_CLIENT, host}).error, HasSubstr("did not answer within 700 ms")) << fault;
    const size_t before = loads();
    EXPECT_EQ(start({TEST_START_CLIENT, host}), "[Good]");
    EXPECT_EQ(loads(), before);
  }
}

// SIGSTOP stands in for a busy machine: the copy runs out of time, but the driver may not be to blame.
TEST_P(Copies, OneThatEndsInDoubtDoesNotSpareADriverThatHangs) {
  // Emulated copies keep each other waiting for a second, which would put every round in doubt.
  set_variable("CLSHIM_GUARD_TIMEOUT_MS", TEST_IS_EMULATED != 0 ? "5000" : "700");
  waiting_driver();
  bad_driver("clGetDeviceIDs", {{"fault", "hang"}, {"only", "trial"}, {"stop_once", write_file("stop", "")}});
  interrupt_a_start();
  remove_file("waiting");
  EXPECT_EQ(start(), "[Good][Waiting]");
  EXPECT_FALSE(exists(path("stop")));
}

TEST_P(Copies, ThatAlwaysEndInDoubtAreGivenUpAndLoseNoDriver) {
  set_variable("CLSHIM_GUARD_TIMEOUT_MS", "700");
  waiting_driver();
  Fake::registered("Stopped",
                   {{"fault", "stop"}, {"at", "clCreateContext"}, {"only", "trial"}, {"marker", path("tries")}});
  interrupt_a_start();
  remove_file("waiting");
  remove_file("tries");
  EXPECT_EQ(start(), "[Good][Stopped][Waiting]");
  EXPECT_LE(loads("tries"), 7U) << "three times alone, three times behind the library, and in the program";
}

TEST_P(Copies, AClashWithTheHostsOwnLibrariesShows) {
  bad_driver("load", {{"fault", ""}, {"clash", "gl"}});
  set_variable("CLSHIM_GUARD_HELPER", TEST_HELPER);
  const std::string library = Fake("library", "gl.so", {{"clash", "gl"}}).file;
  set_variable("TEST_HOST_LIBRARY", library);
  EXPECT_THAT(starts(2), ElementsAre(kDied, "[Good]"));
}

TEST_P(Copies, RunNoneOfTheHostsHandlersAndFlushNoneOfItsBuffers) {
  set_variable("CLSHIM_GUARD", "1");
  bad_driver("clGetPlatformIDs", {}, "Crashing");
  bad_driver("clGetPlatformIDs", {{"fault", "exit_normally"}}, "Exiting");
  Fake::registered("Loud", {{"fault", "chatter"}, {"at", "clCreateContext"}, {"only", "trial"}});
  const Ran ran = run({TEST_START_CLIENT, "handlers"});
  EXPECT_THAT(ran.out, testing::MatchesRegex("\\(unflushed\\)(\\[Good\\]|\\[Loud\\]){2} .*"));
  EXPECT_EQ(read_file(path("traces")), "destructor exit handler buffer ");
}

TEST_P(Copies, StandInForTheGuardsHelperAndTakeNoErrorForEvidence) {
  set_variable("CLSHIM_GUARD", "1");
  bad_driver("clBuildProgram");
  Fake::registered("Forked", {{"fault", "error"}, {"at", "clCreateContext"}, {"only", "trial"}});
  const Ran ran = run({TEST_START_CLIENT});
  EXPECT_EQ(outcome_of(ran.out) + ran.error, "[Forked][Good]");
  EXPECT_THAT(ran.out, HasSubstr("with 2 devices"));
}

TEST_P(Copies, AreNotMadeForADriverThatTheHostHasLoadedAlready) {
  set_variable("CLSHIM_GUARD", "1");
  set_variable("TEST_HOST_LIBRARY", bad_driver("clGetDeviceIDs", {{"only", "trial"}}, "Started").file);
  EXPECT_EQ(start(), "[Good][Started]");
}

TEST_P(Copies, ACrashThatIsCaughtStillReachesTheHostsHandler) {
  add_sanitizer_option("TSAN_OPTIONS", "report_signal_unsafe=0");  // the host's handler writes a file
  bad_driver("clGetDeviceIDs", {{"only", "application"}});
  for (int turn = 0; turn < 2; ++turn) EXPECT_EQ(run({TEST_START_CLIENT, "handlers"}).status, 9);
  EXPECT_EQ(read_file(path("traces")), "crash handler crash handler ");
  EXPECT_EQ(start(), "[Good]");
}

TEST_P(Copies, AHostMayCloseAllDescriptorsWhileADriverOrATrialRuns) {
  add_sanitizer_option("TSAN_OPTIONS", "report_bugs=0");  // the host races with us on purpose
  set_variable("OCL_ICD_PLATFORM_SORT", "none");  // ocl-icd holds a descriptor of its own while it starts drivers
  Fake::registered("Slow", {{"fault", "slow"}, {"at", "clGetDeviceIDs"}, {"reached", path("reached")}});
  for (const char* guard : {"0", "1"}) {
    set_variable("CLSHIM_GUARD", guard);
    remove_file("reached");
    const Ran ran = run({TEST_START_CLIENT, "meanwhile:close"});
    EXPECT_EQ(ran.status, 0) << guard;
    EXPECT_EQ(outcome_of(ran.out), "[Good][Slow]") << guard;
  }
}

}  // namespace
}  // namespace test
