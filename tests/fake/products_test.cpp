// What people type finds their card, among devices with the strings that real drivers give.
#include <clshim/clshim.hpp>

#include "support/guarded.hpp"

namespace test {
namespace {

struct RealDevice {
  const char* label;
  const char* platform;
  const char* vendor;
  const char* name;
  const char* driver_version;
  Config more = {};
};

Config processor() { return {{"type", "cpu"}}; }
Config amd_board(const char* name) { return {{"extensions", "cl_amd_device_attribute_query"}, {"board_name", name}}; }
Config with_version(const char* text) { return {{"device_version_text", text}}; }

// They are listed in this order, which puts the wrong answers first.
void install(const std::vector<RealDevice>& devices) {
  std::string files;
  for (const RealDevice& device : devices) {
    Config config = device.more;
    config.insert({{"name", device.platform},
                   {"vendor", device.vendor},
                   {"device_name", device.name},
                   {"driver_version", device.driver_version},
                   {"type", "gpu"}});
    files +=
        Fake("driver", device.label + std::string(TEST_LIBRARY_SUFFIX), config).file + clshim_impl::os::kListSeparator;
  }
  set_variable("CLSHIM_DRIVERS", files);
  set_variable("OCL_ICD_PLATFORM_SORT", "none");
}

// For each selector, the labels of the devices that it picks, in order.
void expect_picks(const std::vector<RealDevice>& devices, const Config& expected) {
  install(devices);
  const std::vector<clshim::Device> listed = clshim::devices();
  ASSERT_EQ(listed.size(), devices.size());
  for (const auto& [selector, labels] : expected) {
    std::string picked;
    for (const clshim::Device& device : clshim::pick_devices(selector)) {
      const auto position = std::find(listed.begin(), listed.end(), device) - listed.begin();
      picked += (picked.empty() ? "" : " ") + std::string(devices.at(position).label);
    }
    EXPECT_EQ(picked, labels) << selector;
  }
}

const std::vector<RealDevice>& amd_machine() {
  static const std::vector<RealDevice> devices = {
      {"pocl", "Portable Computing Language", "AuthenticAMD", "cpu-znver3-AMD Ryzen 9 5900HX with Radeon Graphics",
       "5.0", processor()},
      {"on12", "OpenCLOn12", "Microsoft", "AMD Radeon RX 7900 XTX", "1.1.0"},
      {"zink", "rusticl", "AMD", "zink Vulkan 1.3(AMD Radeon RX 7900 XTX (MESA_RADV))", "24.0.5"},
      {"amd", "AMD Accelerated Parallel Processing", "Advanced Micro Devices, Inc.", "gfx1100", "3592.0 (PAL,LC)",
       amd_board("AMD Radeon RX 7900 XTX")},
      {"apu", "AMD Accelerated Parallel Processing", "Advanced Micro Devices, Inc.", "gfx1035", "3592.0 (PAL,LC)",
       amd_board("AMD Radeon(TM) Graphics")},
      {"clover", "Clover", "AMD", "AMD Radeon RX 580 Series (polaris10, LLVM 15.0.6, DRM 3.49, 6.1.0-18-amd64)",
       "22.3.6"}};
  return devices;
}

TEST(Products, AmdAndMesa) {
  expect_picks(amd_machine(), {{"", "amd apu clover on12 zink pocl"},
                               {"amd", "amd apu clover on12 zink pocl"},
                               {"radeon", "amd apu clover on12 zink pocl"},
                               {"RX 7900", "amd on12 zink"},
                               {"rx7900xtx", "amd on12 zink"},
                               {"radeon graphics", "apu pocl"},
                               {"gfx1100", "amd"},
                               {"amd-gpu-gfx1035", "apu"},
                               {"ryzen", "pocl"},
                               {"openclon12,radeon&driver>=3592", "on12 amd apu"},
                               {"polaris10, LLVM", "clover"},
                               {"gpu,-clover&driver<23,-zink", "amd apu on12"}});
}

TEST(Products, IntelAndNvidia) {
  expect_picks(
      {{"runtime", "Intel(R) OpenCL", "Intel(R) Corporation", "12th Gen Intel(R) Core(TM) i7-12700H",
        "2023.16.12.0.12_195853.xmain-hotfix", processor()},
       {"clvk", "clvk", "Intel Corporation", "Intel(R) HD Graphics 4600 (HSW GT2)", "3.0"},
       {"iris",
        "Intel(R) OpenCL Graphics",
        "Intel(R) Corporation",
        "Intel(R) Iris(R) Xe Graphics",
        "31.0.101.4502",
        {{"unified", "1"}}},
       {"arc", "Intel(R) OpenCL Graphics", "Intel(R) Corporation", "Intel(R) Arc(TM) A770 Graphics", "23.43.027642"},
       {"rtx", "NVIDIA CUDA", "NVIDIA Corporation", "NVIDIA GeForce RTX 3060 Laptop GPU", "535.183.01"},
       {"gtx", "NVIDIA CUDA", "NVIDIA Corporation", "GeForce GTX 1060 6GB", "390.157"}},
      {{"intel", "iris arc clvk runtime"},
       {"Intel Iris Xe", "iris"},
       {"intel arc a770", "arc"},
       {"intel&integrated", "iris clvk"},
       {"intel&discrete", "arc"},
       {"driver=31.0.101.4502,driver=23.43.27642", "iris arc"},
       {"nvidia", "rtx gtx"},
       {"rtx3060", "rtx"},
       {"geforce,-nvidia&driver<470", "rtx"}});
}

TEST(Products, AModelNumberIsWhole) {
  expect_picks({{"5700", "rusticl", "AMD", "AMD Radeon RX 5700 XT", "1"},
                {"570", "rusticl", "AMD", "Radeon RX 570 Series", "1"},
                {"vega", "rusticl", "AMD", "AMD Radeon Vega 10", "1"},
                {"xtx", "rusticl", "AMD", "AMD Radeon RX 7900 XTX", "1"},
                {"t400", "NVIDIA CUDA", "NVIDIA", "NVIDIA T400", "1"},
                {"t4", "NVIDIA CUDA", "NVIDIA", "Tesla T4", "1"},
                {"a100", "NVIDIA CUDA", "NVIDIA", "NVIDIA A100-PCIE-40GB", "1"},
                {"a10g", "NVIDIA CUDA", "NVIDIA", "NVIDIA A10G", "1"},
                {"960m", "NVIDIA CUDA", "NVIDIA", "GeForce GTX 960M", "1"}},
               {{"rx570", "570"},
                {"RX 5700", "5700"},
                {"rx5700xt", "5700"},
                {"700", ""},
                {"rx7900xt", ""},
                {"t4", "t4"},
                {"a10", ""},
                {"a10g", "a10g"},
                {"a100", "a100"},
                {"960", "960m"},
                {"nvidia,-t4,-a10", "t400 a100 a10g 960m"}});
}

TEST(Products, WordsMatchTheVersionText) {
  expect_picks({{"beignet", "Intel Gen OCL Driver", "Intel", "Haswell", "1.3", with_version("OpenCL 1.2 beignet 1.3")},
                {"neo", "Intel(R) OpenCL Graphics", "Intel", "Arc", "23.43", with_version("OpenCL 3.0 NEO ")},
                {"pocl", "PoCL", "Arm", "cpu", "5.0", with_version("OpenCL 3.0 PoCL HSTR: cpu-aarch64-neoverse-n1")}},
               {{"neo", "neo"}, {"beignet", "beignet"}, {"-beignet,-neo", "pocl"}});
}

TEST(Products, EmulatorsComeLastUnlessTheyAreNamed) {
  expect_picks(
      {{"fpga", "Intel(R) FPGA Emulation Platform", "Intel(R) Corporation", "Intel(R) FPGA Emulation Device", "1"},
       {"warp", "OpenCLOn12", "Microsoft", "Microsoft Basic Render Driver", "1"},
       {"pipe", "rusticl", "Mesa", "llvmpipe (LLVM 15.0.6, 256 bits)", "1", processor()},
       {"real", "Intel(R) OpenCL", "Intel(R) Corporation", "Intel(R) Core(TM) i9-13900K", "1", processor()}},
      {{"", "real fpga warp pipe"},
       {"intel", "real fpga"},
       {"cpu", "real pipe"},
       {"gpu,cpu", "real fpga warp pipe"},
       {"-nothing", "real fpga warp pipe"},
       {"microsoft,cpu", "real warp pipe"},
       {"llvmpipe,cpu", "pipe real"},
       {"fpga,cpu", "fpga real pipe"},
       {"discrete", ""}});
}

TEST(Products, AGpuInsideTheProcessorIsNotDiscreteWhateverItSaysOfItsMemory) {
  expect_picks({{"rocm", "AMD", "AMD", "gfx90c:xnack-", "1"},
                {"mesa", "Clover", "AMD", "AMD Radeon Graphics (renoir, LLVM 15.0.6, DRM 3.49)", "1"},
                {"uhd", "rusticl", "Intel", "Mesa Intel(R) UHD Graphics 620 (KBL GT2)", "1"},
                {"dg1", "Intel", "Intel", "Intel(R) Iris(R) Xe MAX Graphics", "1"},
                {"mi", "AMD", "AMD", "gfx90a:sramecc+:xnack-", "1"}},
               {{"discrete", "dg1 mi"}, {"integrated", "rocm mesa uhd"}});
}

TEST(Products, Apple) {
  expect_picks(
      {{"processor", "Apple", "Intel", "Intel(R) Core(TM) i9-9880H CPU @ 2.30GHz", "1.1", processor()},
       {"uhd", "Apple", "Intel Inc.", "Intel(R) UHD Graphics 630", "1.2(Jun 23 2020 19:23:15)"},
       {"radeon", "Apple", "AMD", "AMD Radeon Pro 5500M Compute Engine", "1.2 (Jun 23 2020 19:23:15)"},
       {"m1", "Apple", "Apple", "Apple M1 Pro", "1.2 1.0"}},
      {{"intel", "uhd processor"}, {"radeon pro", "radeon"}, {"apple", "m1 uhd radeon processor"}, {"M1", "m1"}});
}

TEST(Products, AdrenoAndMali) {
  expect_picks(
      {{"clvk", "clvk", "Qualcomm", "Adreno (TM) 740", "3.0"},
       {"a505", "QUALCOMM Snapdragon(TM)", "QUALCOMM", "QUALCOMM Adreno(TM)",
        "OpenCL 2.0 QUALCOMM build: commit #c5b7903 changeid #Ic4cf336e0a Date: 02/17/17 Fri Local Branch:  Remote "
        "Branch:  Compiler E031.31.00.03",
        with_version("OpenCL 2.0 Adreno(TM) 505")},
       {"a740", "QUALCOMM Snapdragon(TM)", "QUALCOMM", "QUALCOMM Adreno(TM)",
        "OpenCL 3.0 QUALCOMM build: 0676.73 Compiler E031.41.03.62", with_version("OpenCL 3.0 Adreno(TM) 740")},
       {"a830", "QUALCOMM Snapdragon(TM)", "QUALCOMM", "QUALCOMM Adreno(TM) 830",
        "OpenCL 3.0 QUALCOMM build: 0800.40 Compiler E031.47.18.30", with_version("OpenCL 3.0 Adreno(TM) 830")},
       {"mali", "ARM Platform", "ARM", "Mali-G610 MC6 r0p0", "3.0",
        with_version("OpenCL 3.0 v1.r32p1-01eac0.54329dee8f160f288c574caaf67bbe3f")}},
      {{"adreno", "a505 a740 a830 clvk"},
       {"adreno 740", "a740 clvk"},
       {"driver<E031.42", "a505 a740"},
       {"driver=31.41.3", "a740"},
       {"snapdragon&driver<800", "a505 a740"},
       {"driver=0676.73", "a740"},
       {"mali g610", "mali"},
       {"arm&driver=3.0", "mali"},
       {"driver=r32p1", "mali"},
       {"driver<r32p1", ""},
       {"driver<r38", "mali"}});
}

TEST_F(Guard, EveryReportShowsTheProductAndKeepsTheId) {
  install({amd_machine()[3]});
  EXPECT_EQ(clshim_get_status(), CLSHIM_STATUS_READY);
  for (const auto kind : {CLSHIM_REPORT_LOADED, CLSHIM_REPORT_LAST_SEEN, CLSHIM_REPORT_DIAGNOSIS}) {
    const clshim_report* const seen = clshim_create_report(kind);
    ASSERT_EQ(seen->platform_count, 1U);
    const clshim_device_report& device = *seen->platforms[0]->devices[0];
    EXPECT_THAT((Strings{device.id, device.name, device.product}),
                ElementsAre("amd-gpu-gfx1100", "gfx1100", "AMD Radeon RX 7900 XTX"));
    char* const text = clshim_report_text(seen, 0);
    EXPECT_THAT(text, HasSubstr("AMD Radeon RX 7900 XTX (gfx1100)"));
    clshim_free_text(text);
    clshim_free_report(seen);
  }
}

}  // namespace
}  // namespace test
