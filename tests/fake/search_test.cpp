// What libclshim reports of its search for a library, and of what it has loaded.
#include <atomic>
#include <thread>

#include "app/drivers/candidates.hpp"
#include "app/findings.hpp"
#include "core/loading.hpp"
#include "diagnosis/diagnosis.hpp"
#include "support/sandbox.hpp"

namespace test {
namespace {

using clshim_impl::os::Family;

TEST(Search, AChosenLibraryThatFailsIsReportedAndNotReplaced) {
  Fake::registered("Registered");
  set_variable("CLSHIM_LIBRARY", path("gone"));
  testing::internal::CaptureStderr();
  EXPECT_EQ(clshim_get_status(), CLSHIM_STATUS_NO_LIBRARY);
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "");
  EXPECT_EQ(clshim_status_text(), "OpenCL is not available: the library " + path("gone") + " does not exist.");
}

TEST(Search, ADiagnosisOpensNothingWhereOpenClIsDisabled) {
  Fake::chosen({{"marker", path("marker")}});
  set_variable("CLSHIM_DISABLE", "1");
  EXPECT_EQ(report(CLSHIM_REPORT_DIAGNOSIS).status, CLSHIM_STATUS_DISABLED);
  EXPECT_FALSE(exists(path("marker")));
}

TEST(Search, TheReportNamesTheResolver) {
  Fake fake("library", "resolved" TEST_LIBRARY_SUFFIX, {});
  clshim_set_resolver([](const char* name, void* user) { return static_cast<Fake*>(user)->symbol(name); }, &fake);
  EXPECT_EQ(report().source, "resolver");
}

TEST(Search, StaticConstructorsAndDestructorsMayCall) {
  Fake::chosen({{"fault", "teardown"}, {"at", "load"}});
  set_variable("CLSHIM_LOG", "calls");
  const Ran ran = run({TEST_STATIC_CLIENT});
  EXPECT_EQ(ran.status, 0);
  EXPECT_THAT(ran.out, HasSubstr("constructor 0, main, destructor"));
  EXPECT_THAT(ran.error, HasSubstr("clReleaseContext("));
}

TEST_ON_EACH_ROUTE(Loaded);

TEST_P(Loaded, AnUnreadableVersionIsAFinding) {
  Fake::registered("Old", {{"version_text", "acme 2.4"}});
  Fake::registered("Odd", {{"version", "1.2"}, {"devices", "junk"}});
  const auto says = [](const char* part) { return Contains(testing::Field(&Finding::detail, HasSubstr(part))); };
  EXPECT_THAT(report().findings, says("unreadable version \"acme 2.4\""));
  EXPECT_THAT(report().findings, says("is given its platform's version"));
}

TEST_P(Loaded, AQuirkDoesNotRaiseTheVersionInTheReport) {
  Fake::registered("Clover", {{"version_text", "OpenCL 1.1 Mesa 22.3.6"}});
  const clshim_report* loaded = clshim_create_report(CLSHIM_REPORT_LOADED);
  EXPECT_EQ(loaded->platforms[0]->devices[0]->api_version, 110U);
  clshim_free_report(loaded);
}

TEST_P(Loaded, ThreadsThatTireOfWaitingForTheFirstStillSeeASlowDriversDevices) {
  Fake::registered("Racy", {{"fault", "race"}, {"at", "clGetDeviceIDs"}, {"delay", "3500"}, {"type", "gpu"}});
  Fake::registered("Other");
  set_variable("CLSHIM_DEVICES", "gpu,cpu");
  std::atomic<int> served{0};
  std::vector<std::thread> threads(8);
  for (std::thread& thread : threads) {
    thread = std::thread([&] { served += report().platforms == Strings{"Racy", "Other"} ? 1 : 0; });
  }
  for (std::thread& thread : threads) thread.join();
  EXPECT_EQ(served, 8);
}

Strings default_names(Family family) {
  Strings names;
  const char* name = clshim_impl::core::default_library_names(family);
  for (; *name != '\0'; name = clshim_impl::next_packed(name)) names.emplace_back(name);
  return names;
}

TEST(Search, EachSystemHasItsNames) {
  EXPECT_THAT(default_names(Family::unix_like), ElementsAre("libOpenCL.so.1", "libOpenCL.so"));
  EXPECT_THAT(default_names(Family::windows), ElementsAre("OpenCL.dll"));
  EXPECT_THAT(default_names(Family::apple), Contains("/System/Library/Frameworks/OpenCL.framework/OpenCL"));
  EXPECT_THAT(default_names(Family::android),
              Contains(sizeof(void*) == 8 ? "/vendor/lib64/egl/libGLES_mali.so" : "/vendor/lib/egl/libGLES_mali.so"));
  EXPECT_THAT(default_names(Family::harmony), Contains("/vendor/lib64/chipsetsdk/libhvgr_v200.so"));
  EXPECT_EQ(default_names(Family::android).size(), 14U);
}

TEST(Search, ItPassesOverWhatIsAbsentNoOpenClOrAStub) {
  using namespace clshim_impl::core;
  const Strings files = {path("absent"), Fake("driver", "wrong" TEST_LIBRARY_SUFFIX, {}).file,
                         Fake("library", "stub" TEST_LIBRARY_SUFFIX, {{"platforms", "0"}}).file,
                         Fake("library", "real" TEST_LIBRARY_SUFFIX, {}).file, path("never tried")};
  clshim_impl::core::Search search;
  search.is_explicit = true;  // so that no library becomes global
  for (const std::string& file : files) search.libraries.add(Text({file}));
  struct Steps final : LoadingSteps {
    void on_outcome(const char* /*name*/, const char* /*file*/, LibraryOutcome outcome,
                    const char* /*detail*/) override {
      outcomes.push_back(outcome);
    }
    std::vector<LibraryOutcome> outcomes;
  } steps;
  Source source;
  clshim_impl::core::open_library(source, std::move(search), steps);
  EXPECT_THAT(steps.outcomes, ElementsAre(LibraryOutcome::not_opened, LibraryOutcome::lacks_function,
                                          LibraryOutcome::no_platform, LibraryOutcome::ok));
  EXPECT_EQ(source.file.c_str(), files[3]);
}

#ifndef _WIN32  // Windows lacks the code that reads these messages
TEST(Search, AndroidBlamesTheManifestOnlyWhereThatIsTheCause) {
  using namespace clshim_impl;
  const auto files_for = [](const std::string& name) { return Strings{path(os::file_name(name))}; };
  const auto explain = [&](const std::string& message) {
    const Subject library(Subject::Kind::library, "libOpenCL.so", "libOpenCL.so");
    return drivers::explain_failure(library, "dlopen failed: " + message, files_for, Family::android);
  };
  write_file("libOpenCL.so", "present");
  const std::string withheld = R"(library "libOpenCL.so" needed or dlopened by "app.so" is not accessible)";
  write_file("public.libraries.txt", "libadsprpc.so\nlibOpenCL.so\n");
  EXPECT_THAT(diagnosis::remedy_of(explain(withheld)), HasSubstr("<uses-native-library android:name=\"libOpenCL.so\""));
  EXPECT_EQ(explain(R"(library "libgsl.so" not found: needed by libOpenCL.so)").verdict, Verdict::missing_dependency);
  EXPECT_EQ(explain(R"(cannot locate symbol "gsl_open" referenced by "x")").verdict, Verdict::refused);
  write_file("public.libraries.txt", "libadsprpc.so\n");
  EXPECT_THAT(diagnosis::remedy_of(explain(withheld)), HasSubstr("does not offer it to apps"));
}
#endif

}  // namespace
}  // namespace test
