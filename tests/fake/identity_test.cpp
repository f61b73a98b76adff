// Device IDs. Applications store them, so each value here must find its device for ever.
#include "kit/devices.hpp"

#include "support/sandbox.hpp"

namespace test {
namespace {

struct Hardware {
  const char* platform;
  cl_device_type type;
  const char* name;
  const char* pci_address = "";
  const char* uuid = "";
  const char* product = "";
};

clshim_impl::Inventory inventory_of(const std::vector<Hardware>& machine) {
  clshim_impl::Inventory report;
  for (const Hardware& hardware : machine) {
    report.platforms.emplace_back().name = hardware.platform;
    clshim_impl::DeviceReport& device = report.platforms.back().devices.emplace_back();
    device.type = hardware.type;
    device.name = hardware.name;
    device.pci_address = hardware.pci_address;
    device.uuid = hardware.uuid;
    device.product = hardware.product;
  }
  clshim_impl::choice::assign_ids(report);
  return report;
}

Strings ids_of(const std::vector<Hardware>& machine) {
  Strings ids;
  for (const auto& platform : inventory_of(machine).platforms) ids.push_back(platform.devices[0].id);
  return ids;
}

// The positions of the devices that answer to `id`.
std::string found_by(const std::string& id, const std::vector<Hardware>& machine) {
  using clshim_impl::choice::IdMatch;
  const clshim_impl::Inventory inventory = inventory_of(machine);
  std::string positions;
  for (std::size_t i = 0; i < machine.size(); ++i) {
    if (clshim_impl::choice::match_id(id, inventory.platforms[i].devices[0]) != IdMatch::none)
      positions += std::to_string(i);
  }
  return positions;
}

constexpr cl_device_type kGpu = CL_DEVICE_TYPE_GPU;
constexpr char kUuid[] = "01234567-89ab-cdef-0123-456789abcdef";

TEST(Ids, TheirFormIsPinned) {
  EXPECT_THAT(ids_of({{"NVIDIA CUDA", kGpu, "NVIDIA H200", "0000:65:00.0", kUuid},
                      {"AMD Accelerated Parallel Processing", kGpu, "gfx1030", "0000:03:00.0"},
                      {"Portable Computing Language", CL_DEVICE_TYPE_CPU, "pthread-haswell-AMD EPYC"},
                      {"Apple", kGpu, "Apple M2 Pro"},
                      {"Intel(R) FPGA Emulation", CL_DEVICE_TYPE_ACCELERATOR, "Intel(R) FPGA Emulation Device"},
                      {"", CL_DEVICE_TYPE_CUSTOM, ""},
                      {"Moore", kGpu, "摩尔线程"}}),
              ElementsAre("nvidia-gpu-716e2f35", "amd-gpu-gfx1030-pci-0000-03-00-0", "pocl-cpu",
                          "apple-gpu-apple-m2-pro", "intel-fpga-emulation-accelerator-intel-fpga-emulation-device",
                          "opencl-other", "moore-gpu-6d21bfc9"));
}

TEST(Ids, OutliveAnUpdate) {
  const std::vector<std::pair<Hardware, Hardware>> updates = {
      {{"rusticl", kGpu, "AMD Radeon RX 6600 (navi23, LLVM 15.0.6, DRM 3.49, 6.1.0-9-amd64)"},
       {"rusticl", kGpu, "AMD Radeon RX 6600 (radeonsi, navi23, ACO, DRM 3.61, 6.12.1)"}},
      {{"Intel(R) OpenCL HD Graphics", kGpu, "Intel(R) UHD Graphics 620"},
       {"Intel(R) OpenCL Graphics", kGpu, "Intel(R) UHD Graphics 620"}},
      {{"AMD Accelerated Parallel Processing", kGpu, "gfx906"},
       {"AMD Accelerated Parallel Processing", kGpu, "gfx906:sramecc+:xnack-"}},
      {{"Portable Computing Language", CL_DEVICE_TYPE_CPU, "pthread-haswell-AMD EPYC"},
       {"Portable Computing Language", CL_DEVICE_TYPE_CPU, "cpu-znver3-AMD EPYC", "", kUuid}}};
  for (const auto& [before, after] : updates) EXPECT_EQ(ids_of({before}), ids_of({after}));
}

Hardware radeon(const char* chip, const char* product, const char* address) {
  return {"AMD Accelerated Parallel Processing", kGpu, chip, address, "", product};
}

TEST(Ids, FollowACardToAnotherAddressAndNeverFindAnotherModel) {
  const std::string id = "amd-gpu-gfx1100-radeon-rx-7900-xtx-pci-0000-04-00-0";
  const Hardware card = radeon("gfx1100", "AMD Radeon RX 7900 XTX", "0000:04:00.0");
  const Hardware moved = radeon("gfx1100", "Radeon RX 7900 XTX", "0000:05:00.0");
  EXPECT_THAT(ids_of({card}), ElementsAre(id));
  for (const Hardware& other : {radeon("gfx1034", "AMD Radeon RX 6400", "0000:04:00.0"),
                                radeon("gfx1100", "AMD Radeon RX 7900 XT", "0000:04:00.0")}) {
    EXPECT_EQ(found_by(id, {other}), "");
    EXPECT_EQ(found_by(id, {other, moved}), "1");
  }
  EXPECT_EQ(found_by(id, {moved, card}), "1");
  EXPECT_EQ(found_by(ids_of({radeon("gfx1100", "AMD Radeon Graphics", "0000:04:00.0")})[0], {card}), "0");
}

TEST(Ids, AUuidThatOnlyRepeatsTheAddressFindsNoOtherModel) {
  const char* const uuid = "00000000-0400-0000-0000-000000000000";
  const std::string id = ids_of({{"rusticl", kGpu, "AMD Radeon RX 6600 (navi23)", "0000:04:00.0", uuid}})[0];
  EXPECT_EQ(found_by(id, {{"rusticl", kGpu, "AMD Radeon RX 6400 (navi24)", "0000:04:00.0", uuid}}), "");
}

TEST(Ids, ThoseOfEarlierReleasesStillFindTheirDevices) {
  const Hardware card = radeon("gfx1030", "AMD Radeon RX 6800", "0000:03:00.0");
  EXPECT_EQ(found_by("amd-gpu-pci-0000-03-00-0", {card, card}), "0");
  EXPECT_EQ(found_by("amd-gpu-pci-0000-03-00-0.2", {card, card}), "1");
  const Hardware on_mesa = {"rusticl", kGpu, "RX 6800", "0000:04:00.0", "00000000-0400-0000-0000-000000000000"};
  EXPECT_EQ(found_by("rusticl-gpu-9debdc6d", {on_mesa}), "0");
}

TEST(Ids, TwinsThatGiveNoAddressAreNumbered) {
  EXPECT_THAT(ids_of({{"Clover", kGpu, "R9"}, {"Clover", kGpu, "R9"}}),
              ElementsAre("clover-gpu-r9", "clover-gpu-r9.2"));
}

TEST(Ids, TwinsEachKeepTheirsWhenTheyGainAddressesOrUuids) {
  const Hardware bare = {"rusticl", kGpu, "R9"};
  const std::vector<Hardware> placed = {{"rusticl", kGpu, "R9", "0000:09:00.0"},
                                        {"rusticl", kGpu, "R9", "0000:03:00.0"}};
  const std::vector<Hardware> named = {{"rusticl", kGpu, "R9", "0000:09:00.0", kUuid},
                                       {"rusticl", kGpu, "R9", "0000:03:00.0", "11111111-2222-3333-4444-555555555555"}};
  for (const Strings& stored : {ids_of({bare, bare}), ids_of(placed)}) {
    for (const auto& now : {placed, named}) {
      EXPECT_THAT(Strings({found_by(stored[0], now), found_by(stored[1], now)}), ElementsAre("0", "1"));
    }
  }
}

TEST_ON_EACH_ROUTE(Identity);

TEST_P(Identity, GoesFromADeviceToItsIdAndBack) {
  const Fake fake = Fake::registered(
      "Twins", {{"type", "gpu"}, {"devices", "3.0,3.0"}, {"buses", "101,3"}, {"extensions", "cl_khr_pci_bus_info"}});
  const Objects second("Twins", 1);
  EXPECT_STREQ(clshim_device_id(second.device), "twins-gpu-twins-device-pci-0000-03-00-0");
  EXPECT_EQ(clshim_find_device("twins-gpu-pci-0000-03-00-0"), second.device);
  EXPECT_EQ(clshim_find_device("twins-gpu-pci-0000-65-00-0"), Objects("Twins", 0).device);
  EXPECT_THAT(std::vector({clshim_find_device("twins"), clshim_find_device(""), clshim_find_device(nullptr)}),
              Each(nullptr));
  EXPECT_STREQ(clshim_device_id(nullptr), "");
  EXPECT_TRUE(std::filesystem::equivalent(std::filesystem::u8path(report().devices[0].driver_file),
                                          std::filesystem::u8path(fake.file)));
}

TEST_P(Identity, AnIdFromBeforeTheDriverGaveAUuidStillFindsTheDevice) {
  Fake::registered("New", {{"type", "gpu"},
                           {"uuids", "0123456789abcdef"},
                           {"buses", "3"},
                           {"extensions", "cl_khr_device_uuid cl_khr_pci_bus_info"}});
  EXPECT_EQ(report().devices[0].uuid, "30313233-3435-3637-3839-616263646566");
  EXPECT_THAT(std::vector({clshim_find_device("new-gpu-pci-0000-03-00-0"), clshim_find_device("new-gpu-new-device")}),
              Each(Objects().device));
}

TEST_P(Identity, AnEmptyUuidOrOneThatHoldsAVersionIsNotUsed) {
  Fake::registered(
      "Mesa", {{"type", "gpu"}, {"devices", "3.0,3.0"}, {"uuids", ",mesa23.1"}, {"extensions", "cl_khr_device_uuid"}});
  EXPECT_THAT(report().ids(), ElementsAre("mesa-gpu-mesa-device", "mesa-gpu-mesa-device.2"));
}

TEST_P(Identity, TwoDriversForOneCardArePointedOutAndNotMerged) {
  Fake::registered("A", {{"type", "gpu"}, {"buses", "3"}, {"extensions", "cl_nv_device_attribute_query"}});
  Fake::registered(
      "B", {{"type", "gpu"}, {"devices", "3.0,3.0"}, {"buses", "3,4"}, {"extensions", "cl_nv_device_attribute_query"}});
  const Seen seen = report();
  ASSERT_THAT(seen.ids(), ElementsAre("b-gpu-b-device-pci-0000-03-02-1", "b-gpu-b-device-pci-0000-04-02-1",
                                      "a-gpu-a-device-pci-0000-03-02-1"));
  EXPECT_EQ(seen.devices[2].pci_address, "0000:03:02.1");
  EXPECT_THAT(Strings({seen.devices[0].same_hardware, seen.devices[1].same_hardware, seen.devices[2].same_hardware}),
              ElementsAre(seen.devices[2].id, "", seen.devices[0].id));
}

}  // namespace
}  // namespace test
