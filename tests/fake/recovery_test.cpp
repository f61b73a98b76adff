// A program that a driver ends recovers by itself, and a sound driver is never lost.
#include "support/starts.hpp"

namespace test {
namespace {

using testing::AllOf;

using Recovery = Starts;
TEST_STARTS_ON_EACH_ROUTE(Recovery);

TEST_P(Recovery, TheSecondStartWorksWhereverTheDriverDies) {
  for (const char* at :
       {"load", "clGetPlatformIDs", "clGetPlatformInfo", "clGetDeviceIDs", "clGetDeviceInfo", "clCreateContext"}) {
    if (kIsWindows && at == std::string("load")) continue;  // Windows survives a crash in DllMain by itself
    bad_driver(at);
    EXPECT_THAT(starts(3), ElementsAre(kDied, "[Good]", "[Good]")) << at;
    clshim_forget_verdicts();
  }
}

TEST_P(Recovery, TheSecondStartWorksWithAnyNumberOfBadDrivers) {
  bad_driver("clGetPlatformIDs", {{"fault", "exit"}}, "Exiting");
  bad_driver("clGetDeviceIDs", {{"fault", "abort"}}, "Aborting");
  bad_driver("clGetDeviceIDs", {{"fault", "throw"}}, "Throwing");
  Fake::registered("Gpu", {{"clash", "llvm"}, {"type", "gpu"}});
  Fake::registered("Rival", {{"clash", "llvm"}});
  EXPECT_THAT(starts(3), ElementsAre(kDied, "[Good][Gpu]", "[Good][Gpu]"));
}

TEST_P(Recovery, WithASoleBadDriverTheProgramStartsWithoutOpenCl) {
  remove_file("vendors/Good.icd");
  const Fake driver = bad_driver("clGetDeviceIDs");
  EXPECT_THAT(starts(2), ElementsAre(kDied, ""));
  EXPECT_THAT(run({TEST_START_CLIENT}).out, AllOf(HasSubstr("not available"), HasSubstr(driver.icd + " is left out")));
}

TEST(RecoveryOfALibrary, ItIsLeftOutAsAWhole) {
  set_variable("CLSHIM_GUARD_HELPER", TEST_HELPER);
  Fake::chosen({{"fault", "exit"}, {"at", "clGetDeviceIDs"}, {"name", "Whole"}});
  EXPECT_THAT(starts(3), ElementsAre(kDied, "", ""));
  write_file("chosen" TEST_LIBRARY_SUFFIX, read_file(Fake::chosen({{"name", "Whole"}}).file) + "updated");
  EXPECT_EQ(start(), "[Whole]");
}

TEST_P(Recovery, SaysWhichDriverWhyForWhomAndHowToGetItBack) {
  const Fake driver = bad_driver();
  start();
  const auto tells_all = AllOf(HasSubstr(driver.icd), HasSubstr("start_client"), HasSubstr("crashed"),
                               HasSubstr("list platforms"), HasSubstr("CLSHIM_RECOVER=0"));
  for (int turn = 0; turn < 2; ++turn) {
    const Ran ran = run({TEST_START_CLIENT});
    EXPECT_THAT(clshim_impl::split_list(ran.error, '\n'), ElementsAre(tells_all));
    EXPECT_THAT(ran.out, AllOf(HasSubstr("is available"), tells_all));
  }
  for (const Seen& seen : {report(CLSHIM_REPORT_DIAGNOSIS), report(CLSHIM_REPORT_LAST_SEEN)}) {
    const Finding finding = seen.with("left-out");
    EXPECT_THAT(finding.subject + finding.detail + finding.remedy, tells_all);
  }
}

TEST_P(Recovery, DeletingTheFolderThatItNamesGivesTheDriverBack) {
  bad_driver("clGetPlatformIDs", {{"while", write_file("trouble", "")}});
  start();
  const std::string line(clshim_impl::trim(run({TEST_START_CLIENT}).error));
  remove_file("trouble");
  EXPECT_EQ(start(), "[Good]");
  const std::string_view folder = clshim_impl::text_after(line, "delete the folder ");
  ASSERT_THAT(std::string(folder), StartsWith(path("cache")));
  std::filesystem::remove_all(std::filesystem::u8path(folder.substr(0, folder.size() - 1)));
  EXPECT_EQ(start(), "[Bad][Good]");
}

TEST_P(Recovery, ATrialMakesNoContextUnlessAStartEndedInOne) {
  bad_driver("clCreateContext", {{"only", "trial"}}, "Unused");
  bad_driver("clGetDeviceIDs");
  EXPECT_THAT(starts(2), ElementsAre(kDied, "[Good][Unused]"));
}

TEST_P(Recovery, AnEndInOneDriversContextConvictsNoOther) {
  bad_driver("clCreateContext", {{"only", "trial"}}, "Unused");
  bad_driver("clCreateContext");
  EXPECT_THAT(starts(3), ElementsAre(kDied, "[Good][Unused]", "[Good][Unused]"));
}

TEST_P(Recovery, ADriverThatHasWorkedGoesOnlyAfterTwoEndsInARow) {
  bad_driver("clGetPlatformIDs", {{"fault", "exit"}, {"while", path("trouble")}});
  for (int round = 0; round < 2; ++round) {
    EXPECT_EQ(start(), "[Bad][Good]");
    write_file("trouble", "");
    EXPECT_EQ(start(), kDied);
    remove_file("trouble");
  }
  write_file("trouble", "");
  EXPECT_THAT(starts(2), ElementsAre(kDied, "[Good]"));
}

TEST_P(Recovery, WhatHasWorkedWithOtherFilesOrVariablesGoesAfterOneEnd) {
  const Fake driver = bad_driver("clGetPlatformIDs", {{"while", path("trouble")}});
  for (const bool changes_file : {true, false}) {
    EXPECT_EQ(start(), "[Bad][Good]");
    write_file("trouble", "");
    if (changes_file) write_file(driver.file, read_file(driver.file) + "updated");
    if (!changes_file) set_variable("HSA_XNACK", "1");
    EXPECT_THAT(starts(2), ElementsAre(kDied, "[Good]"));
    remove_file("trouble");
    clshim_forget_verdicts();
  }
}

TEST_P(Recovery, AnotherProgramKeepsTheDriver) {
  bad_driver("clGetPlatformIDs", {{"while", write_file("trouble", "")}});
  starts(2);
  remove_file("trouble");
  EXPECT_EQ(report().platforms.size(), 2U);
  EXPECT_EQ(start(), "[Good]");
}

TEST_P(Recovery, ADriverComesBackWhenItChangesOrIsForgotten) {
  bad_driver();
  EXPECT_EQ(starts(2).back(), "[Good]");
  clshim_forget_verdicts();
  EXPECT_THAT(starts(2), ElementsAre(kDied, "[Good]"));
  write_file("Bad" TEST_LIBRARY_SUFFIX, read_file(Fake::registered("Bad").file) + "updated");
  EXPECT_EQ(start(), "[Bad][Good]");
  EXPECT_THAT(records(), IsEmpty());
}

TEST_P(Recovery, DeathsThatNoTrialRepeatsChangeNothing) {
  bad_driver("clGetPlatformIDs", {{"fault", "exit"}, {"only", "application"}, {"while", write_file("trouble", "")}});
  EXPECT_THAT(starts(4), Each(kDied));
  remove_file("trouble");
  const Ran ran = run({TEST_START_CLIENT});
  EXPECT_EQ(outcome_of(ran.out) + ran.error, "[Bad][Good]");
  EXPECT_THAT(records(), IsEmpty());
}

TEST_P(Recovery, AnEarlierPassDoesNotOutweighANewDeath) {
  bad_driver("clGetPlatformIDs", {{"while", write_file("trouble", "")}});
  EXPECT_EQ(start(), kDied);
  remove_file("trouble");
  EXPECT_EQ(start(), "[Bad][Good]");
  write_file("trouble", "");
  EXPECT_THAT(starts(3), ElementsAre(kDied, kDied, "[Good]"));
}

TEST_P(Recovery, AnExitOrACrashOfAnotherThreadCostsNoDriver) {
  waiting_driver();
  for (const char* ending : {"meanwhile:exit", "meanwhile:crash", "meanwhile:crash", "meanwhile:exit"}) {
    remove_file("reached");
    EXPECT_EQ(start({TEST_START_CLIENT, ending}), kDied);
  }
  remove_file("waiting");
  EXPECT_EQ(start(), "[Good][Waiting]");
}

TEST_P(Recovery, CanBeTurnedOff) {
  bad_driver();
  starts(2);
  set_variable("CLSHIM_RECOVER", "0");
  const Strings before = records();
  EXPECT_EQ(start(), kDied);
  EXPECT_EQ(records(), before);
}

TEST_P(Recovery, DamagedRecordsAndAnUnusableFolderDoNoHarm) {
  write_file("cache", "a file where the folder should be");
  EXPECT_EQ(run({TEST_START_CLIENT}).error, "");
  EXPECT_EQ(start(), "[Good]");
  remove_file("cache");
  bad_driver("clGetPlatformIDs", {{"while", write_file("trouble", "")}});
  starts(2);
  remove_file("trouble");
  for (const char* damage : {"", "caught\t", "\t\\\n\xff\t9\t99\t2\nfile\ncaught\tSIGSEGV\n"}) {
    for (const std::string& record : records()) write_file(record, damage);
    EXPECT_EQ(start(), "[Bad][Good]") << damage;
  }
}

TEST_P(Recovery, RecordsOfAnOlderFormatConvictNobodyAndAreClearedAway) {
  bad_driver("clGetPlatformIDs", {{"while", write_file("trouble", "")}});
  starts(2);
  remove_file("trouble");
  const std::string record = records().at(0);
  ASSERT_TRUE(clshim_impl::os::rename_file(record, clshim_impl::replace_all(record, ".out3", ".out2")));
  const Ran ran = run({TEST_START_CLIENT});
  EXPECT_EQ(outcome_of(ran.out) + ran.error, "[Bad][Good]");
  EXPECT_THAT(records(), IsEmpty());
}

TEST_P(Recovery, ADriverThatHasFailedStaysOutIfTheHelperGoesMissing) {
  bad_driver("clGetPlatformIDs", {{"fault", "exit"}});
  EXPECT_THAT(starts(2), ElementsAre(kDied, "[Good]"));
  take_helper_away();
  EXPECT_THAT(starts(2), Each("[Good]"));
}

TEST_P(Recovery, TheProgramsOwnMistakeCostsNoDriver) {
  add_sanitizer_option("UBSAN_OPTIONS", "halt_on_error=0");  // so that the mistake ends in a crash
  for (const char* helper : {TEST_HELPER, "/absent"}) {
    set_variable("CLSHIM_GUARD_HELPER", helper);
    EXPECT_THAT(starts(3, {TEST_START_CLIENT, "mistake"}), Each(kDied));
    const Ran ran = run({TEST_START_CLIENT});
    EXPECT_EQ(outcome_of(ran.out) + ran.error, "[Good]");
  }
}

TEST_P(Recovery, KeepsAllOfItsFilesInTheChosenFolder) {
  set_variable("CLSHIM_CACHE_DIR", path("chosen folder"));
  bad_driver();
  EXPECT_THAT(starts(2), ElementsAre(kDied, "[Good]"));
  EXPECT_THAT(records("chosen folder"), testing::SizeIs(1));
  clshim_forget_verdicts();
  EXPECT_THAT(records("chosen folder"), IsEmpty());
  EXPECT_FALSE(exists(path("cache")));
}

TEST_P(Recovery, ADriverThatThrowsWhileItStartsIsLeftOutAtOnce) {
  add_sanitizer_option("ASAN_OPTIONS", "detect_leaks=0");  // ocl-icd leaks when an exception passes through it
  const char* const message = kReadsExceptionsOfDrivers ? ": no adapter" : "";
  for (const char* order : {"devices", "none"}) {
    set_variable("OCL_ICD_PLATFORM_SORT", order);
    for (const char* at : {"clGetPlatformIDs", "clGetPlatformInfo", "clGetDeviceIDs", "clGetDeviceInfo"}) {
      const Fake driver = bad_driver(at, {{"fault", "throw"}});
      clshim_forget_verdicts();
      for (int turn = 0; turn < 2; ++turn) {
        const Ran ran = run({TEST_START_CLIENT});
        EXPECT_EQ(outcome_of(ran.out), "[Good]") << at;
        EXPECT_THAT(ran.error, AllOf(HasSubstr("Bad"), HasSubstr("exception"), HasSubstr(message))) << at;
      }
    }
  }
  bad_driver("clGetDeviceIDs", {{"fault", "throw_number"}});
  clshim_forget_verdicts();
  EXPECT_THAT(starts(2), Each("[Good]"));
}

using CaughtInTheAct = Starts;
TEST_STARTS_ON_EACH_ROUTE(CaughtInTheAct);

TEST_P(CaughtInTheAct, WithoutAHelperTheThirdStartWorks) {
  take_helper_away();
  for (const char* fault : {"crash", "abort"}) {
    for (const char* at : {"clGetPlatformIDs", "clGetDeviceIDs"}) {
      bad_driver(at, {{"fault", fault}});
      clshim_forget_verdicts();
      EXPECT_THAT(starts(4), ElementsAre(kDied, kDied, "[Good]", "[Good]")) << fault << " at " << at;
    }
  }
  age(records(), std::chrono::hours(48));
  EXPECT_THAT(run({TEST_START_CLIENT}).error, AllOf(HasSubstr("Bad.icd is left out"), HasSubstr("list devices")));
  write_file("Bad" TEST_LIBRARY_SUFFIX, read_file(Fake::registered("Bad").file) + "updated");
  EXPECT_EQ(start(), "[Bad][Good]");
  EXPECT_THAT(records(), IsEmpty());
}

TEST_P(CaughtInTheAct, ThatHoldsOnlyWithTheSameVariables) {
  take_helper_away();
  bad_driver("clGetDeviceIDs", {{"while_set", "HSA_XNACK"}});
  set_variable("HSA_XNACK", "1");
  EXPECT_THAT(starts(3), ElementsAre(kDied, kDied, "[Good]"));
  set_variable("HSA_XNACK", "");
  EXPECT_EQ(start(), "[Bad][Good]");
  set_variable("HSA_XNACK", "1");
  EXPECT_EQ(start(), "[Good]");
}

TEST_P(CaughtInTheAct, WithTheGuardThatCoversTheProgramsOwnBuildsForADay) {
  set_variable("CLSHIM_GUARD", "1");
  for (const char* fault : {"crash", kIsWindows ? "abort" : "overflow"}) {
    bad_driver("clBuildProgram", {{"fault", fault}, {"only", "application"}});
    clshim_forget_verdicts();
    EXPECT_THAT(starts(3, {TEST_START_CLIENT, "build"}), ElementsAre(kDied, kDied, "[Good]")) << fault;
  }
  age(records(), std::chrono::hours(23));
  EXPECT_EQ(start(), "[Good]");
  age(records(), std::chrono::hours(2));
  EXPECT_EQ(start(), "[Bad][Good]");
}

}  // namespace
}  // namespace test
