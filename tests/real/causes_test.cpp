// The probe finds each cause, and its remedy brings the device back.
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include "real/staged_machine.hpp"

namespace test {
namespace {

using testing::AllOf;

using Watching = StagedMachine;

TEST_F(Watching, NamesTheNodeOfAnUnknownVendorWithItsErrorAndLastWords) {
  add_driver("libacme.so",
             {{"unless_opens", "/dev/acme0"}, {"at", "clGetDeviceIDs"}, {"says", "acme: \x1b[2Jno luck"}});
  shell("install -m 0 /dev/null /dev/acme0");
  const Json report = probe_json(as_plain_user());
  const Json finding = finding_for(report, "refused");
  EXPECT_EQ(finding["refusals"][0].dump(), R"({"path":"/dev/acme0","reason":"Permission denied"})");
  EXPECT_EQ(finding["driver_error"], "CL_OUT_OF_RESOURCES (-5)");
  EXPECT_THAT(text(finding["last_words"]), HasSubstr("no luck"));
  EXPECT_THAT(text(finding["remedy"]), HasSubstr("join the group"));
  EXPECT_THAT(text(report["summary"]), HasSubstr("/dev/acme0 (Permission denied)"));
  Strings command = as_plain_user();
  command.emplace_back(TEST_PROBE);
  EXPECT_THAT(run(command).out, HasSubstr("Its last words: acme: \\x1b[2Jno luck"));
  shell("chmod g+rw,u+rw /dev/acme0");
  expect_a_working_gpu(as_plain_user());
}

TEST_F(Watching, NamesAFolderThatIsReadOnlyFullOrMissing) {
  const std::string folder = path("temporary");
  set_variable("FOLDER", folder);
  const char* const renew = R"(mkdir -p "$FOLDER"; umount -q "$FOLDER" || :; mount -t tmpfs -o size=4k none "$FOLDER")";
  add_driver("libacme.so", {{"unless_creates", folder + "/kernel"}, {"at", "clCreateCommandQueue"}});
  for (const auto& [spoil, advice] : {std::pair(R"(mount -o remount,ro "$FOLDER")", "writable"),
                                      std::pair(R"(fallocate -l 4096 "$FOLDER/fill")", "Make room"),
                                      std::pair(R"(umount "$FOLDER"; rmdir "$FOLDER")", "Make the folder")}) {
    shell(renew);
    shell(spoil);
    EXPECT_THAT(text(finding_for(probe_json(), "refused")["remedy"]), AllOf(HasSubstr(folder), HasSubstr(advice)));
    shell(renew);
    expect_a_working_gpu();
  }
}

TEST_F(Watching, FindsWhyADriverAborts) {
  add_driver("libacme.so", {{"unless_opens", "/dev/acme0"}, {"fault", "abort"}});
  const Json finding = finding_for(probe_json(), "refused");
  EXPECT_EQ(finding["verdict"], "crash");
  EXPECT_THAT(text(finding["detail"]), HasSubstr("/dev/acme0 (No such file"));
}

TEST_F(Watching, DoesNotGuessButShowsTheFilesThatWereMissing) {
  add_driver("libacme.so", {{"unless_opens", path("firmware.bin")}});
  EXPECT_THAT(text(finding_for(probe_json(), "unknown")["detail"]), HasSubstr("the cause was not found"));
  EXPECT_THAT(run({TEST_PROBE}).out, HasSubstr("It asked in vain for " + path("firmware.bin")));
}

TEST_F(Watching, AsksADriverThatIsSilentOtherwise) {
  for (const char* variable : {"PrintDebugMessages", "AMD_LOG_LEVEL"}) {
    add_driver("libacme.so", {{"says", "no address space"}, {"says_if_set", variable}});
    EXPECT_THAT(run({TEST_PROBE}).out, HasSubstr("Its last words: no address space"));
  }
}

TEST_F(Watching, SaysSoAndGoesOnWhereASandboxForbidsIt) {
  add_driver("libacme.so", {{"unless_opens", "/dev/acme0"}});
  for (const std::uint32_t answer : {SECCOMP_RET_ERRNO | EPERM, SECCOMP_RET_KILL_PROCESS}) {
    sock_filter rules[] = {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
                           BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_ptrace, 0, 1), BPF_STMT(BPF_RET | BPF_K, answer),
                           BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
    const sock_fprog filter{std::size(rules), rules};
    ASSERT_EQ(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter), 0);
    const Json finding = finding_for(probe_json(), "unknown");
    EXPECT_EQ(finding["unwatched"], "this system does not allow ptrace");
    EXPECT_EQ(finding["driver_error"], "CL_OUT_OF_RESOURCES (-5)");
  }
}

TEST(WatchingPocl, NamesItsCacheWhenThatCannotBeMade) {
  register_pocl();
  set_variable("POCL_CACHE_DIR", path("locked/pocl"));
  std::filesystem::create_directory(path("locked"));
  const char* script = R"(mount -t tmpfs -o ro none "$0"; exec "$@")";
  const Json report = probe_json({"unshare", "--map-root-user", "--mount", "sh", "-ec", script, path("locked")});
  EXPECT_THAT(text(report["summary"]), HasSubstr(path("locked/pocl") + " (Read-only file system)"));
  EXPECT_EQ(probe_json()["status"], "ready");
}

class KnownCauses : public StagedMachine {
 protected:
  static void load_nvidia_module(const std::string& version) {
    add_gpu(kNvidia, "nvidia");
    put("/proc/driver/nvidia/version", "NVRM version: NVIDIA UNIX Open Kernel Module for x86_64  " + version +
                                           "  Release Build\nGCC version:  gcc version 16.2.0 (GCC)\n");
    put("/dev/nvidiactl");
  }
  static void add_nvidia_driver(Config config) {
    config.emplace("vendor", "NVIDIA Corporation");
    add_driver("libnvidia-opencl.so.580.10", config);
  }
};

TEST_F(KnownCauses, NvidiaUvmIsNotLoaded) {
  load_nvidia_module("580.10");
  add_nvidia_driver({{"unless_opens", "/dev/nvidia-uvm"}});
  const Json report = probe_json();
  EXPECT_EQ(report["gpus"][0]["broken_link"], "kernel-driver");
  apply_remedy(finding_for(report, "uvm-missing"), "nvidia-modprobe() { [ $1 = -u ] && touch /dev/nvidia-uvm; }; ");
  expect_a_working_gpu();
}

TEST_F(KnownCauses, NvidiaUvmIsStale) {
  load_nvidia_module("580.10");
  add_nvidia_driver({{"unless_opens", "/dev/nvidia-uvm"}});
  // Writing to the start of a process's memory gives the same error as the stale module.
  const char* script = R"(touch /dev/nvidia-uvm; mount --bind /proc/$$/mem /dev/nvidia-uvm; exec "$@")";
  const Json finding = finding_for(probe_json({"unshare", "--mount", "sh", "-ec", script, "sh"}), "uvm-stale");
  apply_remedy(finding, "rmmod() { rm /dev/${1/_/-}; }; modprobe() { touch /dev/${1/_/-}; }; ");
  expect_a_working_gpu();
}

TEST_F(KnownCauses, TheKernelModuleHasAnotherVersion) {
  load_nvidia_module("575.3.01");
  put("/dev/nvidia-uvm");
  add_nvidia_driver({{"while", write_file("old module", "")}});
  const Json finding = finding_for(probe_json(), "module-version");
  EXPECT_THAT(text(finding["detail"]), AllOf(HasSubstr("580.10"), HasSubstr("575.3.01")));
  EXPECT_THAT(text(finding["remedy"]), StartsWith("Restart"));
  load_nvidia_module("580.10");
  EXPECT_EQ(probe_json()["gpus"][0]["broken_link"], "driver") << "equal versions are no cause";
  std::filesystem::remove(path("old module"));
  expect_a_working_gpu();
}

TEST_F(KnownCauses, AnotherKernelDriverOrNoneHoldsTheCard) {
  add_nvidia_driver({{"unless_opens", "/dev/nvidiactl"}});
  for (const std::string holder : {"nouveau", "vfio-pci", ""}) {
    add_gpu(kNvidia, holder);
    const Json report = probe_json();
    EXPECT_EQ(report["gpus"][0]["broken_link"], "kernel-driver");
    EXPECT_EQ(finding_for(report, "kernel-driver")["verdict"], "no-platform");
    EXPECT_THAT(text(report["summary"]), HasSubstr(holder.empty() ? "no kernel driver" : "held by " + holder));
  }
  load_nvidia_module("580.10");
  expect_a_working_gpu();
}

TEST_F(KnownCauses, Wsl) {
  add_nvidia_driver({{"unless_opens", "/dev/nvidiactl"}});
  shell("mount --bind " + write_file("release", "5.15.0-microsoft-standard-WSL2\n") + " /proc/sys/kernel/osrelease");
  const Json report = probe_json();
  EXPECT_THAT(text(report["summary"]), HasSubstr("this is WSL"));
  EXPECT_THAT(text(finding_for(report, "wsl")["remedy"]), HasSubstr("reinstalling does not help"));
  Fake::registered("Processor");
  EXPECT_EQ(probe_json()["status"], "ready");
}

TEST_F(KnownCauses, AContainerLacksTheNodes) {
  set_variable("container", "podman");
  add_gpu(kAmd, "amdgpu");
  add_driver("libamdocl64.so", {{"unless_opens", "/dev/kfd"}, {"vendor", "Advanced Micro Devices, Inc."}});
  const Json report = probe_json();
  EXPECT_EQ(report["gpus"][0]["broken_link"], "device-node");
  EXPECT_THAT(text(finding_for(report, "container")["remedy"]), HasSubstr("--device /dev/kfd"));
  put("/dev/kfd");
  expect_a_working_gpu();
}

TEST_F(KnownCauses, ASnapRegistersAPathOfTheHost) {
  set_variable("SNAP", path("snap"));
  const Fake driver("driver", "snap/usr/lib/acme/libacme.so", {});
  write_file("vendors/acme.icd", "/usr/lib/acme/libacme.so");
  EXPECT_THAT(text(finding_for(probe_json(), "host-path")["remedy"]),
              testing::EndsWith("CLSHIM_DRIVERS=" + driver.file));
  expect_a_working_gpu({"env", "CLSHIM_DRIVERS=" + driver.file});

  set_variable("SNAP", "");
  set_variable("FLATPAK_ID", "org.example.App");
  EXPECT_THAT(text(finding_for(probe_json(), "host-path")["detail"]), HasSubstr("inside this Flatpak"));
}

TEST_F(KnownCauses, OnlyAVariableThatReallyHidesADeviceIsBlamed) {
  load_nvidia_module("580.10");
  put("/dev/nvidia-uvm");
  Fake::registered("Processor");
  add_nvidia_driver({{"while_set", "CUDA_VISIBLE_DEVICES,ZE_AFFINITY_MASK"}});
  const Json report = probe_json({"env", "CUDA_VISIBLE_DEVICES=", "ROCR_VISIBLE_DEVICES=0"});
  EXPECT_THAT(text(report["summary"]), AllOf(HasSubstr("CUDA_VISIBLE_DEVICES=\"\" hides"), Not(HasSubstr("ROCR"))));
  EXPECT_EQ(report["gpus"][0]["broken_link"], "variable");
  EXPECT_EQ(finding_for(report, "variable")["remedy"], "Unset CUDA_VISIBLE_DEVICES.");
  EXPECT_THAT(
      text(finding_for(probe_json({"env", "CUDA_VISIBLE_DEVICES=", "ZE_AFFINITY_MASK=9"}), "variable")["remedy"]),
      AllOf(HasSubstr("CUDA_"), HasSubstr("ZE_")));
  EXPECT_EQ(probe_json({"env", "ROCR_VISIBLE_DEVICES=0"})["summary"], "OpenCL is available, with 2 devices.");
}

TEST_F(KnownCauses, TheLibraryPathGivesASoundDriverABadPart) {
  const std::string stray = write_file("old/libanl.so.1", "The system has a sound copy of this.");
  for (const auto& [fault, at] : {std::pair("abort", "clGetPlatformIDs"), std::pair("crash", "clBuildProgram"),
                                  std::pair("error", "clBuildProgram")}) {
    add_driver("libacme.so", {{"unless_loads", "libanl.so.1"}, {"fault", fault}, {"at", at}});
    const Json finding = finding_for(probe_json({"env", "LD_LIBRARY_PATH=" + path("old")}), "variable");
    EXPECT_THAT(text(finding["detail"]), HasSubstr(stray + " in place of /"));
    EXPECT_EQ(finding["remedy"], "Unset LD_LIBRARY_PATH.");
  }
  expect_a_working_gpu();
}

TEST_F(KnownCauses, OnlyTheLinkersVariableThatMattersIsBlamed) {
  add_library("overlay/liboverlay.so");
  const Strings with_both = {"env", "LD_LIBRARY_PATH=" + path("old"), "LD_PRELOAD=" + path("overlay/liboverlay.so")};
  add_driver("libacme.so", {{"while_set", "LD_PRELOAD"}, {"fault", "crash"}});
  EXPECT_EQ(finding_for(probe_json(with_both), "variable")["remedy"], "Unset LD_PRELOAD.");
  expect_a_working_gpu({"env", with_both[1]});

  add_driver("libacme.so", {{"fault", "crash"}, {"at", "clBuildProgram"}});
  set_variable("CUDA_VISIBLE_DEVICES", "0");
  EXPECT_EQ(finding_with(probe_json(with_both), "crash")["cause"], "");
}

TEST_F(KnownCauses, RusticlIsNotEnabledForTheGpu) {
  add_gpu(kIntel, "i915");
  add_driver("libRusticlOpenCL.so.1",
             {{"name", "rusticl"}, {"vendor", "Intel"}, {"at", "clGetDeviceIDs"}, {"unless_set", "RUSTICL_ENABLE"}});
  EXPECT_EQ(probe_json()["gpus"][0]["remedy"], "Set RUSTICL_ENABLE=iris");
  expect_a_working_gpu({"env", "RUSTICL_ENABLE=iris"});
}

using Gpus = StagedMachine;

TEST_F(Gpus, AreMatchedWithTheirDevicesByAddressOrElseByMaker) {
  add_gpu(kAmd, "amdgpu", '3');
  add_gpu(kAmd, "amdgpu", '4');
  add_gpu(kIntel, "i915", '5');
  add_gpu("0x1234", "bochs", '6');
  Fake::registered("Red", {{"type", "gpu"}, {"extensions", "cl_khr_pci_bus_info"}, {"buses", "4"}});
  Fake::registered("Blue", {{"type", "gpu"}, {"vendor", "Intel(R) Corporation"}});
  const Json report = probe_json();
  const Json& gpus = report["gpus"];
  ASSERT_EQ(gpus.size(), 4U);
  EXPECT_EQ(gpus[0]["broken_link"], "driver");
  EXPECT_THAT(text(gpus[0]["remedy"]), AllOf(HasSubstr("rocm-opencl-runtime"), HasSubstr("RUSTICL_ENABLE=radeonsi")));
  EXPECT_THAT(text(report["summary"]), HasSubstr("2 devices. But the AMD GPU at 0000:03:00.0 is not used"));
  EXPECT_EQ(gpus[1].dump(),
            R"({"name":"AMD GPU at 0000:04:00.0","address":"0000:04:00.0","vendor_id":4098,"model_id":4660,)"
            R"("kernel_driver":"amdgpu","devices":["red-gpu-red-device-pci-0000-04-00-0"],"broken_link":"",)"
            R"("detail":"is the device red-gpu-red-device-pci-0000-04-00-0","remedy":"","newer_driver":""})");
  EXPECT_THAT(text(gpus[2]["devices"][0]), StartsWith("blue-gpu"));
  EXPECT_EQ(gpus[3]["broken_link"], "");
}

TEST_F(Gpus, OneThatIsBuiltIntoTheChipIsListedToo) {
  shell(R"(mkdir -p /sys/devices/fb000000.gpu /sys/class/drm/renderD128
           ln -s /sys/devices/fb000000.gpu /sys/class/drm/renderD128/device
           ln -s /sys/bus/platform /sys/devices/fb000000.gpu/subsystem)");
  add_driver("libRusticlOpenCL.so.1",
             {{"name", "rusticl"}, {"at", "clGetDeviceIDs"}, {"unless_set", "RUSTICL_ENABLE"}});
  for (const auto& [kernel_driver, word] : Config{{"panthor", "panfrost"}, {"v3d", "v3d"}, {"adreno", "freedreno"}}) {
    shell("at=/sys/bus/platform/drivers/" + kernel_driver +
          "; mkdir -p $at; ln -sfn $at /sys/devices/fb000000.gpu/driver");
    const Json gpu = probe_json()["gpus"][0];
    EXPECT_EQ(gpu["remedy"], "Set RUSTICL_ENABLE=" + word);
    expect_a_working_gpu(with_setting_of(gpu));
  }
}

TEST_F(Gpus, ShowABrokenRegistrationOrVariable) {
  add_gpu(kNvidia, "nvidia");
  const Fake driver("driver", "lib/libnvidia-opencl.so.1", {{"type", "gpu"}, {"vendor", "NVIDIA Corporation"}});
  Fake::registered("Processor");
  set_variable("LD_LIBRARY_PATH", path("lib"));
  const Json unregistered = probe_json()["gpus"][0];
  EXPECT_EQ(unregistered["broken_link"], "registration");
  apply_remedy(unregistered);
  EXPECT_EQ(probe_json()["gpus"][0]["broken_link"], "");
  EXPECT_EQ(probe_json({"env", "CLSHIM_SKIP_DRIVERS=nvidia"})["gpus"][0]["broken_link"], "variable");
  EXPECT_EQ(probe_json({"env", "CLSHIM_DEVICES=cpu"})["gpus"][0]["broken_link"], "variable");
}

TEST_F(Gpus, ShowALoaderThatDoesNotListTheDriver) {
  add_gpu(kNvidia, "nvidia");
  Fake::registered("Processor");
  Fake::registered("nvidia", {{"type", "gpu"}, {"vendor", "NVIDIA Corporation"}, {"info", "unlisted"}});
  EXPECT_EQ(probe_json()["gpus"][0]["broken_link"], "loader");
  EXPECT_EQ(probe_json({"env", "CLSHIM_DRIVERS=registered"})["gpus"][0]["broken_link"], "");
}

TEST_F(Gpus, TheDriverOfOneThatIsPresentComesBeforeAnyBystander) {
  add_gpu(kIntel, "i915");
  put("/dev/dri/renderD128");
  add_driver("libigdrcl.so", {});
  Fake::registered("Broken", {{"fault", "crash"}, {"at", "clGetDeviceIDs"}});
  write_file("vendors/a.icd", "/nowhere/liba.so");
  EXPECT_THAT(text(probe_json()["summary"]),
              AllOf(StartsWith("OpenCL is not available: the Intel GPU at 0000:03:00.0 is not used: the driver " +
                               path("vendors/card.icd")),
                    HasSubstr("the cause was not found")));
}

TEST_F(Gpus, WithoutAnyTheFirstLineNamesTheDriverThatWasTried) {
  add_driver("libamdocl64.so", {{"unless_opens", "/dev/kfd"}});
  EXPECT_THAT(text(probe_json()["summary"]), testing::EndsWith("because no GPU here needs it."));
  EXPECT_THAT(run({TEST_PROBE}).out, HasSubstr("It asked in vain for /dev/kfd"));
}

TEST_F(Gpus, AHealthyMachineGetsACalmReport) {
  Fake::registered("Good", {{"fault", "take_signal"}, {"at", "clCreateContext"}});
  add_driver("libamdocl64.so", {{"unless_opens", "/dev/kfd"}});
  const auto has_details = AllOf(HasSubstr("SIGTERM"), HasSubstr("card.icd"), HasSubstr("/dev/kfd"));
  EXPECT_THAT(run({TEST_PROBE}).out,
              AllOf(StartsWith("OpenCL is available, with 1 device.\n"), HasSubstr("provides Good"),
                    Not(HasSubstr("SIGTERM")), Not(HasSubstr("card.icd"))));
  EXPECT_THAT(run({TEST_PROBE, "--verbose"}).out, has_details);
  EXPECT_THAT(probe_json().dump(), has_details);
}

TEST(Images, ADeviceThatSpoilsThemIsNotCalledSound) {
  Fake::registered("Black", {{"claims_images", "1"}});
  Fake::registered("Crashing", {{"claims_images", "1"}, {"fault", "crash"}, {"at", "clEnqueueReadImage"}});
  const Json report = probe_json();
  EXPECT_THAT(text(finding_with(report, "error")["detail"]), HasSubstr("wrong result at the step \"images\""));
  EXPECT_EQ(finding_with(report, "crash")["step"], "images");
  for (const Json& platform : report["platforms"]) EXPECT_EQ(platform["devices"][0]["usable"], false);
}

TEST(Images, ThoseOfPoclAndMesaPass) {
  register_pocl();
  register_real(kRusticl);
  const Json report = probe_json();
  ASSERT_EQ(report["platforms"].size(), 2U);
  for (const Json& platform : report["platforms"]) {
    EXPECT_EQ(platform["devices"][0]["image_support"], true) << platform["name"];
    EXPECT_EQ(platform["devices"][0]["usable"], true) << report["findings"];
  }
}

// This library has a platform of its own, as Windows' OpenCL.dll has OpenCLOn12.
TEST(DriversThatOnlyTheLibraryKnows, GetTheBlameAndAreBeyondSkipping) {
  Fake::registered("Good");
  const Fake loader("library", "opt/libOpenCL.so.1", {{"name", "On12"}, {"fault", "crash"}, {"at", "clCreateContext"}});
  set_variable("LD_LIBRARY_PATH", path("opt"));
  const Json report = probe_json({"env", "CLSHIM_SKIP_DRIVERS=on12"});
  const Json crash = finding_with(report, "crash");
  EXPECT_THAT(Strings({crash["kind"], crash["subject"]}), ElementsAre("driver", "On12"));
  EXPECT_THAT(text(crash["remedy"]), HasSubstr("CLSHIM_DRIVERS=registered"));
  EXPECT_THAT(text(finding_with(report, "ignored")["detail"]), HasSubstr("cannot reach On12"));
  EXPECT_THAT(text(probe_json({"env", "CLSHIM_DRIVERS=registered"})["summary"]), Not(HasSubstr("crash")));
}

}  // namespace
}  // namespace test
