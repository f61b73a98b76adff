// A remedy is safe to follow and follows from the evidence, and a healthy machine gets none.
#include "real/staged_machine.hpp"

namespace test {
namespace {

using testing::AllOf;
using Remedies = StagedMachine;

std::string remedy_for_first_gpu() { return probe_json()["gpus"][0]["remedy"]; }

TEST_F(Remedies, NoCommandReplacesAFileOrRegistersANote) {
  const std::string older = Fake("driver", "older/libamdocl64.so", {{"name", "Older"}, {"devices", ""}}).file;
  const Fake newer("driver", "lib/libamdocl64.so", {{"name", "Newer"}});
  set_variable("LD_LIBRARY_PATH", path("lib"));
  write_file("vendors/amdocl64.icd", older);
  write_file("vendors/intel.cpu", Fake("driver", "one.so", {{"name", "One"}}).file);
  write_file("vendors/intel.gpu", Fake("driver", "two.so", {{"name", "Two"}}).file);
  write_file("vendors/README", "Each driver puts one file into this folder.");
  const Json report = probe_json();
  for (const Json& finding : report["findings"]) {
    if (finding["verdict"] == "passed-over" || finding["subject"] == newer.file) apply_remedy(finding);
  }
  EXPECT_EQ(probe_json()["platforms"].size(), 4U);
  EXPECT_EQ(read_file(path("vendors/amdocl64.icd")), older);
  EXPECT_TRUE(exists(path("vendors/README")));
}

TEST_F(Remedies, TurningOnOneGpuInRusticlKeepsTheOther) {
  add_gpu(kIntel, "i915", '2');
  add_gpu(kAmd, "amdgpu", '3');
  Fake::registered("rusticl", {{"type", "gpu"}, {"vendor", "AMD"}});
  EXPECT_THAT(remedy_for_first_gpu(), testing::EndsWith("RUSTICL_ENABLE=radeonsi,iris"));
}

TEST_F(Remedies, NoneHandsOutMoreThanIsNeeded) {
  add_driver("libacme.so", {{"unless_opens", "/dev/mem"}});
  shell("install -m 0 /dev/null /dev/mem");
  EXPECT_THAT(text(finding_for(probe_json(as_plain_user()), "refused")["remedy"]),
              StartsWith("Do not open up /dev/mem"));
  add_driver("libacme.so", {{"unless_opens", "/dev/kfd"}});
  EXPECT_THAT(text(finding_for(probe_json({"env", "FLATPAK_ID=org.example.App"}), "refused")["remedy"]),
              AllOf(HasSubstr("--device=dri"), Not(HasSubstr("all"))));
}

TEST_F(Remedies, AnyErrorOnANodeCounts) {
  add_driver("libacme.so", {{"unless_opens", "/dev/acme0"}});
  shell("ln -s acme0 /dev/acme0");
  EXPECT_THAT(text(finding_for(probe_json(), "refused")["detail"]), HasSubstr("/dev/acme0 (Too many levels"));
}

TEST_F(Remedies, AFileThatIsMerelyMissingGetsNone) {
  add_gpu(kAmd, "amdgpu");
  put("/dev/kfd");
  for (const char* file : {"settings.config", "liboptional.so"}) {
    add_driver("libamdocl64.so", {{"unless_opens", path(file)}});
    EXPECT_THAT(remedy_for_first_gpu(), Not(HasSubstr(file)));
  }
}

TEST_F(Remedies, ALibraryBesideAnUnknownDriverIsFoundByItsRemedy) {
  add_driver("acme/libacme.so", {{"unless_loads", "libacme-compiler.so.1"}, {"at", "clBuildProgram"}});
  add_library("acme/libacme-compiler.so.1");
  expect_a_working_gpu(with_setting_of(finding_with(probe_json(), "error")));

  write_file("acme/libacme-compiler.so.1", "not a library");
  EXPECT_THAT(text(finding_with(probe_json(), "error")["remedy"]), Not(HasSubstr("LD_LIBRARY_PATH")));
}

TEST_F(Remedies, AnUnreadableRegistrationIsMendedByItsRemedy) {
  shell("chmod 0 " + Fake::registered("Good").icd);
  apply_remedy(finding_with(probe_json(as_plain_user()), "unreadable"));
  expect_a_working_gpu(as_plain_user());
}

TEST_F(Remedies, ADriverThatCrashesAtExitIsKeptOutByItsRemedy) {
  Fake::registered("Good");
  Fake::registered("Rude", {{"fault", "abort_at_exit"}, {"at", "clCreateContext"}});
  expect_a_working_gpu(with_setting_of(finding_with(probe_json(), "bad-exit")));
}

TEST_F(Remedies, NvidiaWithNodesThatOpenIsToldToReloadItsModule) {
  add_gpu(kNvidia, "nvidia");
  put("/dev/nvidiactl");
  put("/dev/nvidia-uvm");
  add_driver("libnvidia-opencl.so.1", {{"while", write_file("stuck", "")}, {"vendor", "NVIDIA Corporation"}});
  apply_remedy(probe_json()["gpus"][0], "rmmod() { :; }; modprobe() { rm " + path("stuck") + "; }; ");
  expect_a_working_gpu();
}

TEST_F(Remedies, AGpuThatItsMakerHasDroppedGetsTheDriverThatStillServesIt) {
  put("/dev/dri/renderD128");
  put("/dev/kfd");
  add_driver("libigdrcl.so", {});
  for (const char* model : {"0x1616", "0x5917", "0x8a52"}) {
    add_gpu(kIntel, "i915", '3', model);
    EXPECT_THAT(remedy_for_first_gpu(), HasSubstr("Install Intel's legacy runtime")) << model;
    EXPECT_THAT(text(probe_json()["summary"]), HasSubstr("the cause was not found"));
  }
  add_gpu(kIntel, "i915", '3', "0x46a6");
  EXPECT_THAT(remedy_for_first_gpu(), Not(HasSubstr("legacy")));

  add_driver("libamdocl64.so", {});
  add_gpu(kAmd, "amdgpu", '3', "0x67df");
  EXPECT_THAT(remedy_for_first_gpu(), AllOf(HasSubstr("Install Mesa"), testing::EndsWith("=radeonsi")));
  add_gpu(kAmd, "radeon", '3', "0x68f9");
  EXPECT_THAT(remedy_for_first_gpu(), AllOf(HasSubstr("Install Mesa"), testing::EndsWith("=r600")));
}

TEST_F(Remedies, PackagesAreNamedForEachFamilyOfDistributions) {
  for (const auto& [vendor, kernel_driver] : Config{{kNvidia, "nvidia"}, {kAmd, "amdgpu"}, {kIntel, "i915"}}) {
    add_gpu(vendor, kernel_driver);
    EXPECT_THAT(remedy_for_first_gpu(), AllOf(HasSubstr("Debian"), HasSubstr("Ubuntu"), HasSubstr("Fedora"),
                                              HasSubstr("Arch"), HasSubstr("openSUSE")));
  }
}

TEST_F(Remedies, NoPackageOfTheHostIsNamedInsideABundle) {
  add_gpu(kAmd, "amdgpu");
  for (const char* bundle : {"FLATPAK_ID=org.example.App", "SNAP=/snap/app"}) {
    EXPECT_THAT(run({"env", bundle, TEST_PROBE}).out,
                AllOf(HasSubstr("Ask its maker to include AMD's ROCm."), Not(HasSubstr("Debian"))));
  }
}

TEST_F(Remedies, NvidiasLibrariesComeFromTheFlatpakExtensionOrTheContainersHost) {
  add_gpu(kNvidia, "nvidia");
  set_variable("container", "podman");
  EXPECT_THAT(remedy_for_first_gpu(), HasSubstr("NVIDIA_DRIVER_CAPABILITIES=compute"));
  set_variable("FLATPAK_ID", "org.example.App");
  const Fake extension("driver", "extension/libcard.so", {{"type", "gpu"}, {"vendor", "NVIDIA Corporation"}});
  apply_remedy(probe_json()["gpus"][0],
               "flatpak() { [ $1 = update ]; echo " + extension.file + " >" + path("vendors/nvidia.icd") + "; }; ");
  expect_a_working_gpu();
}

TEST_F(Remedies, InsideABundleADriverIsNamedByAVariableAndNotRegistered) {
  set_variable("SNAP", path("snap"));
  const Fake driver("driver", "lib/libpocl.so.2", {});
  set_variable("LD_LIBRARY_PATH", path("lib"));
  expect_a_working_gpu(with_setting_of(finding_with(probe_json(), driver.file, "subject")));
}

TEST_F(Remedies, AGpuWithOnlyOpenCl11IsLedToANewerDriver) {
  add_gpu(kAmd, "amdgpu");
  Fake::registered("Clover", {{"type", "gpu"}, {"vendor", "AMD"}, {"version", "1.1"}});
  EXPECT_THAT(text(probe_json()["summary"]), HasSubstr("which has only OpenCL 1.1"));
  EXPECT_THAT(remedy_for_first_gpu(), HasSubstr("Install AMD's ROCm"));

  add_driver("libRusticlOpenCL.so.1",
             {{"name", "rusticl"}, {"vendor", "AMD"}, {"at", "clGetDeviceIDs"}, {"unless_set", "RUSTICL_ENABLE"}});
  EXPECT_EQ(remedy_for_first_gpu(), "Set RUSTICL_ENABLE=radeonsi");
  EXPECT_EQ(probe_json(with_setting_of(probe_json()["gpus"][0]))["summary"], "OpenCL is available, with 2 devices.");
}

TEST_F(Remedies, ANewerDriverIsOfferedOnlyIfARequirementIsNotMet) {
  add_gpu(kAmd, "amdgpu");
  Fake::registered("Red", {{"type", "gpu"}, {"vendor", "AMD"}, {"version", "1.2"}});
  EXPECT_THAT(run({TEST_PROBE, "--require", "1.2"}).out, Not(HasSubstr("RUSTICL_ENABLE=radeonsi")));
  for (const char* requirement : {"3.0", "clSVMAlloc"})
    EXPECT_THAT(run({TEST_PROBE, "--require", requirement}).out, HasSubstr("RUSTICL_ENABLE=radeonsi"));
}

TEST_F(Remedies, UnderWslIntelsDriverIsNotCalledNeedless) {
  add_driver("libigdrcl.so", {});
  shell("mount --bind " + write_file("release", "5.15.0-microsoft-standard-WSL2\n") + " /proc/sys/kernel/osrelease");
  EXPECT_THAT(text(finding_for(probe_json(), "unknown")["remedy"]), HasSubstr("/dev/dxg"));
}

TEST(RemediesForPocl, ADamagedCacheIsMovedAside) {
  register_pocl();
  set_variable("POCL_CACHE_DIR", "");
  ASSERT_EQ(probe_json()["status"], "ready");
  run({"find", path("cache/pocl"), "-name", "*.so", "-exec", "truncate", "-s", "0", "{}", "+"});
  apply_remedy(finding_for(probe_json(), "damaged-cache"));
  EXPECT_EQ(probe_json()["status"], "ready");
  EXPECT_TRUE(exists(path("cache/pocl.damaged")));
  EXPECT_TRUE(std::filesystem::is_empty(path("cache/clshim/scratch")));
}

TEST(RemediesForPocl, AMissingLinkerIsNamed) {
  register_pocl();
  set_variable("POCL_CACHE_DIR", path("pocl"));
  const char* script = R"(mount -t tmpfs none /usr/bin; exec "$@")";
  const Json report = probe_json({"unshare", "--map-root-user", "--mount", "sh", "-ec", script, "sh"});
  EXPECT_THAT(text(report["summary"]), HasSubstr("Executable \"ld\" doesn't exist"));
  EXPECT_THAT(text(finding_for(report, "missing-file")["remedy"]), HasSubstr("binutils"));
}

class HealthyMachine : public StagedMachine {
 protected:
  void SetUp() override {
    StagedMachine::SetUp();
    register_as_system();
  }

  static void expect_calm() {
    const Json report = probe_json();
    EXPECT_EQ(report["summary"], "OpenCL is available, with 1 device.");
    for (const Json& gpu : report["gpus"]) EXPECT_EQ(text(gpu["broken_link"]) + text(gpu["remedy"]), "") << gpu;
    for (const Json& finding : report["findings"]) EXPECT_EQ(finding["remedy"], "") << finding;
  }

  static void add_part(const std::string& name, const std::string& kernel_driver, const std::string& node) {
    shell("at=/sys/devices/" + name + " driver=/sys/bus/platform/drivers/" + kernel_driver + " node=/sys/class/" +
          node +
          R"(; mkdir -p $at $driver $node; ln -s $at $node/device; ln -s $driver $at/driver
             ln -s /sys/bus/platform $at/subsystem)");
  }
};

TEST_F(HealthyMachine, AContainerWasGivenOneOfSeveralGpus) {
  set_variable("container", "podman");
  add_gpu(kNvidia, "nvidia", '3');
  add_gpu(kNvidia, "nvidia", '4');
  add_gpu(kIntel, "i915", '5');
  put("/sys/bus/pci/devices/0000:05:00.0/drm/renderD128/dev");
  put("/dev/nvidia0");
  Fake::registered("nvidia", {{"type", "gpu"}, {"extensions", "cl_khr_pci_bus_info"}, {"buses", "4"}});
  expect_calm();
  put("/dev/dri/renderD128");
  EXPECT_EQ(probe_json()["gpus"][2]["broken_link"], "driver");
}

TEST_F(HealthyMachine, AServerHasOnlyAManagementDisplay) {
  Fake::registered("Processor");
  add_gpu("0x19e5", "hibmc-drm", '3');
  add_gpu("0x102b", "", '4');
  add_gpu(kAmd, "radeon", '5', "0x515e");
  expect_calm();
}

TEST_F(HealthyMachine, ABoardHasOtherPartsWithRenderNodes) {
  add_part("display-subsystem", "rockchip-drm", "drm/renderD128");
  add_part("fdab0000.npu", "RKNPU", "drm/renderD129");
  add_part("1c40000.gpu", "lima", "drm/renderD130");
  const Fake processor = Fake::registered("Processor");
  expect_calm();
  std::filesystem::remove(processor.icd);
  add_part("fb000000.gpu", "mali", "misc/mali0");
  Fake::registered("Mali", {{"type", "gpu"}, {"vendor", "ARM"}});
  expect_calm();
  EXPECT_EQ(probe_json()["gpus"].size(), 1U);
}

TEST_F(HealthyMachine, HasASecondLoaderASecondRegistrationAndOneThatIsSwitchedOff) {
  write_file("vendors/again.icd", Fake::registered("Good").file);
  write_file("vendors/other.icd.off", Fake("driver", "other.so", {}).file);
  shell("mkdir " + path("toolkit") + "; cp $(cc -print-file-name=libOpenCL.so.1) " + path("toolkit"));
  set_variable("LD_LIBRARY_PATH", path("toolkit"));
  expect_calm();
}

TEST(PastedReport, KeepsAKeyOfTheRegistry) {
  const std::string key = R"(Class\{4d36e968-e325-11ce-bfc1-08002be10318}\0000)";
  Fake::registered("Good", {{"name", key}});
  EXPECT_THAT(run({TEST_PROBE}).out, HasSubstr("provides " + key));
}

TEST(PastedReport, HoldsNeitherTheHomeFolderNorTheUuidAndItsCommandsStillWork) {
  const std::string uuid = "30313233-3435-3637-3839-616263646566";
  const Fake card("driver", "ann/my lib/card.so",
                  {{"type", "gpu"}, {"uuids", "0123456789abcdef"}, {"extensions", "cl_khr_device_uuid"}});
  write_file("ann/vendors/card.icd", card.file + "\r\n");
  write_file("ann/vendors/gone.icd", path("anna/gone.so"));
  set_variable("OCL_ICD_VENDORS", path("ann/vendors"));
  set_variable("CUDA_VISIBLE_DEVICES", "GPU-" + uuid);
  set_variable("HOME", path("ann"));
  const std::string report = run({TEST_PROBE}).out;
  EXPECT_THAT(report, AllOf(HasSubstr("OCL_ICD_VENDORS=~/vendors"), HasSubstr(path("anna/gone.so")),
                            Not(HasSubstr(path("ann/"))), Not(HasSubstr(uuid))));
  EXPECT_THAT(run({TEST_PROBE, "--verbose"}).out, HasSubstr("UUID " + uuid));

  const size_t command = report.find("Run: ");
  apply_remedy({{"remedy", report.substr(command, report.find('\n', command) - command)}});
  EXPECT_EQ(read_file(path("ann/vendors/card.icd")), card.file + '\n');
}

}  // namespace
}  // namespace test
