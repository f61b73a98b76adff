// The guard, its cache, and the diagnosis that is built on them.
#include <thread>

#include "app/guard/protocol.hpp"
#include "app/guard/trials.hpp"
#include "diagnosis/diagnosis.hpp"
#include "kit/base.hpp"
#include "kit/os.hpp"
#include "support/guarded.hpp"
#include "support/starts.hpp"

namespace test {
namespace {

using testing::AllOf;

// A guarded start in another process, which shares the cache.
void start_another() { ASSERT_THAT(run({TEST_STATIC_CLIENT}).out, HasSubstr("constructor 0")); }

TEST_F(Guard, LeavesOutEachKindOfBadDriverAndNamesTheStep) {
  // Windows survives a crash in DllMain by itself.
  const std::vector<Strings> cases = {{"crash", "load", kIsWindows ? "refused" : "crash", "load"},
                                      {"crash", "clGetPlatformIDs", "crash", "list platforms"},
                                      {"exit", "clGetDeviceIDs", "exit", "list devices"},
                                      {"abort", "clBuildProgram", "crash", "build"},
                                      {"exit", "clEnqueueNDRangeKernel", "exit", "run"}};
  for (const Strings& c : cases) Fake::registered(c[0] + c[1], {{"fault", c[0]}, {"at", c[1]}});
  Fake::registered("Good");
  EXPECT_EQ(clFinish(Objects("Good").queue), CL_SUCCESS);
  const Seen seen = report();
  EXPECT_THAT(seen.platforms, ElementsAre("Good"));
  for (const Strings& c : cases) {
    const Finding finding = seen.about(path("vendors/" + c[0] + c[1] + ".icd"));
    EXPECT_EQ(finding.verdict + ", " + finding.step, c[2] + ", " + c[3]);
  }
  EXPECT_THAT(seen.with("exit").detail, HasSubstr("status 0"));
  EXPECT_THAT(seen.about(path("vendors/abortclBuildProgram.icd")).detail, HasSubstr("giving up"));
}

// A busy machine cannot change this result, since the only driver hangs anyway.
TEST_F(Guard, LeavesOutADriverThatHangs) {
  set_variable("CLSHIM_GUARD_TIMEOUT_MS", "200");
  set_variable("CLSHIM_DRIVERS", "registered");
  const Fake driver = bad_driver("clGetDeviceIDs", {{"fault", "hang"}});
  EXPECT_EQ(report().about(driver.icd).verdict, "hang");
  EXPECT_EQ(clshim_get_status(), CLSHIM_STATUS_UNSAFE);
}

TEST_F(Guard, TellsTheUserOnceOfEachDriverAndDeviceThatItTakesAway) {
  Fake::registered("Good");
  const Fake bad = bad_driver();
  const Fake wrong = Fake::registered("Wrong", {{"wrong", "1"}});
  const Ran ran = run({TEST_START_CLIENT});
  EXPECT_EQ(outcome_of(ran.out), "[Good]");
  EXPECT_THAT(clshim_impl::split_list(ran.error, '\n'),
              ElementsAre(HasSubstr(bad.icd + " crashed"), HasSubstr(wrong.icd + " computes a wrong result")));
}

TEST_F(Guard, SaysOnceThatItHasNoHelper) {
  take_helper_away();
  Fake::registered("A");
  Fake::registered("B");
  const Ran ran = run({TEST_START_CLIENT});
  EXPECT_EQ(outcome_of(ran.out), "[A][B]");
  EXPECT_THAT(clshim_impl::split_list(ran.error, '\n'), ElementsAre(HasSubstr("The guard needs clshim-helper")));
}

TEST_F(Guard, ADeviceWithACleanErrorOrAWrongResultIsReportedAndNotOffered) {
  const Fake failing = Fake::registered("Failing", {{"fault", "error"}, {"at", "clBuildProgram"}});
  const Fake wrong = Fake::registered("Wrong", {{"wrong", "1"}});
  const Seen diagnosis = report(CLSHIM_REPORT_DIAGNOSIS);
  EXPECT_EQ(diagnosis.status, CLSHIM_STATUS_NO_DEVICE);
  EXPECT_THAT(diagnosis.about(failing.icd).detail, HasSubstr("CL_OUT_OF_RESOURCES (-5) at the step \"build\""));
  EXPECT_THAT(diagnosis.about(wrong.icd).detail, HasSubstr("wrong result"));
  EXPECT_EQ(report().platforms.size(), 2U);
  cl_uint count = 0;
  EXPECT_EQ(clGetPlatformIDs(0, nullptr, &count), -1001);
  EXPECT_THAT(report().with("error").subject, testing::AnyOf(failing.icd, wrong.icd));
}

TEST_F(Guard, OfTwoThatClashTheGpuStays) {
  const Fake cpu = Fake::registered("A-cpu", {{"clash", "llvm"}});
  Fake::registered("B-bystander");
  const Fake gpu = Fake::registered("C-gpu", {{"clash", "llvm"}, {"type", "gpu"}});
  const Seen diagnosis = report(CLSHIM_REPORT_DIAGNOSIS);
  EXPECT_THAT(report().platforms, ElementsAre("C-gpu", "B-bystander"));
  for (const Seen& seen : {diagnosis, report()}) {
    EXPECT_EQ(seen.about(cpu.icd).verdict, "clash");
    EXPECT_THAT(seen.about(cpu.icd).detail, AllOf(HasSubstr(gpu.icd), Not(HasSubstr("bystander"))));
  }
}

TEST_F(Guard, WithOnlyABadDriverTheStatusSaysSo) {
  const Fake bad = Fake::registered("Bad", {{"fault", "crash"}, {"at", "clGetDeviceIDs"}});
  EXPECT_EQ(clshim_get_status(), CLSHIM_STATUS_UNSAFE);
  EXPECT_THAT(clshim_status_text(), HasSubstr(bad.icd + " crashed"));
}

TEST_F(Guard, ALibraryIsTriedAsAWhole) {
  set_variable("CLSHIM_DRIVERS", "");
  Fake::registered("Good");
  const Fake library = Fake::chosen({{"fault", "crash"}, {"at", "clBuildProgram"}});
  EXPECT_EQ(clshim_get_status(), CLSHIM_STATUS_UNSAFE);
  EXPECT_EQ(report().about(library.file).step, "build");
}

TEST_F(Guard, WhatADriverPrintsCannotCorruptTheResult) {
  const Fake loud = Fake::registered("Loud", {{"fault", "chatter"}, {"at", "clCreateContext"}});
  const Seen seen = report(CLSHIM_REPORT_DIAGNOSIS);
  EXPECT_EQ(seen.about(loud.icd).verdict, "ok");
  EXPECT_EQ(seen.about("forged").verdict, "none");
}

TEST_F(Guard, AMissingHelperIsReportedAndLoadingGoesOn) {
  set_variable("CLSHIM_GUARD_HELPER", path("absent"));
  Fake::registered("Good");
  EXPECT_EQ(report(CLSHIM_REPORT_DIAGNOSIS).status, CLSHIM_STATUS_FAILED);
  EXPECT_EQ(clshim_get_status(), CLSHIM_STATUS_READY);
  EXPECT_EQ(report().with("no-helper").subject, path("absent"));
}

TEST_F(Guard, AProgramThatIsNoHelperIsNotTakenForABadDriver) {
  set_variable("CLSHIM_GUARD_HELPER", TEST_STATIC_CLIENT);
  Fake::registered("Good", {{"marker", path("marker")}});
  EXPECT_THAT(report().with("no-helper").detail, HasSubstr("is not a helper"));
  EXPECT_EQ(clshim_get_status(), CLSHIM_STATUS_READY);
  EXPECT_EQ(loads(), 1U);
}

TEST_F(Guard, IsOffByDefault) {
  set_variable("CLSHIM_GUARD", "");
  Fake::registered("Good", {{"marker", path("marker")}});
  EXPECT_EQ(clshim_get_status(), CLSHIM_STATUS_READY);
  EXPECT_EQ(loads(), 1U);
  EXPECT_FALSE(exists(path("cache/clshim/verdicts")));
}

// The bad driver loads only in trials, so its marker counts them.
class Verdicts : public Guard {
 protected:
  Verdicts() { set_variable("CLSHIM_DRIVERS", "registered"); }  // or the library's trial would load it too
  Fake good = Fake::registered("Good");
  Fake bad = Fake::registered("Bad", {{"marker", path("marker")}, {"fault", "crash"}, {"at", "clGetPlatformIDs"}});
};

TEST_F(Verdicts, LastUntilTheFileChangesOrTheyAreForgotten) {
  start_another();
  start_another();
  EXPECT_EQ(loads(), 1U);
  write_file("Bad" TEST_LIBRARY_SUFFIX, read_file(bad.file) + "updated");
  start_another();
  EXPECT_EQ(loads(), 2U);
  clshim_forget_verdicts();
  start_another();
  EXPECT_EQ(loads(), 3U);
  // The diagnosis would also try the driver without each of these, and Meson sets the first.
  for (const char* name : {"LD_LIBRARY_PATH", "LD_PRELOAD", "GLIBC_TUNABLES", "DYLD_LIBRARY_PATH"})
    clshim_impl::os::unset_variable(name);
  EXPECT_EQ(report(CLSHIM_REPORT_DIAGNOSIS).about(bad.icd).verdict, "crash");
  // The diagnosis tries it, and then watches it fail. Where it cannot watch, it also tries an empty cache.
  EXPECT_THAT(loads(), testing::AnyOf(5U, 6U));
}

TEST_F(Verdicts, ACorruptFileIsRebuilt) {
  start_another();
  for (const std::string& file : clshim_impl::os::list_folder(path("cache/clshim/verdicts"))) {
    std::string bytes = read_file(file);
    bytes[bytes.size() - 5] ^= 1;
    write_file(file, bytes);
  }
  start_another();
  start_another();
  EXPECT_EQ(loads(), 2U);
}

TEST_F(Verdicts, ThoseOfAnOlderFormatAreClearedAwayWithoutAWord) {
  const std::string old = write_file("cache/clshim/verdicts/0123456789abcdef.verdict3", "as release 1.1.0 stored it");
  const std::string newer = write_file("cache/clshim/verdicts/0123456789abcdef.verdict99", "of a later release");
  remove_file("vendors/Bad.icd");
  EXPECT_EQ(run({TEST_STATIC_CLIENT}).error, "");
  EXPECT_FALSE(exists(old));
  EXPECT_TRUE(exists(newer));
}

TEST_F(Verdicts, ACacheThatCannotBeWrittenOnlyCostsTime) {
  write_file("cache", "a file where the folder should be");
  start_another();
  EXPECT_THAT(report().platforms, ElementsAre("Good"));
  EXPECT_EQ(loads(), 2U);
}

TEST_F(Verdicts, ConcurrentWritersLeaveWholeFiles) {
  std::vector<std::thread> threads(4);
  for (std::thread& thread : threads) {
    thread = std::thread([] { EXPECT_THAT(report(CLSHIM_REPORT_DIAGNOSIS).platforms, ElementsAre("Good")); });
  }
  for (std::thread& thread : threads) thread.join();
  const size_t trials = loads();
  EXPECT_THAT(report().platforms, ElementsAre("Good"));
  EXPECT_EQ(loads(), trials);
  EXPECT_THAT(clshim_impl::os::list_folder(path("cache/clshim/verdicts")), Each(testing::EndsWith(".verdict5")));
}

class StoredTrials : public testing::Test {
 protected:
  using End = clshim_impl::os::Child::End;
  static constexpr std::int64_t kStored = 1'000'000;

  bool store(const char* key, End end, const std::string& transcript = "", bool was_kept_waiting = false) {
    const std::string greeting = clshim_impl::guard::line({clshim_impl::guard::dialect()});
    return cache.store({key, {}}, {false, {end, was_kept_waiting, false, "", greeting + transcript, ""}}, kStored);
  }
  bool holds(const char* key, std::int64_t milliseconds_later) const {
    return cache.find({key, {}}, kStored + milliseconds_later).holds;
  }

  clshim_impl::guard::TrialCache cache{{}};
};

TEST_F(StoredTrials, AFailureLastsTenMinutesAndAPassUntilItIsDistrusted) {
  ASSERT_TRUE(store("pass", End::exited, "end\n") && store("crash", End::crashed));
  EXPECT_FALSE(store("busy", End::timed_out, "", true));
  EXPECT_TRUE(holds("pass", 100'000'000'000));
  EXPECT_TRUE(holds("crash", 599'999));
  EXPECT_FALSE(holds("crash", 600'000));
  cache.distrust_passes_until(kStored);
  EXPECT_FALSE(holds("pass", 1));
  EXPECT_TRUE(holds("crash", 1));
}

TEST_F(StoredTrials, NoneHoldsAfterTheClockWasPutBack) {
  ASSERT_TRUE(store("pass", End::exited, "end\n") && store("crash", End::crashed));
  EXPECT_FALSE(holds("pass", -1));
  EXPECT_FALSE(holds("crash", -1));
}

TEST_F(StoredTrials, ALongerDeadlineEndsAHangAndNoOtherFailure) {
  ASSERT_TRUE(store("hang", End::timed_out) && store("crash", End::crashed));
  EXPECT_TRUE(holds("hang", 1));
  clshim_impl::GuardSettings patient;
  patient.timeout *= 2;
  cache = clshim_impl::guard::TrialCache(patient);
  EXPECT_FALSE(holds("hang", 1));
  EXPECT_TRUE(holds("crash", 1));
}

TEST_F(Guard, AnExceptionIsAFaultOfItsDriverAndKeepsItsMessage) {
  Fake::registered("Good");
  const Strings steps = {"clGetPlatformIDs", "clGetDeviceIDs", "clBuildProgram"};
  for (const std::string& at : steps) bad_driver(at, {{"fault", "throw"}, {"says", "no {adapter} [" + at}}, at);
  for (const Seen& seen : {report(CLSHIM_REPORT_DIAGNOSIS), report()}) {
    EXPECT_THAT(seen.platforms, ElementsAre("Good"));
    for (const std::string& at : steps) {
      const Finding finding = seen.about(path("vendors/" + at + ".icd"));
      EXPECT_EQ(finding.verdict, "exception");
      EXPECT_THAT(finding.detail, HasSubstr(kReadsExceptionsOfDrivers ? ": no {adapter} [" + at : "exception"));
    }
    EXPECT_EQ(seen.about(path("vendors/clBuildProgram.icd")).step, "build");
  }
}

TEST_F(Guard, TheDevicesLastSeenAreListedWithoutLoading) {
  const Fake good = Fake::registered("Good", {{"marker", path("marker")}, {"type", "gpu"}});
  EXPECT_THAT(report(CLSHIM_REPORT_LAST_SEEN).platforms, IsEmpty());
  start_another();
  const size_t before = loads();
  write_file("Good" TEST_LIBRARY_SUFFIX, read_file(good.file) + "updated");
  std::this_thread::sleep_for(std::chrono::milliseconds(1100));
  const clshim_report* seen = clshim_create_report(CLSHIM_REPORT_LAST_SEEN);
  ASSERT_EQ(seen->platform_count, 1U);
  EXPECT_STREQ(seen->platforms[0]->devices[0]->name, "Good device");
  EXPECT_THAT(seen->platforms[0]->devices[0]->age_seconds, AllOf(testing::Ge(1), testing::Lt(100'000)));
  clshim_free_report(seen);
  EXPECT_EQ(loads(), before);
}

TEST_F(Guard, TheDiagnosisJudgesEachRegistrationAndLoadsNothingHere) {
  set_variable("CLSHIM_DRIVERS", path("vendors"));  // by name, so that the twin comes second
  const Fake good = Fake::registered("Good");
  const std::string twin = write_file("vendors/twin.icd", good.file);
  const std::string stale = write_file("vendors/stale.icd", "libnowhere" TEST_LIBRARY_SUFFIX);
  const Fake rusticl = Fake::registered("rusticl", {{"devices", ""}});
  const Seen seen = report(CLSHIM_REPORT_DIAGNOSIS);
  EXPECT_EQ(seen.about(good.icd).verdict, "ok");
  EXPECT_EQ(seen.about(twin).detail, "names the same driver as " + good.icd);
  EXPECT_THAT(seen.about(stale).detail, HasSubstr("not on the library search path"));
  EXPECT_EQ(seen.about(rusticl.icd).verdict, "no-devices");
  EXPECT_THAT(good.take_calls(), IsEmpty());
}

TEST(Protocol, AVerdictOfALaterHelperKeepsItsMeaning) {
  using namespace clshim_impl;
  const std::string text = guard::line({guard::dialect()}) +
                           guard::line({"finding", "2", "Bad", "", "", "not_invented_yet", "4", "1", "melts the card"});
  const guard::Transcript transcript = guard::read_transcript(text + guard::line({"end"}));
  EXPECT_FALSE(transcript.is_success());
  EXPECT_THAT(detail_of(transcript.report.findings.at(0)), HasSubstr("melts the card"));
}

TEST_F(Guard, TheDiagnosisSaysWhenThereIsNoLoader) {
  clshim_impl::AllSettings settings;
  settings.guard.helper = TEST_HELPER;
  clshim_impl::Journal journal;
  const clshim_impl::Subject absent(clshim_impl::Subject::Kind::library, "libAbsent.so.1", "libAbsent.so.1");
  const auto seen = clshim_impl::diagnosis::diagnose(settings, {{{absent}}, {}}, journal);
  EXPECT_EQ(seen.report.findings.at(0).verdict, clshim_impl::Verdict::no_loader);
  EXPECT_EQ(seen.conclusion.summary, "OpenCL is not available: the library libAbsent.so.1 is not installed.");
}

}  // namespace
}  // namespace test
