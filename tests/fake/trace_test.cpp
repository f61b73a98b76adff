// Settings, error names, the call log and fault injection.
#include "core/functions.hpp"
#include "kit/base.hpp"
#include "support/sandbox.hpp"

namespace test {
namespace {

using testing::AllOf;
using testing::EndsWith;

TEST(Errors, EveryCoreCodeHasItsOwnNameAndADescription) {
  std::set<std::string> names;
  for (cl_int code = 0; code >= -72; code = code == -19 ? -30 : code - 1) {
    EXPECT_TRUE(names.insert(clshim_error_name(code)).second) << code;
    EXPECT_STRNE(clshim_error_description(code), clshim_error_description(12345));
  }
  EXPECT_STREQ(clshim_error_name(-1001), "CL_PLATFORM_NOT_FOUND_KHR");
  EXPECT_STREQ(clshim_error_name(-9999), "CL_UNKNOWN_ERROR");
}

TEST(Settings, EachMalformedVariableIsNamedAndIgnored) {
  const Config malformed = {{"CLSHIM_DISABLE", "maybe"},
                            {"CLSHIM_MAX_VERSION", "1,1"},
                            {"CLSHIM_ASSUME_VERSION", "new"},
                            {"CLSHIM_GUARD", "2"},
                            {"CLSHIM_GUARD_TIMEOUT_MS", "-5"},
                            {"CLSHIM_LOG", "\x1b[2Jloud"},
                            {"CLSHIM_FAIL", "clFinish:0:CL_INVALID_VALUE"},
                            {"CLSHIM_DRIVERS", kIsWindows ? ";" : ":"}};
  for (const auto& [name, value] : malformed) set_variable(name, value);
  Fake::chosen();
  testing::internal::CaptureStderr();
  EXPECT_EQ(clshim_get_status(), CLSHIM_STATUS_READY);
  const std::string printed = testing::internal::GetCapturedStderr();
  for (const auto& [name, value] : malformed) {
    EXPECT_THAT(printed, HasSubstr(name + " is \""));
    EXPECT_EQ(report().about(name).verdict, "malformed");
  }
  EXPECT_THAT(printed, HasSubstr("\\x1b[2Jloud"));
}

TEST(Settings, OptionsAreCheckedAndVariablesWin) {
  const Strings& log = capture_log(CLSHIM_LOG_WARN);
  EXPECT_EQ(clshim_set_option("colour", "1"), CL_INVALID_VALUE);
  EXPECT_EQ(clshim_set_option("fail", "clFnish:1:CL_INVALID_VALUE"), CL_INVALID_VALUE);
  EXPECT_EQ(clshim_set_option(nullptr, nullptr), CL_INVALID_VALUE);
  EXPECT_THAT(log, ElementsAre("option colour does not exist", HasSubstr("function in place of \"clFnish\"")));
  EXPECT_EQ(clshim_set_option("drivers", Fake::registered("ByOption").icd.c_str()), CL_SUCCESS);
  Fake::chosen({{"name", "ByVariable"}});
  EXPECT_THAT(report().platforms, ElementsAre("ByVariable"));
}

TEST(Settings, ABadOptionIsLoggedBeforeLoading) {
  set_variable("CLSHIM_LOG", "warn");
  testing::internal::CaptureStderr();
  EXPECT_EQ(clshim_set_option("max_version", "new"), CL_INVALID_VALUE);
  EXPECT_THAT(testing::internal::GetCapturedStderr(), HasSubstr("option max_version is \"new\""));
}

class LastWords : public testing::TestWithParam<Strings> {};
INSTANTIATE_TEST_SUITE_P(Step, LastWords,
                         testing::Values(Strings{"load", "load"}, Strings{"clGetPlatformIDs", "list platforms"},
                                         Strings{"clGetPlatformInfo", "list platforms"},
                                         Strings{"clGetDeviceIDs", "list devices"}));

TEST_P(LastWords, TheDebugLogEndsWithTheDriverThatEndedTheProcess) {
  set_variable("CLSHIM_LOG", "debug");
  set_variable("CLSHIM_DRIVERS", "registered");
  Fake::registered("A");
  const Fake fatal = Fake::registered("B", {{"fault", "exit"}, {"at", GetParam()[0]}});
  Fake::registered("C");
  EXPECT_THAT(clshim_impl::split_list(run({TEST_STATIC_CLIENT}).error, '\n').back(),
              StartsWith("clshim: about to " + GetParam()[1] + ": driver " + fatal.icd));
}

TEST(Words, BracesInAFactStayText) {
  set_variable("CLSHIM_GUARD", "{1} {name}");
  capture_log(CLSHIM_LOG_OFF);
  EXPECT_EQ(report().about("CLSHIM_GUARD").detail, "is \"{1} {name}\"; expected 1 or 0");
}

TEST(CallLog, ShowsResultDurationAndEmulation) {
  Fake::chosen({{"version", "1.1"}});
  const Strings& log = capture_log(CLSHIM_LOG_CALLS);
  const Objects cl;
  clFinish(cl.queue);
  EXPECT_THAT(log.back(), AllOf(StartsWith("clFinish(0x"), HasSubstr(") = CL_SUCCESS, "), EndsWith(" us")));
  clCreateImage(cl.context, 0, nullptr, nullptr, nullptr, nullptr);
  EXPECT_THAT(log.back(), AllOf(HasSubstr("= NULL, CL_INVALID_IMAGE_DESCRIPTOR (-65)"), EndsWith(" us, emulated")));
  clSVMFree(cl.context, nullptr);
  EXPECT_THAT(log.back(), EndsWith("unavailable"));
}

TEST(CallLog, AFailingQueryNamesTheParameterAndTheCause) {
  Fake::chosen();
  const Strings& log = capture_log(CLSHIM_LOG_CALLS);
  const Objects cl;
  std::uint32_t size_on_32_bits = 0;
  size_t untouched = 77;
  EXPECT_EQ(clGetDeviceInfo(cl.device, CL_DEVICE_GLOBAL_MEM_SIZE, 4, &size_on_32_bits, &untouched), CL_INVALID_VALUE);
  EXPECT_THAT(log.back(), EndsWith("CL_DEVICE_GLOBAL_MEM_SIZE needs 8 bytes, and 4 were given"));
  EXPECT_EQ(untouched, 77U);
  clGetDeviceInfo(cl.device, CL_DEVICE_SVM_CAPABILITIES, 4, &size_on_32_bits, nullptr);
  EXPECT_THAT(log.back(), EndsWith("the driver does not know CL_DEVICE_SVM_CAPABILITIES for this object"));
  clGetDeviceInfo(cl.device, 0x7777, 4, &size_on_32_bits, nullptr);
  EXPECT_THAT(log.back(), EndsWith("the driver does not know 0x7777 for this object"));
}

TEST(CallLog, ACallbackMayCallOpenCl) {
  Fake::chosen();
  static int lines = 0;
  const auto callback = [](clshim_log_level /*level*/, const char* /*line*/, void* /*user*/) {
    ++lines;
    clUnloadCompiler();
  };
  clshim_set_log_callback(CLSHIM_LOG_CALLS, callback, nullptr);
  const Objects cl;
  lines = 0;
  EXPECT_EQ(clFinish(cl.queue), CL_SUCCESS);
  EXPECT_EQ(lines, 1);
}

TEST(Injection, FailsExactlyTheNthCallAndWrapsNothingElse) {
  const Fake fake = Fake::chosen();
  set_variable("CLSHIM_FAIL", "clFinish:2:CL_OUT_OF_RESOURCES, clCreateBuffer:2:CL_MEM_OBJECT_ALLOCATION_FAILURE");
  const Objects cl;
  fake.take_calls();
  const cl_int results[] = {clFinish(cl.queue), clFinish(cl.queue), clFinish(cl.queue)};
  EXPECT_THAT(results, ElementsAre(CL_SUCCESS, CL_OUT_OF_RESOURCES, CL_SUCCESS));
  cl_int status = CL_SUCCESS;
  EXPECT_EQ(clCreateBuffer(cl.context, 0, 4, nullptr, &status), nullptr);
  EXPECT_EQ(status, CL_MEM_OBJECT_ALLOCATION_FAILURE);
  EXPECT_THAT(fake.take_commands(), ElementsAre("clFinish", "clFinish"));
  EXPECT_EQ(get(*clshim_get_symbols(), clshim_impl::Fn::clFlush), fake.symbol("clFlush"));
}

TEST(Injection, WithLogAndInjectionOffTheTableHoldsTheLibrarysOwnFunctions) {
  const Fake fake = Fake::chosen({{"version", "3.1"}, {"handles", "opaque"}});
  ASSERT_EQ(clshim_get_status(), CLSHIM_STATUS_READY);
  Strings wrapped;
  for (const auto& function : clshim_impl::kFunctions) {
    if (get(*clshim_get_symbols(), function.id) != fake.symbol(function.name())) wrapped.emplace_back(function.name());
  }
  EXPECT_THAT(wrapped,
              ElementsAre("clGetDeviceIDs", "clCreateContext", "clCreateContextFromType", "clEnqueueWaitForEvents",
                          "clGetExtensionFunctionAddress", "clGetExtensionFunctionAddressForPlatform"));
}

}  // namespace
}  // namespace test
