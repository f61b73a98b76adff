// What a settings dialog needs: a start that does not block, and a report that names the cause.
#include <clocale>
#include <future>
#include <thread>

#include "support/guarded.hpp"
#include "support/starts.hpp"

namespace test {
namespace {

using testing::AllOf;

std::future<clshim_status> start_in_background() {
  auto* const promise = new std::promise<clshim_status>;
  std::future<clshim_status> future = promise->get_future();
  const auto keep = [](clshim_status status, void* kept) {
    std::unique_ptr<std::promise<clshim_status>>(static_cast<std::promise<clshim_status>*>(kept))->set_value(status);
  };
  EXPECT_EQ(clshim_start_in_background(keep, promise), CL_SUCCESS);
  return future;
}

std::string text_of(const clshim_report* report) {
  const std::unique_ptr<char, decltype(&clshim_free_text)> text(clshim_report_text(report, 0), &clshim_free_text);
  clshim_free_report(report);
  return text.get();
}

TEST_F(Guard, PeekingStartsNothing) {
  Fake::registered("Good", {{"marker", path("marker")}});
  EXPECT_EQ(clshim_peek_status(), CLSHIM_STATUS_UNKNOWN);
  EXPECT_EQ(loads(), 0U);
  EXPECT_EQ(start_in_background().get(), CLSHIM_STATUS_READY);
  EXPECT_EQ(clshim_peek_status(), CLSHIM_STATUS_READY);
  EXPECT_EQ(start_in_background().get(), CLSHIM_STATUS_READY);
}

TEST_F(Guard, ATrialThatIsGivenUpEndsAndCountsAgainstNoDriver) {
  const Fake slow = Fake::registered("Slow", {{"fault", "hang"},
                                              {"at", "clGetPlatformIDs"},
                                              {"marker", path("marker")},
                                              {"while", write_file("trouble", "")}});
  std::future<clshim_status> status = start_in_background();
  EXPECT_EQ(clshim_set_option("guard", "0"), CL_INVALID_OPERATION);
  wait_until([] { return loads() > 0; });
  EXPECT_EQ(clshim_peek_status(), CLSHIM_STATUS_LOADING);
  clshim_give_up_trials();
  EXPECT_EQ(status.get(), CLSHIM_STATUS_UNSAFE);
  EXPECT_EQ(report().about(slow.icd).verdict, "given-up");
  std::filesystem::remove(std::filesystem::u8path(path("trouble")));
  EXPECT_EQ(start(), "[Slow]");
}

TEST_F(Guard, ALocaleThatIsSetDuringABackgroundStartStays) {
  waiting_driver();
  std::future<clshim_status> status = start_in_background();
  wait_until([] { return exists(path("reached")); });
  ASSERT_NE(std::setlocale(LC_ALL, kIsWindows ? "German" : "C.UTF-8"), nullptr);
  const std::string chosen = std::setlocale(LC_ALL, nullptr);
  remove_file("waiting");
  EXPECT_EQ(status.get(), CLSHIM_STATUS_READY);
  EXPECT_EQ(std::setlocale(LC_ALL, nullptr), chosen);
}

TEST_F(Guard, GivingUpSparesLaterTrials) {
  Fake::registered("Good");
  clshim_give_up_trials();
  EXPECT_EQ(clshim_get_status(), CLSHIM_STATUS_READY);
}

TEST_F(Guard, TheTextHasTheVersionAndTheSettingsInForce) {
  Fake::registered("Good");
  clshim_set_option("max_version", "1.1");
  clshim_set_option("devices", "-gpu");
  set_variable("CLSHIM_DEVICES", "cpu");
  clshim_set_option("recover", "1");
  set_variable("CLSHIM_RECOVER", "0");
  EXPECT_THAT(text_of(clshim_create_report(CLSHIM_REPORT_LOADED)),
              AllOf(HasSubstr(std::string("clshim ") + clshim_version()), HasSubstr("max_version=1.1"),
                    HasSubstr("CLSHIM_DEVICES=cpu"), HasSubstr("devices=-gpu"), Not(HasSubstr("recover=1")),
                    HasSubstr("ID good-cpu, 1024 MiB")));
}

TEST_F(Guard, ADiagnosisCanBeForcedWhileOpenClIsOff) {
  Fake::registered("Bad", {{"fault", "crash"}, {"at", "clGetDeviceIDs"}, {"marker", path("marker")}});
  clshim_set_option("disable", "1");
  EXPECT_EQ(report(CLSHIM_REPORT_DIAGNOSIS).status, CLSHIM_STATUS_DISABLED);
  EXPECT_EQ(loads(), 0U);
  EXPECT_THAT(text_of(nullptr), AllOf(HasSubstr("turned off"), HasSubstr("Bad.icd crashed")));
  EXPECT_EQ(clshim_get_status(), CLSHIM_STATUS_DISABLED);
}

TEST_F(Guard, TheDiagnosisSaysWhatNamedEachDriver) {
  const Fake registered = Fake::registered("Registered");
  const Fake named("driver", "named" TEST_LIBRARY_SUFFIX, {{"name", "Named"}});
  set_variable("OCL_ICD_FILENAMES", named.file);
  const Seen seen = report(CLSHIM_REPORT_DIAGNOSIS);
  EXPECT_EQ(seen.about(registered.icd).origin, "OCL_ICD_VENDORS");
  EXPECT_EQ(seen.about(named.file).origin, "OCL_ICD_FILENAMES");
}

TEST_F(Guard, TheDiagnosisShowsTheLogOfAFailedBuild) {
  Fake::registered("Headless", {{"fault", "error"}, {"at", "clBuildProgram"}, {"build_log", "'opencl-c.h' not found"}});
  EXPECT_THAT(report(CLSHIM_REPORT_DIAGNOSIS).with("error").detail, HasSubstr("'opencl-c.h' not found"));
}

#ifndef _WIN32
TEST_F(Guard, TheDiagnosisNamesBadManners) {
  set_variable("CLSHIM_GUARD_HELPER", TEST_CLOCKED_HELPER);
  const auto with = [](const char* fault) {
    return Fake::registered(fault, {{"fault", fault}, {"at", "clCreateContext"}}).icd;
  };
  const Strings files = {with("take_signal"), with("hang_at_exit"), with("abort_at_exit")};
  const Seen seen = report(CLSHIM_REPORT_DIAGNOSIS);
  EXPECT_EQ(seen.platforms.size(), 3U);
  EXPECT_THAT(seen.about(files[0]).detail, HasSubstr("replaces the handlers of SIGTERM"));
  EXPECT_THAT(seen.about(files[1]).detail, HasSubstr("hangs at exit"));
  EXPECT_THAT(seen.about(files[2]).detail, HasSubstr("crashes (SIGABRT"));
}
#endif

}  // namespace
}  // namespace test
