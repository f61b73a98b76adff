// A program that a driver ends recovers by itself.
#include "support/starts.hpp"

namespace test {
namespace {

using testing::AllOf;

class CrashMemory : public OnEachRoute {
 protected:
  void TearDown() override {}  // this process must not load the bad driver

  static Fake bad(const std::string& at = "clGetPlatformIDs", Config config = {}, const std::string& name = "Bad") {
    config.insert({{"fault", "exit"}, {"at", at}});
    return Fake::registered(name, config);
  }

  static void let_pass(std::chrono::hours time) {
    for (const std::string& name : notes()) {
      const auto note = std::filesystem::u8path(name);
      std::filesystem::last_write_time(note, std::filesystem::last_write_time(note) - time);
    }
  }

  Fake good = Fake::registered("Good");
};
INSTANTIATE_TEST_SUITE_P(Routes, CrashMemory, testing::ValuesIn(routes()), route_name);

TEST_P(CrashMemory, TheThirdStartWorksWhereverTheDriverDies) {
  for (const char* at : {"load", "clGetPlatformIDs", "clGetPlatformInfo", "clGetDeviceIDs", "clGetDeviceInfo"}) {
    if (kIsWindows && at == std::string("load")) continue;  // Wine cannot end a process from within DllMain
    bad(at);
    EXPECT_THAT(starts(4), ElementsAre(kDied, kDied, "[Good]", "[Good]")) << at;
    clshim_forget_verdicts();
  }
}

TEST_P(CrashMemory, WithASoleBadDriverTheProgramStartsWithoutOpenCl) {
  std::filesystem::remove(std::filesystem::u8path(good.icd));
  const Fake driver = bad("clGetDeviceIDs");
  EXPECT_THAT(starts(3), ElementsAre(kDied, kDied, ""));
  EXPECT_THAT(run({TEST_START_CLIENT}).out, AllOf(HasSubstr("not available"), HasSubstr(driver.icd + " is left out")));
}

TEST(CrashMemoryOfALibrary, ItIsLeftOutAsAWhole) {
  Fake::chosen({{"fault", "exit"}, {"at", "clGetDeviceIDs"}, {"name", "Whole"}});
  EXPECT_THAT(starts(3), ElementsAre(kDied, kDied, ""));
  write_file("chosen" TEST_LIBRARY_SUFFIX, read_file(Fake::chosen({{"name", "Whole"}}).file) + "updated");
  EXPECT_EQ(start(), "[Whole]");
}

TEST_P(CrashMemory, SaysWhichDriverWhyForWhomAndHowToGetItBack) {
  const Fake driver = bad();
  starts(2);
  const auto tells_all = AllOf(HasSubstr(driver.icd), HasSubstr("start_client"), HasSubstr("list platforms"),
                               HasSubstr("7 days"), HasSubstr("clshim-probe --forget"));
  EXPECT_THAT(run({TEST_START_CLIENT}).out, AllOf(HasSubstr("is available"), tells_all));
  set_variable("CLSHIM_GUARD_HELPER", TEST_HELPER);
  for (const Seen& seen : {report(CLSHIM_REPORT_DIAGNOSIS), report(CLSHIM_REPORT_LAST_SEEN)}) {
    const Finding finding = seen.with("left-out");
    EXPECT_THAT(finding.subject + finding.detail + finding.remedy, tells_all);
  }
}

TEST_P(CrashMemory, AnotherProgramKeepsTheDriver) {
  bad("clGetPlatformIDs", {{"while", write_file("trouble", "")}});
  starts(2);
  std::filesystem::remove(std::filesystem::u8path(path("trouble")));
  EXPECT_EQ(report().platforms.size(), 2U);
  EXPECT_EQ(start(), "[Good]");
}

TEST_P(CrashMemory, ADriverComesBackWhenItChangesOrIsForgotten) {
  const Fake driver = bad();
  EXPECT_EQ(starts(3).back(), "[Good]");
  clshim_forget_verdicts();
  EXPECT_THAT(starts(3), ElementsAre(kDied, kDied, "[Good]"));
  write_file("Bad" TEST_LIBRARY_SUFFIX, read_file(Fake::registered("Bad").file) + "updated");
  EXPECT_EQ(start(), "[Bad][Good]");
  EXPECT_THAT(notes(), IsEmpty());
}

TEST_P(CrashMemory, AfterSevenDaysItHasOneNewTry) {
  bad("clGetPlatformIDs", {{"while", write_file("trouble", "")}});
  starts(3);
  let_pass(std::chrono::hours(7 * 24 - 1));
  EXPECT_EQ(start(), "[Good]");
  let_pass(std::chrono::hours(2));
  EXPECT_THAT(starts(2), ElementsAre(kDied, "[Good]"));
  let_pass(std::chrono::hours(30 * 24));
  std::filesystem::remove(std::filesystem::u8path(path("trouble")));
  EXPECT_EQ(start(), "[Bad][Good]");
  EXPECT_THAT(notes(), IsEmpty());
}

TEST_P(CrashMemory, SingleDeathsBetweenGoodStartsChangeNothing) {
  for (const char* at :
       {"clGetPlatformIDs", "clGetDeviceInfo", "clGetDeviceInfo", "clGetDeviceIDs", "clGetPlatformIDs"}) {
    const std::string conf = std::string("name=Good\nfault=exit\nat=") + at + "\nwhile=" + write_file("trouble", "");
    write_file("Good" TEST_LIBRARY_SUFFIX ".conf", conf);
    EXPECT_EQ(start(), kDied) << at;
    std::filesystem::remove(std::filesystem::u8path(path("trouble")));
    EXPECT_EQ(start(), "[Good]") << at;
    EXPECT_THAT(notes(), IsEmpty()) << at;
  }
}

TEST_P(CrashMemory, EachFurtherBadDriverCostsAtMostTwoStarts) {
  bad();
  bad("clGetPlatformIDs", {}, "Worse");
  const Strings outcomes = starts(6);
  EXPECT_EQ(std::count(outcomes.begin(), outcomes.end(), kDied), GetParam() == Route::direct ? 4 : 3);
  EXPECT_EQ(outcomes.back(), "[Good]");
}

TEST_P(CrashMemory, AnExitFromAnotherThreadIsNoDeath) {
  Fake::registered("Slow", {{"fault", "slow"}, {"at", "clGetPlatformIDs"}, {"marker", path("marker")}});
  for (int turn = 0; turn < 3; ++turn) {
    std::filesystem::remove(std::filesystem::u8path(path("marker")));
    run({TEST_START_CLIENT, "exit-meanwhile", path("marker")});
    EXPECT_THAT(notes(), IsEmpty());
  }
  EXPECT_EQ(start(), "[Good][Slow]");
}

TEST_P(CrashMemory, CanBeTurnedOff) {
  bad();
  starts(2);
  set_variable("CLSHIM_RECOVER", "0");
  const size_t before = notes().size();
  EXPECT_EQ(start(), kDied);
  EXPECT_EQ(notes().size(), before);
}

TEST_P(CrashMemory, DamagedNotesAndAnUnusableFolderDoNoHarm) {
  write_file("cache", "a file where the folder should be");
  EXPECT_EQ(run({TEST_START_CLIENT}).error, "");
  EXPECT_EQ(start(), "[Good]");
  std::filesystem::remove(std::filesystem::u8path(path("cache")));
  write_file("cache/clshim/starts/empty.note1", "");
  write_file("cache/clshim/starts/noise.note1", "\t\\\n\xff\t9\t99\t2\nfile\n");
  EXPECT_EQ(start(), "[Good]");
}

TEST_P(CrashMemory, WithTheGuardItCoversContextsAndBuildsAndRevokesTheVerdict) {
  set_variable("CLSHIM_GUARD", "1");
  set_variable("CLSHIM_GUARD_HELPER", TEST_HELPER);
  for (const char* at : {"clCreateContext", "clBuildProgram"}) {
    bad(at, {{"only", "application"}});
    EXPECT_THAT(starts(3, {TEST_START_CLIENT, "build"}), ElementsAre(kDied, kDied, "[Good]")) << at;
    clshim_forget_verdicts();
  }
  // The fault appears after the trial, with no change to any file. The next trial finds it.
  bad("clBuildProgram", {{"while", path("trouble")}});
  EXPECT_EQ(start({TEST_START_CLIENT, "build"}), "[Bad][Good]");
  write_file("trouble", "");
  EXPECT_THAT(starts(2, {TEST_START_CLIENT, "build"}), ElementsAre(kDied, "[Good]"));
}

}  // namespace
}  // namespace test
