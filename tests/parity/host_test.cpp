// The scenes of host.cpp, through ocl-icd and through clshim.
#include "kit/base.hpp"
#include "parity/ways.hpp"

namespace test {
namespace {

constexpr Program kHost = {TEST_HOST_WITH_LIBRARY, TEST_HOST_WITH_CLSHIM, TEST_HOST_WITH_CORE};

void expect_through_clshim(const std::string& scene, const std::string& output,
                           const std::vector<Way>& ways = kWaysOfClshim) {
  for (const Way way : ways) {
    set_variable("CLSHIM_LOG", "debug");
    const Ran ran = run(kHost, way, scene);
    EXPECT_EQ(ran.out, output) << name_of(way);
    EXPECT_EQ(ran.status, 0) << name_of(way);
    EXPECT_THAT(ran.error, HasSubstr("clshim: ")) << name_of(way);
  }
}

// `output` matches what ocl-icd gives.
void expect_as_ocl_icd(const std::string& scene, const testing::Matcher<std::string>& output) {
  const Ran reference = run(kHost, Way::ocl_icd, scene);
  ASSERT_THAT(reference.out, output);
  ASSERT_EQ(reference.status, 0);
  expect_through_clshim(scene, reference.out);
}

TEST(Parity, CountingPlatformsLeavesPoclsDevicesAndTheSignalHandlersAlone) {
  register_pocl();
  expect_as_ocl_icd("handlers", "0 handlers");
}

TEST(Parity, APlatformThatIsNeverUsedCannotCrashTheProgram) {
  Fake::registered("Good");
  for (const char* step : {"clGetDeviceInfo", "clGetDeviceIDs"}) {
    Fake::registered("Bad", {{"fault", "crash"}, {"at", step}, {"version", "1.1"}});
    expect_as_ocl_icd("use-good", "finish 0");
    set_variable("OCL_ICD_PLATFORM_SORT", "none");
  }
}

TEST(Parity, TheOrderAndTheDefaultPlatformFollowTheVariablesOfOclIcd) {
  for (const char* name : {"a", "b", "c", "d"}) Fake::registered(name);
  Fake::registered("gpu", {{"type", "gpu"}});
  Fake::registered("empty", {{"devices", ""}});
  expect_as_ocl_icd("name", testing::MatchesRegex(R"(\[gpu\].*\[empty\] default \[gpu\])"));
  set_variable("OCL_ICD_DEFAULT_PLATFORM", "5");
  expect_as_ocl_icd("name", HasSubstr("default [empty]"));
  set_variable("OCL_ICD_DEFAULT_PLATFORM", "6");
  expect_as_ocl_icd("name", HasSubstr("default []"));
  set_variable("OCL_ICD_PLATFORM_SORT", "none");
  expect_as_ocl_icd("name", HasSubstr("[gpu]"));
}

TEST(Parity, TheDropInLogsForOclIcdDebug) {
  Fake::registered("Good");
  set_variable("OCL_ICD_DEBUG", "4");
  EXPECT_THAT(run(kHost, Way::drop_in, "name").error, HasSubstr("clshim: clGetPlatformIDs("));
}

TEST(Parity, DriversThatOclIcdCanBeToldToAcceptAreAccepted) {
  Fake::registered("Hidden", {{"info", "table"}});
  Fake::registered("Unlisted", {{"info", "unlisted"}});
  write_file("vendors/Junk.icd", Fake("driver", "junk.so", {{"name", "Junk"}}).file + '\n' + std::string(70'000, '\1'));
  set_variable("OCL_ICD_ASSUME_ICD_EXTENSION", "1");
  expect_as_ocl_icd("name", testing::AllOf(HasSubstr("[Hidden]"), HasSubstr("[Unlisted]"), HasSubstr("[Junk]")));
}

TEST(Parity, LayersMayWrapHandlesAndSupplyFunctions) {
  Fake::registered("Old", {{"version", "1.2"}});
  set_variable("OPENCL_LAYERS", Fake("layer", "a.so", {{"name", "a"}, {"wraps", "1"}}).file + ':' +
                                    Fake("layer", "b.so", {{"name", "b"}}).file);
  expect_as_ocl_icd("name", "[Old+a+b] default [Old+a+b]");
  expect_as_ocl_icd("clone", "cloned 1");
}

TEST(Parity, APreloadedSimulatorOrTracerIsUsed) {
  register_pocl();
  set_variable("LD_PRELOAD", "/usr/lib/oclgrind/liboclgrind-rt.so");
  EXPECT_EQ(run(kHost, Way::linked, "work").out, "Oclgrind Simulator: 0 0 0");
  set_variable("LD_PRELOAD", TEST_TRACER);
  expect_as_ocl_icd("work", HasSubstr("traced  0traced  0traced  0"));
}

TEST(Parity, TheLoaderAnswersForItselfWithAndWithoutAPlatform) {
  expect_as_ocl_icd("loader-info", "OpenCL 3");
  Fake::registered("Good");
  expect_through_clshim("loader-info", "OpenCL 3 1");  // as the Khronos loader
}

TEST(Parity, OverTheDropInACallFailsAndIsLoggedOnce) {
  Fake::registered("Good");
  set_variable("LD_LIBRARY_PATH", std::filesystem::path(TEST_DROP_IN).parent_path());
  set_variable("CLSHIM_FAIL", "clFlush:2:CL_OUT_OF_RESOURCES,clGetPlatformIDs:1:CL_OUT_OF_HOST_MEMORY");
  set_variable("CLSHIM_LOG", "calls");
  const Ran ran = run({TEST_HOST_WITH_CLSHIM, "work"});
  EXPECT_EQ(ran.out, "Good device: 0 -5 0");
  EXPECT_THAT(ran.error, HasSubstr("shared/libOpenCL.so.1): ok"));
  EXPECT_THAT(clshim_impl::split(ran.error, '\n'), Contains(StartsWith("clshim: clFlush(")).Times(3));
}

TEST(Parity, ADriverMayCallTheLoaderWhileItStarts) {
  for (const char* fault : {"call_back", "call_back_from_thread"}) {
    Fake::registered("Good", {{"fault", fault}, {"at", "clGetDeviceIDs"}});
    expect_as_ocl_icd("use-good", "finish 0");
  }
  Fake::registered("Other");  // sorting asks for devices before loading has ended
  for (const char* step : {"clGetDeviceIDs", "clGetPlatformIDs"}) {
    Fake::registered("Good", {{"fault", "call_back_from_thread"}, {"at", step}});
    EXPECT_EQ(run(kHost, Way::drop_in, "use-good").out, "finish 0") << step;
  }
}

TEST(Host, LoadingFitsASmallStackWithTheGuardAndTheLog) {
  Fake::registered("Good");
  Fake::registered("Old", {{"version", "1.1"}});
  write_file("vendors/stale.icd", "libnowhere.so");
  expect_as_ocl_icd("small-stack", "started 1");
  set_variable("CLSHIM_GUARD", "1");
  set_variable("CLSHIM_GUARD_HELPER", TEST_HELPER);
  expect_through_clshim("small-stack", "started 1");
}

// The dynamic linker's own use of the stack depends on the processor. The difference from ocl-icd does not.
TEST(Host, LoadingTakesLittleMoreStackThanOclIcd) {
  constexpr int kMostExtraBytes = 4096;
  const auto stack_used = [](Way way) { return std::stoi(run(kHost, way, "stack-use").out); };
  Fake::registered("Good");
  Fake::registered("Other");
  write_file("vendors/stale.icd", "libnowhere.so");
  set_variable("CLSHIM_GUARD_HELPER", TEST_HELPER);
  const int limit = stack_used(Way::ocl_icd) + kMostExtraBytes;
  for (const Way way : kWaysOfClshim) EXPECT_LE(stack_used(way), limit) << name_of(way);

  set_variable("CLSHIM_GUARD", "1");
  for (const Way way : kWaysOfLibclshim) EXPECT_LE(stack_used(way), limit) << name_of(way) << " with the guard";

  set_variable("CLSHIM_GUARD", "");
  Fake::registered("Other", {{"fault", "crash"}, {"at", "clGetPlatformIDs"}});
  ASSERT_NE(run(kHost, Way::linked, "stack-use").status, 0);
  EXPECT_LE(stack_used(Way::linked), limit) << "while recovering";
}

class SlowAt : public testing::TestWithParam<const char*> {
 protected:
  void SetUp() override {
    for (const char* name : {"One", "Two"}) Fake::registered(name, {{"fault", "slow"}, {"at", GetParam()}});
  }
};
INSTANTIATE_TEST_SUITE_P(Host, SlowAt, testing::Values("clGetPlatformIDs", "clGetDeviceIDs"));

TEST_P(SlowAt, TheStartingThreadMayBeCancelled) { expect_through_clshim("cancel", "started 1"); }

TEST_P(SlowAt, AnotherThreadMayFork) { expect_through_clshim("fork", "child 0, started 1", kWaysOfLibclshim); }

// The system's loader deadlocks by itself if it opens a driver meanwhile, so the drivers are opened directly.
TEST_P(SlowAt, APluginsConstructorMayCallIn) {
  set_variable("CLSHIM_DRIVERS", "registered");
  expect_through_clshim("plugin", "plugin sees 2, started 1", kWaysOfLibclshim);
}

TEST(Host, TrapsRoundingAndTheThreadsLocaleAreKept) {
  Fake::registered("Other");
  for (const char* step : {"load", "clGetPlatformIDs", "clGetDeviceIDs"}) {
    Fake::registered("Meddler", {{"fault", "meddle"}, {"at", step}});
    expect_through_clshim("traps", "kept 1 and 1", kWaysOfLibclshim);
  }
}

TEST(Host, UseAfterForkIsLoggedOnce) {
  Fake::registered("Good");
  set_variable("CLSHIM_LOG", "warn");
  for (const Way way : kWaysOfLibclshim) {
    const Ran ran = run(kHost, way, "use-after-fork");
    EXPECT_EQ(ran.out, "child 0");
    EXPECT_THAT(clshim_impl::split_list(ran.error, '\n'), ElementsAre(HasSubstr("forked"))) << name_of(way);
  }
}

}  // namespace
}  // namespace test
