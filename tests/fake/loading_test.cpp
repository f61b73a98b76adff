// When and from where functions are loaded.
#include <atomic>
#include <thread>

#include "core/loading.hpp"
#include "support/sandbox.hpp"

namespace test {
namespace {

cl_uint platform_count() {
  cl_uint count = 99;
  clGetPlatformIDs(0, nullptr, &count);
  return count;
}

TEST(Loading, OpensNothingUntilTheFirstCall) {
  const Fake fake = Fake::chosen({{"marker", path("marker")}});
  EXPECT_EQ(clshim_set_option("max_version", "1.2"), CL_SUCCESS);
  EXPECT_STREQ(clshim_error_name(-30), "CL_INVALID_VALUE");
  EXPECT_FALSE(exists(path("marker")));
  EXPECT_EQ(platform_count(), 1U);
  EXPECT_TRUE(exists(path("marker")));
  EXPECT_EQ(clshim_library_path(), fake.file);
  EXPECT_STREQ(clshim_status_text(), "OpenCL is available, with 1 device.");
  EXPECT_EQ(clshim_set_option("disable", "1"), CL_INVALID_OPERATION);
}

void expect_disabled() {
  Fake::chosen({{"marker", path("marker")}});
  EXPECT_EQ(platform_count(), 0U);
  EXPECT_EQ(clshim_get_status(), CLSHIM_STATUS_DISABLED);
  EXPECT_FALSE(exists(path("marker")));
}

TEST(Loading, DisabledByVariableOpensNothing) {
  set_variable("CLSHIM_DISABLE", "1");
  expect_disabled();
}

TEST(Loading, DisabledByOptionStaysSoWhateverTheVariable) {
  clshim_set_option("disable", "1");
  set_variable("CLSHIM_DISABLE", "0");
  expect_disabled();
}

TEST(Loading, AChosenLibraryWithoutPlatformIsNotReplaced) {
  Fake::registered("Registered");
  Fake::chosen({{"platforms", "0"}});
  EXPECT_EQ(clshim_get_status(), CLSHIM_STATUS_NO_PLATFORM);
}

TEST(Loading, OneMissingSymbolBecomesAFallback) {
  const Fake fake = Fake::chosen({}, "library_without_fill");
  const Objects cl;
  fake.take_calls();
  const int pattern = 0;
  EXPECT_EQ(clEnqueueFillBuffer(cl.queue, cl.buffer, &pattern, 4, 0, 16, 0, nullptr, nullptr), CL_SUCCESS);
  EXPECT_THAT(fake.take_commands(), ElementsAre("clEnqueueWriteBuffer"));
  EXPECT_EQ(clshim_query_support(cl.device, "clEnqueueFillBuffer", nullptr), CLSHIM_SUPPORT_APPROXIMATE);
  EXPECT_EQ(clshim_query_support(cl.device, "clEnqueueFillImage", nullptr), CLSHIM_SUPPORT_NATIVE);
}

TEST(Loading, ThePixelLibraryIsEnabledThenAskedAndItsHandlesStayOpaque) {
  Fake::chosen({{"handles", "opaque"}, {"claims_icd", "1"}}, "pixel");
  EXPECT_EQ(clFinish(Objects().queue), CL_SUCCESS);
}

TEST(Loading, TheApplicationsResolverReplacesTheLibrary) {
  Fake fake("library", "resolved" TEST_LIBRARY_SUFFIX, {{"name", "Resolved"}});
  clshim_set_resolver([](const char* name, void* user) { return static_cast<Fake*>(user)->symbol(name); }, &fake);
  EXPECT_THAT(platform_names(), ElementsAre("Resolved"));
  EXPECT_STREQ(clshim_library_path(), "");
}

TEST(Loading, TheUsersLibraryWinsOverTheApplicationsChoices) {
  Fake fake("library", "resolved" TEST_LIBRARY_SUFFIX, {{"name", "Resolved"}});
  clshim_set_option("library", Fake("library", "option" TEST_LIBRARY_SUFFIX, {{"name", "Option"}}).file.c_str());
  clshim_set_resolver([](const char* name, void* user) { return static_cast<Fake*>(user)->symbol(name); }, &fake);
  Fake::chosen({{"name", "Variable"}});
  EXPECT_THAT(platform_names(), ElementsAre("Variable"));
}

TEST(Loading, TheLatestValueOfAnOptionCountsAndTheVariableWinsUnlessItIsMalformed) {
  Fake::chosen();
  EXPECT_EQ(clshim_set_option("disable", "TRUE"), CL_SUCCESS);
  EXPECT_EQ(clshim_set_option("disable", nullptr), CL_SUCCESS);
  EXPECT_EQ(clshim_set_option("disable", "perhaps"), CL_INVALID_VALUE);
  clshim_set_option("max_version", "1.1");
  clshim_set_option("assume_version", "1.0");
  set_variable("CLSHIM_MAX_VERSION", "one");
  set_variable("CLSHIM_ASSUME_VERSION", " \"3.0\" ");
  const Strings& log = capture_log(CLSHIM_LOG_WARN);
  const Objects cl;
  EXPECT_EQ(clshim_query_support(cl.device, "clCreateImage", nullptr), CLSHIM_SUPPORT_EXACT);
  EXPECT_EQ(clshim_query_support(cl.device, "clCreateUserEvent", nullptr), CLSHIM_SUPPORT_NATIVE);
  EXPECT_THAT(log,
              ElementsAre("CLSHIM_MAX_VERSION is \"one\"; expected an OpenCL version such as 1.1. It is ignored."));
}

TEST(Loading, AResolverThatFindsClshimItselfCountsAsEmpty) {
  const auto resolve = [](const char* name, void* /*user*/) {
    return clshimDefinition(clshim_impl::find_function(name).value_or(clshim_impl::Fn::clFinish));
  };
  clshim_set_resolver(resolve, nullptr);
  EXPECT_EQ(platform_count(), 0U);
  EXPECT_THAT(clshim_status_text(), HasSubstr("does not provide clGetPlatformIDs"));
}

TEST(Loading, ReentryGetsAnErrorInsteadOfADeadlock) {
  static Strings answers;
  void (*const reenter)() = [] {
    answers = {std::to_string(clGetPlatformIDs(0, nullptr, nullptr)), std::to_string(clshim_set_option("log", "warn")),
               clshim_status_text()};
  };
  set_variable("FAKE_REENTER", std::to_string(reinterpret_cast<std::uintptr_t>(reenter)));
  Fake::chosen({{"fault", "reenter"}, {"at", "load"}});
  EXPECT_EQ(platform_count(), 1U);
  EXPECT_THAT(answers, ElementsAre("-1001", "-59", HasSubstr("while it is being loaded")));
}

TEST(Loading, TheLogCallbackMayWaitForAThreadThatCallsIn) {
  Fake::chosen();
  static std::atomic<bool> has_asked{false};
  static cl_int answer = 1;
  static const char* installed_by_other = nullptr;
  const auto callback = [](clshim_log_level /*level*/, const char* /*line*/, void* /*user*/) {
    if (!has_asked.exchange(true)) {
      std::thread([] {
        answer = clFinish(Objects().queue);
        installed_by_other = clshim_library_path();
      }).join();
    }
  };
  clshim_set_log_callback(CLSHIM_LOG_DEBUG, callback, nullptr);
  EXPECT_EQ(platform_count(), 1U);
  EXPECT_EQ(answer, CL_SUCCESS);
  EXPECT_TRUE(clshim_library_path() == installed_by_other) << "the first thread must not install over the live state";
}

TEST(Loading, TheStatusCanBeAskedFromInsideAListing) {
  static clshim_status inside = CLSHIM_STATUS_FAILED;
  void (*const reenter)() = [] {
    if (inside == CLSHIM_STATUS_FAILED) inside = clshim_get_status();
  };
  set_variable("FAKE_REENTER", std::to_string(reinterpret_cast<std::uintptr_t>(reenter)));
  Fake::chosen({{"fault", "reenter"}, {"at", "clGetDeviceIDs"}});
  EXPECT_EQ(clshim_get_status(), CLSHIM_STATUS_READY);
  EXPECT_EQ(inside, is_libclshim() ? CLSHIM_STATUS_LOADING : CLSHIM_STATUS_READY);  // the core begins again
}

TEST_ON_EACH_ROUTE(Threads);

TEST_P(Threads, ThirtyTwoMakeTheFirstCallOnADriverThatRaces) {
  Fake::registered("Racy",
                   {{"fault", "race"}, {"at", "clGetDeviceIDs"}, {"marker", path("marker")}, {"version", "1.1"}});
  std::atomic<int> waiting{32};
  std::atomic<int> served{0};
  std::vector<std::thread> threads(32);
  for (std::thread& thread : threads) {
    thread = std::thread([&] {
      for (--waiting; waiting > 0;) std::this_thread::yield();
      if (clEnqueueBarrierWithWaitList(Objects().queue, 0, nullptr, nullptr) == CL_SUCCESS) ++served;
    });
  }
  for (std::thread& thread : threads) thread.join();
  EXPECT_EQ(served, 32);
  EXPECT_THAT(read_file(path("marker")), testing::AnyOf("loaded\n", "loaded\r\n"));
}

TEST_P(Threads, TheInfoLogSaysWhatWasLoadedBeforeAnyDeviceIsListed) {
  Fake::registered("Good");
  const Strings& log = capture_log(CLSHIM_LOG_INFO);
  EXPECT_EQ(platform_count(), 1U);
  EXPECT_THAT(log, Contains(StartsWith("loaded the platform Good from ")));
}

}  // namespace
}  // namespace test
