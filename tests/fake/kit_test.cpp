// The kit without libclshim.
#include "support/sandbox.hpp"

namespace test {
namespace {

TEST(Kit, PicksDevicesAndGivesTheIdsThatLibclshimGives) {
  ASSERT_FALSE(is_libclshim());
  Fake::registered("Plain");
  Fake::registered("Fast", {{"type", "gpu"}, {"devices", "1.2,3.0"}});
  set_variable("CLSHIM_DEVICES", "cpu");  // the filter is libclshim's
  EXPECT_STREQ(clshim_device_id(clshim_pick_device("cpu", nullptr)), "plain-cpu");
  cl_device_id second = clshim_pick_device("gpu&version>=2", nullptr);
  EXPECT_EQ(second, Objects("Fast", 1).device);
  EXPECT_STREQ(clshim_device_id(second), "fast-gpu-fast-device.2");
  EXPECT_EQ(clshim_find_device("fast-gpu-fast-device.2"), second);
  EXPECT_FALSE(exists(path("cache")));
}

TEST(Kit, SaysWhyItPicksNothing) {
  set_variable("CLSHIM_DISABLE", "1");
  char* why_not = nullptr;
  EXPECT_EQ(clshim_pick_device("gpu", &why_not), nullptr);
  EXPECT_THAT(why_not, HasSubstr("turned off"));
  clshim_free_text(why_not);
}

TEST(Kit, ACheckOfTheApplicationRefusesDevicesWithItsOwnReason) {
  Fake::registered("Card", {{"type", "gpu"}, {"devices", "3.0,3.0,3.0"}, {"last_extensions", "cl_khr_fp64"}});
  Fake::registered("Plain", {{"extensions", "cl_khr_fp64"}});
  const clshim_device_check has_doubles = [](cl_device_id device, void* calls) -> const char* {
    ++*static_cast<int*>(calls);
    return clshim_has_extension(device, "cl_khr_fp64") != CL_FALSE ? nullptr : "no doubles\x1b";
  };
  int calls = 0;
  cl_device_id best = nullptr;
  EXPECT_EQ(clshim_pick_devices_if("", has_doubles, &calls, 1, &best, nullptr, nullptr), CL_SUCCESS);
  EXPECT_EQ(best, Objects("Card", 2).device);
  EXPECT_EQ(calls, 3);
  cl_uint count = 0;
  EXPECT_EQ(clshim_pick_devices_if("", has_doubles, &calls, 0, nullptr, &count, nullptr), CL_SUCCESS);
  EXPECT_EQ(count, 2U);
  char* why_not = nullptr;
  EXPECT_EQ(clshim_pick_devices_if("0", has_doubles, &calls, 1, &best, nullptr, &why_not), CL_DEVICE_NOT_FOUND);
  EXPECT_THAT(why_not, HasSubstr("(ID card-gpu-card-device): no doubles\\x1b;"));
  clshim_free_text(why_not);
}

std::string taken(char* text) {
  std::string copy = text != nullptr ? text : "null";
  clshim_free_text(text);
  return copy;
}

TEST(Kit, SaysWhetherOneDeviceMatchesAndWhyNot) {
  Fake::registered("Card", {{"type", "gpu"}, {"devices", "1.1,3.0"}});
  const auto verdict = [](cl_device_id device, const char* selector) {
    char* why_not = nullptr;
    const std::string status = clshim_error_name(clshim_match_device(device, selector, &why_not));
    return status + ' ' + taken(why_not);
  };
  cl_device_id old = Objects("Card", 0).device;
  for (const char* selector : std::vector<const char*>{"gpu", "0", "-cpu", "cpu,*", "", nullptr}) {
    EXPECT_EQ(verdict(old, selector), "CL_SUCCESS null");
  }
  EXPECT_EQ(verdict(old, "version>=1.2"), "CL_DEVICE_NOT_FOUND the selector asks for version>=1.2 (it has 1.1)");
  EXPECT_THAT(verdict(old, "memory>"), StartsWith("CL_INVALID_VALUE the selector is"));
  EXPECT_THAT(verdict(nullptr, "gpu"), StartsWith("CL_INVALID_DEVICE"));
}

TEST(Kit, AStarStandsForTheOthersAndAnOldDriverComesLast) {
  Fake::registered("Card", {{"type", "gpu"}, {"devices", "1.1,1.2,3.0"}});
  const auto order_for = [](const char* selector) {
    cl_device_id devices[3] = {};
    clshim_pick_devices(selector, 3, devices, nullptr, nullptr);
    std::string order;
    for (cl_device_id device : devices) {
      for (size_t i = 0; i < 3; ++i) order += device == Objects("Card", i).device ? std::to_string(i) : "";
    }
    return order;
  };
  EXPECT_THAT(Strings({order_for(""), order_for("gpu"), order_for("0,*"), order_for("*,1"), order_for("2,*,-1"),
                       order_for("2,-*")}),
              ElementsAre("120", "120", "012", "201", "20", "2"));
}

TEST(Kit, AnswersQueriesForText) {
  Fake::registered("Good", {{"extensions", "cl_khr_fp16 cl_khr_fp64"}, {"build_log", "a warning"}});
  const Objects cl;
  EXPECT_EQ(taken(clshim_device_text(cl.device, CL_DEVICE_NAME)), "Good device");
  EXPECT_EQ(taken(clshim_device_text(cl.device, CL_PLATFORM_NAME)), "Good");
  EXPECT_EQ(taken(clshim_device_text(cl.device, CL_DEVICE_BUILT_IN_KERNELS)), "null");
  EXPECT_EQ(taken(clshim_device_text(nullptr, CL_PLATFORM_NAME)), "null");
  EXPECT_TRUE(clshim_has_extension(cl.device, "cl_khr_fp16"));
  for (const char* other : std::vector<const char*>{"cl_khr_fp", "", nullptr}) {
    EXPECT_FALSE(clshim_has_extension(cl.device, other));
  }
  const char* source = "";
  cl_program program = clCreateProgramWithSource(cl.context, 1, &source, nullptr, nullptr);
  EXPECT_EQ(taken(clshim_build_log(program, cl.device)), "a warning");
  EXPECT_EQ(taken(clshim_build_log(nullptr, cl.device)), "null");
}

TEST(Kit, GivesAnySymbolOfTheLibrary) {
  const Fake library = Fake::chosen();
  EXPECT_EQ(clshim_library_symbol("fake_live_objects"), library.symbol("fake_live_objects"));
  EXPECT_EQ(clshim_library_symbol("absent"), nullptr);
  EXPECT_EQ(clshim_library_symbol(nullptr), nullptr);
}

TEST(Kit, CachesProgramsInTheFolderOfTheSetting) {
  Fake::registered("Good");
  clshim_set_option("cache_dir", path("chosen").c_str());
  const Objects cl;
  for (const cl_bool expected : {CL_FALSE, CL_TRUE}) {
    cl_bool is_cached = CL_FALSE;
    EXPECT_NE(clshim_build_cached(cl.context, cl.device, "source", "", nullptr, 0, &is_cached, nullptr), nullptr);
    EXPECT_EQ(is_cached, expected);
  }
  EXPECT_TRUE(exists(path("chosen/programs")));
  EXPECT_FALSE(exists(path("cache")));
}

}  // namespace
}  // namespace test
