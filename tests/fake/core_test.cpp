// What only clshim-core does, or leaves undone.
#include <thread>

#include "support/sandbox.hpp"

namespace test {
namespace {

TEST(Core, HasItsOwnSettingsAndNoOthers) {
  ASSERT_FALSE(is_libclshim());
  const Strings& log = capture_log(CLSHIM_LOG_WARN);
  for (const char* name : {"disable", "library", "max_version", "assume_version", "log", "cache_dir"}) {
    EXPECT_EQ(clshim_set_option(name, nullptr), CL_SUCCESS) << name;
  }
  EXPECT_EQ(clshim_set_option("guard", "1"), CL_INVALID_VALUE);
  EXPECT_THAT(log, ElementsAre("option guard does not exist"));
  set_variable("CLSHIM_DEVICES", "nothing that exists");
  set_variable("CLSHIM_MAX_VERSION", "1.1");
  Fake::registered("Good");
  EXPECT_EQ(clshim_query_support(Objects().device, "clCreateImage", nullptr), CLSHIM_SUPPORT_EXACT);
  EXPECT_STREQ(clshim_status_text(), "OpenCL is available, with 1 device.");
  EXPECT_FALSE(exists(path("cache")));
}

TEST(Core, SaysWhyThereIsNoDevice) {
  Fake::registered("Empty", {{"devices", ""}});
  EXPECT_EQ(clshim_get_status(), CLSHIM_STATUS_NO_DEVICE);
  EXPECT_STREQ(clshim_status_text(), "OpenCL is not available: the driver Empty has no devices.");
}

TEST(Core, SaysWhyThereIsNoLibrary) {
  set_variable("CLSHIM_LIBRARY", path("gone\x1b"));
  EXPECT_EQ(clshim_get_status(), CLSHIM_STATUS_NO_LIBRARY);
  EXPECT_THAT(clshim_status_text(),
              StartsWith("OpenCL is not available: the library " + path("gone\\x1b") + " cannot be loaded: "));
}

TEST(Core, SaysWhyThereIsNoPlatform) {
  EXPECT_EQ(clshim_get_status(), CLSHIM_STATUS_NO_PLATFORM);
  EXPECT_STREQ(clshim_status_text(), "OpenCL is not available: the library libOpenCL.so.1 found no OpenCL driver.");
}

// The driver throws from this function for as long as a file exists.
class DriverThrows : public testing::TestWithParam<const char*> {
 protected:
  void SetUp() override {
    Fake::chosen({{"version", "2.0"},
                  {"devices", "1.1"},
                  {"fault", "throw"},
                  {"at", GetParam()},
                  {"while", write_file("trouble", "")}});
    EXPECT_THROW(clGetDeviceIDs(nullptr, CL_DEVICE_TYPE_ALL, 0, nullptr, &count), std::runtime_error);
    EXPECT_THROW(clGetDeviceIDs(nullptr, CL_DEVICE_TYPE_ALL, 0, nullptr, &count), std::runtime_error);
    EXPECT_EQ(std::uncaught_exceptions(), 0);
    std::filesystem::remove(path("trouble"));
  }

  // The old device gets its fallback only if it has been listed.
  void expect_all_well() {
    EXPECT_EQ(clGetDeviceIDs(nullptr, CL_DEVICE_TYPE_ALL, 0, nullptr, &count), CL_SUCCESS);
    EXPECT_EQ(clshim_query_support(Objects().device, "clCreateImage", nullptr), CLSHIM_SUPPORT_EXACT);
    EXPECT_EQ(clshim_get_status(), CLSHIM_STATUS_READY);
  }

  cl_uint count = 0;
};
INSTANTIATE_TEST_SUITE_P(Core, DriverThrows,
                         testing::Values("clGetPlatformIDs", "clGetPlatformInfo", "clGetDeviceIDs", "clGetDeviceInfo"));

TEST_P(DriverThrows, ItPassesThroughAndTheNextCallWorks) { expect_all_well(); }

TEST_P(DriverThrows, ItPassesThroughAndAnotherThreadsCallWorks) {
  std::thread([&] { expect_all_well(); }).join();
}

TEST_P(DriverThrows, ItPassesThroughAndACallFromDeeperInTheStackWorks) {
  static_cast<volatile char*>(alloca(65536))[0] = 0;
  expect_all_well();
}

TEST_P(DriverThrows, AfterAnyNumberOfExceptionsCallsStillReachTheLibrary) {
  write_file("trouble", "");
  for (int turn = 0; turn < 20; ++turn) {
    try {
      clGetDeviceIDs(nullptr, CL_DEVICE_TYPE_ALL, 0, nullptr, &count);
    } catch (const std::runtime_error&) {
    }
  }
  std::filesystem::remove(path("trouble"));
  EXPECT_EQ(clFinish(Objects().queue), CL_SUCCESS);
}

TEST(Core, ACallFromADriverThatTheLoaderIsStartingLosesNoPlatform) {
  static cl_int inside = 1;
  void (*const reenter)() = [] {
    cl_uint count = 0;
    static bool has_called = false;
    if (!std::exchange(has_called, true)) inside = clGetPlatformIDs(0, nullptr, &count);
  };
  set_variable("FAKE_REENTER", std::to_string(reinterpret_cast<std::uintptr_t>(reenter)));
  Fake::registered("Caller", {{"fault", "reenter"}, {"at", "clGetPlatformIDs"}});
  EXPECT_THAT(platform_names(), ElementsAre("Caller"));
  EXPECT_EQ(inside, -1001) << "as ocl-icd answers while it starts";
  EXPECT_EQ(clFinish(Objects().queue), CL_SUCCESS);
}

TEST(Core, DoesNotBelieveADriverThatShowsASecondThreadNoDevices) {
  void (*const meanwhile)() = [] {
    std::thread([] {
      cl_uint count = 0;
      EXPECT_EQ(clGetDeviceIDs(nullptr, CL_DEVICE_TYPE_ALL, 0, nullptr, &count), CL_DEVICE_NOT_FOUND);
    }).join();
  };
  set_variable("FAKE_REENTER", std::to_string(reinterpret_cast<std::uintptr_t>(meanwhile)));
  Fake::chosen({{"fault", "race"}, {"at", "clGetDeviceIDs"}, {"delay", "0"}});
  EXPECT_STREQ(clshim_status_text(), "OpenCL is available, with 1 device.");
}

TEST(Core, LeavesTheDropInItsChoiceOfDevices) {
  Fake::registered("Shown");
  Fake::registered("Hidden");
  clshim_set_option("library", TEST_DROP_IN);
  set_variable("CLSHIM_DEVICES", "shown");
  EXPECT_STREQ(clshim_status_text(), "OpenCL is available, with 1 device.");
}

}  // namespace
}  // namespace test
