// Trials that run out of time. The clocked helper lets an hour pass at once when a fake hangs.
#include <sched.h>

#include "app/os/posix/processes.hpp"
#include "kit/store.hpp"
#include "support/launch.hpp"

namespace test {
namespace {

using namespace std::chrono_literals;
using clshim_impl::os::Lateness;
using clshim_impl::os::lateness;
using testing::AllOf;

class Deadlines : public Starts {
 protected:
  Deadlines() { set_variable("CLSHIM_GUARD_HELPER", TEST_CLOCKED_HELPER); }
};
TEST_STARTS_ON_EACH_ROUTE(Deadlines);

TEST_P(Deadlines, RecoveryLeavesOutADriverThatHangsAndDoesNotWaitForItAgain) {
  bad_driver("clGetDeviceIDs", {{"fault", "hang_until_killed"}, {"marker", path("marker")}});
  EXPECT_THAT(starts(2), Each(kDied));
  EXPECT_THAT(run({TEST_START_CLIENT}).error,
              AllOf(HasSubstr("did not answer within 3600000 ms"), HasSubstr("within a day")));
  const size_t before = loads();
  EXPECT_EQ(start(), "[Good]");
  EXPECT_EQ(loads(), before);
}

TEST_P(Deadlines, TheConvictionOfADriverThatHangsLapsesLaterEachTime) {
  bad_driver("clGetDeviceIDs", {{"fault", "hang_until_killed"}});
  EXPECT_THAT(starts(3), ElementsAre(kDied, kDied, "[Good]"));
  for (const auto lifetime : {24h, 48h, 96h}) {
    age(records(), lifetime - 1h);
    EXPECT_EQ(start(), "[Good]");
    age(records(), 2h);
    EXPECT_THAT(starts(2), ElementsAre(kDied, "[Good]"));
  }
}

TEST_P(Deadlines, OneInterruptCostsNoDriverThatIsOnlySlow) {
  bad_driver("clGetDeviceIDs", {{"fault", "hang"}, {"only", "trial"}}, "Slow");
  waiting_driver();
  for (int round = 0; round < 2; ++round) {
    write_file("waiting", "");
    interrupt_a_start(SIGINT);
    remove_file("waiting");
    const Ran ran = run({TEST_START_CLIENT});
    EXPECT_EQ(outcome_of(ran.out) + ran.error, "[Good][Slow][Waiting]");
  }
}

TEST_P(Deadlines, TheGuardNamesTheStepAtWhichADriverHangs) {
  set_variable("CLSHIM_GUARD", "1");
  const Fake loading = bad_driver("load", {{"fault", "hang"}}, "Loading");
  const Fake making = bad_driver("clCreateContext", {{"fault", "hang"}}, "Making");
  const Seen seen = report();
  EXPECT_THAT(seen.platforms, ElementsAre("Good"));
  EXPECT_EQ(seen.about(loading.icd).verdict + ", " + seen.about(loading.icd).step, "hang, load");
  EXPECT_EQ(seen.about(making.icd).verdict + ", " + seen.about(making.icd).step, "hang, create context");
}

TEST_P(Deadlines, UnderValgrindASlowTrialConvictsNobody) {
  set_variable("CLSHIM_GUARD", "1");
  bad_driver("clBuildProgram", {{"fault", "hang"}}, "Slow");
  set_variable("LD_PRELOAD", Fake("driver", "vgpreload_core.so", {}).file);  // valgrind preloads one of that name
  EXPECT_THAT(report().platforms, testing::UnorderedElementsAre("Good", "Slow"));
}

TEST_P(Deadlines, ADriverWhoseOwnThreadCrashesIsLeftOutAndItsNeighbourIsNot) {
  bad_driver("clGetPlatformIDs", {{"fault", "crash_later"}, {"delay", "100"}});
  waiting_driver("clGetDeviceIDs");
  EXPECT_EQ(start(), kDied);
  remove_file("waiting");
  EXPECT_EQ(start(), "[Good][Waiting]");
}

// Rewrites the time in each stored trial, as if eleven minutes had passed.
void age_stored_trials() {
  using namespace clshim_impl;
  for (const std::string& file : os::list_folder(path("cache/clshim/verdicts"))) {
    const std::string entry = read_file(file);
    std::string body = entry.substr(entry.find('\n') + 1);
    const std::string before_time = "\t1\t3600000\t";  // it is a failure, under this deadline
    const size_t at = body.find(before_time);
    if (at == std::string::npos) continue;
    const std::string earlier = std::to_string(os::milliseconds_now() - 660'000);
    body.replace(at + before_time.size(), earlier.size(), earlier);
    const size_t key_at = body.find('\n') + 1;
    const size_t key_size = std::stoul(body);
    write_file(file, clshim_impl::store::make_entry(body.substr(key_at, key_size), body.substr(key_at + key_size)));
  }
}

TEST_P(Deadlines, ADriverThatHasHungGetsAShortOneAndNowAndThenAWholeOne) {
  set_variable("CLSHIM_GUARD", "1");
  set_variable("CLSHIM_DRIVERS", bad_driver("clBuildProgram", {{"fault", "hang"}}).icd);
  for (int turn = 0; turn < 9; ++turn) {
    EXPECT_EQ(start(), "");
    age_stored_trials();
  }
  EXPECT_EQ(read_file(path("deadlines")), "3600000 360000 360000 360000 360000 360000 360000 360000 3600000 ");
}

TEST(Lateness, TimeWithoutAProcessorDoesNotCount) {
  EXPECT_EQ(lateness(10s, 10s, {}), Lateness::late);
  EXPECT_EQ(lateness(80s, 10s, {9s, 71s}), Lateness::in_time);
  EXPECT_EQ(lateness(80s, 10s, {10s, 70s}), Lateness::late);
}

TEST(Lateness, AWorkerThatWasStarvedOrStoppedIsNotToBlame) {
  EXPECT_EQ(lateness(20s, 10s, {1s, 6s}), Lateness::late_through_no_fault_of_its_own);
  EXPECT_EQ(lateness(201s, 10s, {1s, 200s}), Lateness::late_through_no_fault_of_its_own);
  EXPECT_EQ(lateness(10s, 10s, {0s, 0s, true}), Lateness::late_through_no_fault_of_its_own);
}

TEST(Lateness, TheKernelSaysHowLongAProcessWasKeptWaiting) {
  cpu_set_t one;
  CPU_ZERO(&one);
  CPU_SET(sched_getcpu(), &one);
  ASSERT_EQ(sched_setaffinity(0, sizeof one, &one), 0);
  const Child rival([] {
    while (getppid() != 1) {
    }
    return 0;
  });
  clshim_impl::os::Scheduling own;
  while (own.waited < 20ms) own = clshim_impl::os::scheduling_of(getpid());
  EXPECT_GT(own.ran, 0ms);
  EXPECT_FALSE(own.is_stopped);
}

}  // namespace
}  // namespace test
