// Layers over drivers that clshim opens itself. parity/host_test.cpp compares them with ocl-icd's.
#include "kit/base.hpp"
#include "support/sandbox.hpp"

namespace test {
namespace {

class Layers : public testing::Test {
 protected:
  void SetUp() override { set_variable("CLSHIM_DRIVERS", "registered"); }

  static std::string layer(const std::string& name, Config config = {}, const std::string& flavour = "layer") {
    config["name"] = name;
    return Fake(flavour, name + TEST_LIBRARY_SUFFIX, config).file;
  }
  static std::string platform_name() { return clshim_impl::query_text(clGetPlatformInfo, nullptr, CL_PLATFORM_NAME); }

  const std::string separator{clshim_impl::os::kListSeparator};
  const Fake driver = Fake::registered("Old", {{"version", "1.1"}});
};

TEST_F(Layers, ThoseOfTheFolderComeByNameThenThoseOfTheVariableEachOnce) {
  write_file("layers/2.lay", layer("b", {}, "newer_layer") + "\r\n");
  write_file("layers/1.lay", layer("a"));
  write_file("layers/3.txt", layer("unwanted"));
  set_variable("OPENCL_LAYER_PATH", path("layers"));
  set_variable("OPENCL_LAYERS", layer("c") + separator + separator + path("a" TEST_LIBRARY_SUFFIX));
  EXPECT_EQ(platform_name(), "Old+a+b+c");
}

TEST_F(Layers, ABadOneIsReportedAndStopsNothing) {
  const std::string refusing = layer("refusing", {{"refuses", "1"}});
  set_variable("OPENCL_LAYERS",
               path("absent") + separator + driver.file + separator + refusing + separator + layer("good"));
  EXPECT_EQ(platform_name(), "Old+good");
  const Seen seen = report();
  EXPECT_EQ(seen.about(path("absent")).kind, "layer");
  EXPECT_EQ(seen.about(path("absent")).verdict, "stale-path");
  EXPECT_EQ(seen.about(driver.file).verdict, "not-opencl");
  EXPECT_EQ(seen.about(refusing).verdict, "error");
}

TEST_F(Layers, FallbacksAndTheSupportQueryWorkBelowOneThatWrapsHandles) {
  set_variable("OPENCL_LAYERS", layer("wrapping", {{"wraps", "1"}}));
  const Objects cl("wrapping");
  driver.take_calls();
  EXPECT_NE(clCreateCommandQueueWithProperties(cl.context, cl.device, nullptr, nullptr), nullptr);
  EXPECT_THAT(driver.take_commands(), ElementsAre("clCreateCommandQueue"));
  EXPECT_EQ(clshim_query_support(cl.device, "clCreateImage", nullptr), CLSHIM_SUPPORT_EXACT);
}

}  // namespace
}  // namespace test
