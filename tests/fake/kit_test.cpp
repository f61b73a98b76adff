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
