// The crash memory and the guard among real processes: kills, crowds, bundles and the dynamic linker.
#include <fcntl.h>
#include <sched.h>
#include <sys/auxv.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <random>
#include <thread>

#include "os/libraries.hpp"
#include "support/guarded.hpp"
#include "support/starts.hpp"

namespace test {
namespace {

using namespace std::chrono_literals;

pid_t launch(const std::string& output = "output") {
  const std::string file = write_file(output, "");
  const pid_t child = fork();
  if (child != 0) return child;
  dup2(open(file.c_str(), O_WRONLY), STDOUT_FILENO);
  execl(TEST_START_CLIENT, TEST_START_CLIENT, nullptr);
  std::_Exit(EXIT_FAILURE);
}

// Whether the signal came in time to end it.
bool kill_and_reap(pid_t process) {
  int status = 0;
  kill(process, SIGKILL);
  waitpid(process, &status, 0);
  return WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL;
}

Strings start_together(size_t count) {
  std::vector<pid_t> all(count);
  for (size_t i = 0; i < count; ++i) all[i] = launch("output" + std::to_string(i));
  Strings outcomes(count);
  for (size_t i = 0; i < count; ++i) {
    waitpid(all[i], nullptr, 0);
    outcomes[i] = outcome_of(read_file(path("output" + std::to_string(i))));
  }
  return outcomes;
}

class Kills : public OnEachRoute {
 protected:
  void TearDown() override {}
};
INSTANTIATE_TEST_SUITE_P(Routes, Kills, testing::ValuesIn(routes()), route_name);

// A sound driver may be lost only to two deaths with no whole start between them, and then it is given back.
TEST_P(Kills, AtRandomMomentsLoseNoSoundDriverToOneDeathAndNeverFailThreeStarts) {
  Fake::registered("A", {{"fault", "slow"}, {"delay", "1"}, {"at", "clGetPlatformIDs"}});
  Fake::registered("Bad", {{"fault", "exit"}, {"at", "clGetDeviceIDs"}, {"while", path("trouble")}});
  Fake::registered("C", {{"fault", "slow"}, {"delay", "1"}, {"at", "clGetDeviceIDs"}});
  const auto began = std::chrono::steady_clock::now();
  ASSERT_EQ(start_together(1)[0], "[A][Bad][C]");
  const auto whole_start = std::chrono::steady_clock::now() - began;

  std::mt19937 random(12);
  int kills = 0;
  int kills_in_drivers = 0;
  for (int round = 0; kills < 200; ++round) {
    const bool has_bad_driver = round % 2 == 1;
    std::filesystem::remove(path("trouble"));
    if (has_bad_driver) write_file("trouble", "");
    clshim_forget_verdicts();
    int deaths = 0;
    int failures = 0;
    for (int turn = 0; turn < 10; ++turn) {
      if (random() % 2 == 0) {
        const size_t before = notes().size();
        const pid_t victim = launch();
        std::this_thread::sleep_for(whole_start * (random() % 100) / 100);
        kills += kill_and_reap(victim) ? 1 : 0;
        kills_in_drivers += notes().size() > before ? 1 : 0;
        ++deaths;
        continue;
      }
      const std::string outcome = start_together(1)[0];
      if (outcome == kDied) {
        ++deaths;
        ASSERT_TRUE(has_bad_driver && ++failures < 3) << "round " << round;
        continue;
      }
      if (outcome != (has_bad_driver ? "[A][C]" : "[A][Bad][C]")) {
        ASSERT_GE(deaths, 2) << "round " << round << ": " << outcome;
        break;
      }
      deaths = failures = 0;
    }
  }
  EXPECT_GT(kills_in_drivers, 10);
}

TEST_P(Kills, InstancesThatRunOrAreKilledTogetherCostNoDriver) {
  Fake::registered(
      "Good", {{"fault", "hang"}, {"at", "clGetPlatformIDs"}, {"while", path("trouble")}, {"notes", path("inside")}});
  for (int round = 0; round < 2; ++round) {
    write_file("trouble", "");
    std::vector<pid_t> instances;
    Strings strays;
    for (int i = 0; i < 3; ++i) {
      write_file("inside", "");
      instances.push_back(launch());
      while (read_file(path("inside")).empty()) std::this_thread::sleep_for(2ms);
      strays.push_back(clshim_core::split(read_file(path("inside")), ' ').at(3));
    }
    std::filesystem::remove(path("trouble"));
    EXPECT_EQ(start(), "[Good]");
    for (const pid_t instance : instances) EXPECT_TRUE(kill_and_reap(instance));
    EXPECT_EQ(notes().size(), 3U);
    EXPECT_EQ(start(), "[Good]");
    EXPECT_THAT(notes(), IsEmpty()) << "the children that the driver forked must not keep the notes locked";
    for (const std::string& stray : strays) kill(std::stoi(stray), SIGKILL);
  }
}

TEST_F(Guard, ALimitOnFileSizesOnlyCostsTheCaches) {
  Fake::registered("Good");
  EXPECT_EQ(start({"/bin/sh", "-c", "(ulimit -f 0; exec \"$0\") | cat", TEST_START_CLIENT}), "[Good]");
}

TEST_F(Guard, PassingTroubleIsNotRemembered) {
  for (const Config& trouble : {Config{{"fault", "kill"}}, Config{{"fault", "abort"}, {"says", "std::bad_alloc"}},
                                Config{{"fault", "abort"}, {"says", "write: No space left on device"}}}) {
    Config config = {{"at", "clBuildProgram"}, {"while", write_file("trouble", "")}};
    config.insert(trouble.begin(), trouble.end());
    Fake::registered("Good", config);
    clshim_forget_verdicts();
    EXPECT_EQ(start(), "");
    std::filesystem::remove(path("trouble"));
    EXPECT_EQ(start(), "[Good]");
  }
}

TEST_F(Guard, AFailureHoldsOnlyUnderTheSameLimitsAndPrograms) {
  set_variable("PATH", path("bin") + ':' + clshim_core::os::variable("PATH"));
  Fake::registered("Good", {{"fault", "abort"}, {"at", "clBuildProgram"}, {"while", write_file("trouble", "")}});
  EXPECT_EQ(start(), "");
  std::filesystem::remove(path("trouble"));
  EXPECT_EQ(start(), "");
  write_file("bin/ld", "");
  EXPECT_EQ(start(), "[Good]");

  clshim_forget_verdicts();
  write_file("trouble", "");
  EXPECT_EQ(start({"/bin/sh", "-c", "ulimit -n 200; exec \"$0\"", TEST_START_CLIENT}), "");
  std::filesystem::remove(path("trouble"));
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
  const int daemon = std::stoi(clshim_core::split(read_file(path("notes")), ' ').at(3));
  EXPECT_NE(kill(daemon, SIGKILL), 0);
}

// These copy programs, or rely on the machine's own dynamic linker and scheduler.
#if TEST_HAS_SYSTEM_LOADER

TEST_F(Guard, ADeadlineAllowsForABusyMachine) {
  set_variable("CLSHIM_DRIVERS", "registered");
  set_variable("CLSHIM_GUARD_TIMEOUT_MS", "1000");
  cpu_set_t one;
  CPU_ZERO(&one);
  CPU_SET(sched_getcpu(), &one);
  ASSERT_EQ(sched_setaffinity(0, sizeof one, &one), 0);
  // The driver needs a quarter of the deadline, and gets an eighth of the core.
  Fake::registered("Good", {{"fault", "burn"}, {"at", "clBuildProgram"}});
  std::atomic<bool> is_over{false};
  std::vector<std::thread> rivals(7);
  for (std::thread& rival : rivals) {
    rival = std::thread([&] {
      while (!is_over) {
      }
    });
  }
  EXPECT_EQ(start(), "[Good]");
  is_over = true;
  for (std::thread& rival : rivals) rival.join();
}

TEST_F(Guard, AVerdictBelongsToItsHelper) {
  Fake::registered("Good", {{"fault", "abort"}, {"at", "clBuildProgram"}, {"while", write_file("trouble", "")}});
  set_variable("CLSHIM_GUARD_HELPER", "");
  EXPECT_EQ(start({TEST_START_CLIENT, "own-helper"}), "");
  std::filesystem::remove(path("trouble"));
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

TEST_F(Guard, VerdictsAndDeathsFollowABundleThatMoves) {
  set_variable("CLSHIM_GUARD_HELPER", "");
  const Fake good("driver", "good.so", {{"name", "Good"}, {"marker", path("marker")}});
  const Fake bad("driver", "bad.so", {{"fault", "exit"}, {"at", "clGetDeviceIDs"}, {"only", "application"}});
  Strings outcomes;
  std::vector<size_t> counts;
  for (const std::string mount : {"one", "two", "three", "four", "five"}) {
    for (const std::string file : {"good.so", "good.so.conf", "bad.so", "bad.so.conf"}) {
      copy_of(path(file), (mount + "/usr/lib/").append(file));
    }
    set_variable("CLSHIM_DRIVERS", path(mount + "/usr/lib/good.so:") + path(mount + "/usr/lib/bad.so"));
    outcomes.push_back(start({copy_of(TEST_START_CLIENT, mount + "/usr/bin/app"), "own-helper"}));
    counts.push_back(loads());
    if (mount == "two") std::this_thread::sleep_for(1100ms);  // a death revokes the verdicts of its second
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
  std::filesystem::remove(path("trouble"));
  write_file("bin/app", read_file(program) + "updated");
  EXPECT_EQ(start({program}), "[Bad]");
  EXPECT_THAT(notes(), IsEmpty());
}

TEST_F(Guard, TheNextHelperIsTriedAndAProgramStartedThroughTheLinkerIsItsOwn) {
  set_variable("CLSHIM_GUARD_HELPER", "");
  Fake::registered("Good");
  Fake::registered("Bad", {{"fault", "exit"}, {"at", "clGetDeviceIDs"}});
  const std::string program = copy_of(TEST_START_CLIENT, "bin/app");
  const std::string linker = clshim_core::os::image_path(reinterpret_cast<void*>(getauxval(AT_BASE)));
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
