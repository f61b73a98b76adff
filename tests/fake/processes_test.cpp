// The guard among real processes: crowds, limits, bundles and the dynamic linker.
#include <sys/auxv.h>

#include "app/os/libraries.hpp"
#include "support/guarded.hpp"
#include "support/launch.hpp"

namespace test {
namespace {

TEST_F(Guard, ALimitOnFileSizesOnlyCostsTheCaches) {
  Fake::registered("Good");
  EXPECT_EQ(start({"/bin/sh", "-c", "(ulimit -f 0; exec \"$0\") | cat", TEST_START_CLIENT}), "[Good]");
}

TEST_F(Guard, ACrashOnAFullDiskIsNotRemembered) {
  bad_driver("clBuildProgram",
             {{"fault", "abort"}, {"says", "write: No space left on device"}, {"while", write_file("trouble", "")}});
  EXPECT_EQ(start(), "");
  remove_file("trouble");
  EXPECT_EQ(start(), "[Bad]");
}

TEST_F(Guard, ATrialThatLackedMemoryOrProcessesConvictsNobody) {
  bad_driver("clBuildProgram", {{"fault", "kill"}}, "Killed");
  bad_driver("clBuildProgram", {{"fault", "abort"}, {"says", "std::bad_alloc"}}, "Aborting");
  bad_driver("clBuildProgram", {{"fault", "error"}, {"build_log", "fork: Resource temporarily unavailable"}}, "Erring");
  const Ran ran = run({TEST_START_CLIENT});
  EXPECT_EQ(outcome_of(ran.out) + ran.error, "[Aborting][Erring][Killed]");
}

TEST_F(Guard, AFailureHoldsOnlyUnderTheSameLimitsAndPrograms) {
  set_variable("PATH", path("bin") + ':' + clshim_impl::os::variable("PATH"));
  Fake::registered("Good", {{"fault", "abort"}, {"at", "clBuildProgram"}, {"while", write_file("trouble", "")}});
  EXPECT_EQ(start(), "");
  remove_file("trouble");
  EXPECT_EQ(start(), "");
  write_file("bin/ld", "");
  EXPECT_EQ(start(), "[Good]");

  clshim_forget_verdicts();
  write_file("trouble", "");
  EXPECT_EQ(start({"/bin/sh", "-c", "ulimit -n 200; exec \"$0\"", TEST_START_CLIENT}), "");
  remove_file("trouble");
  EXPECT_EQ(start(), "[Good]");
}

TEST_F(Guard, ProgramsThatStartTogetherShareOneRound) {
  set_variable("CLSHIM_DRIVERS", "registered");
  Fake::registered("Good", {{"fault", "slow"}, {"at", "clBuildProgram"}, {"marker", path("marker")}});
  EXPECT_THAT(start_together(8), Each("[Good]"));
  EXPECT_EQ(loads(), 8U + 1U);
}

TEST_F(Guard, ADaemonEndsWithItsHelper) {
  Fake::registered("Good", {{"fault", "spawn"}, {"at", "clBuildProgram"}, {"notes", path("notes")}, {"daemon", "1"}});
  EXPECT_EQ(start(), "[Good]");
  const std::string daemon = clshim_impl::split(clshim_impl::split(read_file(path("notes")), '\n').at(0), ' ').at(3);
  ASSERT_GT(std::stoi(daemon), 0);
  wait_until([&] { return !exists("/proc/" + daemon); });
}

// These copy programs, or rely on the machine's own dynamic linker.
#if TEST_HAS_SYSTEM_LOADER

TEST_F(Guard, AVerdictBelongsToItsHelper) {
  Fake::registered("Good", {{"fault", "abort"}, {"at", "clBuildProgram"}, {"while", write_file("trouble", "")}});
  set_variable("CLSHIM_GUARD_HELPER", "");
  EXPECT_EQ(start({TEST_START_CLIENT, "own-helper"}), "");
  remove_file("trouble");
  set_variable("CLSHIM_GUARD_HELPER", TEST_HELPER);
  EXPECT_EQ(start(), "[Good]");
  set_variable("CLSHIM_GUARD_HELPER", "");
  EXPECT_EQ(start({TEST_START_CLIENT, "own-helper"}), "");
}

TEST_F(Guard, AnOkEndsWhenAFileThatTheTrialLoadedChanges) {
  set_variable("CLSHIM_DRIVERS", "registered");
  const std::string helper = copy_of(TEST_HELPER, "elsewhere/clshim-helper");
  set_variable("CLSHIM_GUARD_HELPER", helper);
  Fake::registered("Good", {{"marker", path("marker")}});
  starts(2);
  EXPECT_EQ(loads(), 3U);
  std::filesystem::remove(helper);
  copy_of(TEST_HELPER, "elsewhere/clshim-helper");
  start();
  EXPECT_EQ(loads(), 5U);
}

TEST_F(Guard, TrialsAndCaughtCrashesFollowABundleThatMoves) {
  set_variable("CLSHIM_GUARD_HELPER", "");
  const Fake good("driver", "good.so", {{"name", "Good"}, {"marker", path("marker")}});
  const Fake bad("driver", "bad.so", {{"fault", "crash"}, {"at", "clGetDeviceIDs"}, {"only", "application"}});
  Strings outcomes;
  std::vector<size_t> counts;
  for (const std::string mount : {"one", "two", "three", "four", "five"}) {
    for (const std::string file : {"good.so", "good.so.conf", "bad.so", "bad.so.conf"}) {
      copy_of(path(file), (mount + "/usr/lib/").append(file));
    }
    set_variable("CLSHIM_DRIVERS", path(mount + "/usr/lib/good.so:") + path(mount + "/usr/lib/bad.so"));
    outcomes.push_back(start({copy_of(TEST_START_CLIENT, mount + "/usr/bin/app"), "own-helper"}));
    counts.push_back(loads());
    std::filesystem::remove_all(path(mount));
  }
  EXPECT_THAT(outcomes, ElementsAre(kDied, kDied, "[Good]", "[Good]", "[Good]"));
  EXPECT_EQ(counts[4], counts[2] + 2) << "the last two starts ran no trial";
}

TEST_F(Guard, AChangedProgramGetsItsDriverBack) {
  set_variable("CLSHIM_GUARD", "");
  Fake::registered("Bad", {{"fault", "exit"}, {"at", "clGetDeviceIDs"}, {"while", write_file("trouble", "")}});
  const std::string program = copy_of(TEST_START_CLIENT, "bin/app");
  EXPECT_EQ(starts(3, {program}).back(), "");
  remove_file("trouble");
  write_file("bin/app", read_file(program) + "updated");
  EXPECT_EQ(start({program}), "[Bad]");
  EXPECT_EQ(report(CLSHIM_REPORT_LAST_SEEN).with("left-out").verdict, "none");
}

TEST_F(Guard, TheNextHelperIsTriedAndAProgramStartedThroughTheLinkerIsItsOwn) {
  // Started in this way, the leak check does not recognize the dynamic linker, and reports what that keeps.
  add_sanitizer_option("ASAN_OPTIONS", "detect_leaks=0");
  set_variable("CLSHIM_GUARD_HELPER", "");
  Fake::registered("Good");
  Fake::registered("Bad", {{"fault", "exit"}, {"at", "clGetDeviceIDs"}});
  const std::string program = copy_of(TEST_START_CLIENT, "bin/app");
  const std::string linker = clshim_impl::os::file_holding(reinterpret_cast<void*>(getauxval(AT_BASE))).c_str();
  EXPECT_EQ(start({linker, program, "own-helper"}), "[Good]");

  copy_of("/bin/true", "bin/clshim-helper");
  copy_of(TEST_HELPER, "libexec/clshim-helper");
  std::filesystem::permissions(program, std::filesystem::perms::owner_read);
  clshim_forget_verdicts();
  EXPECT_EQ(start({linker, program, "own-helper"}), "[Good]");
}

// The client has the run path $ORIGIN/own, which the helper has not.
TEST_F(Guard, TheHelperTriesTheFileThatTheRunPathOrTheProcessorPicks) {
  const std::string program = copy_of(TEST_START_CLIENT, "bin/app");
  const Config crashing = {{"fault", "exit"}, {"at", "clGetDeviceIDs"}};
  set_variable("CLSHIM_DRIVERS", "libbare.so:" + Fake::registered("Good").file);
  const Fake first("driver", "bin/own/libbare.so", crashing);
  EXPECT_EQ(start({program}), "[Good]");
  const Fake mended("driver", "bin/own/libbare.so", {{"name", "Plain"}});
  EXPECT_EQ(start({program}), "[Good][Plain]");
#ifdef __x86_64__
  const Fake faster("driver", "bin/own/glibc-hwcaps/x86-64-v2/libbare.so", crashing);
  EXPECT_EQ(start({program}), "[Good]");
#endif
}

#endif

}  // namespace
}  // namespace test
