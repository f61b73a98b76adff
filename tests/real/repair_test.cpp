// A driver that is installed gets used at the first start, unless someone has said otherwise.
#include "app/os/libraries.hpp"
#include "real/staged_machine.hpp"
#include "support/starts.hpp"

namespace test {
namespace {

class Repair : public StagedMachine {
 protected:
  void SetUp() override {
    StagedMachine::SetUp();
    register_as_system();
    hide_vendors_folders();
    // The variable reaches only new programs. This one finds the same files in NVIDIA's own folder.
    shell("mkdir /usr/local/nvidia; ln -s " + path("lib") + " /usr/local/nvidia/lib64");
    set_variable("LD_LIBRARY_PATH", path("lib"));
    set_variable("CLSHIM_GUARD_HELPER", TEST_CLOCKED_HELPER);
  }

  static Fake install_nvidia(Config config = {}, const std::string& file = "lib/libnvidia-opencl.so.1") {
    add_gpu(kNvidia, "nvidia");
    put("/dev/nvidiactl");
    config.insert({{"name", "Green"}, {"type", "gpu"}, {"vendor", "NVIDIA Corporation"}, {"marker", path("marker")}});
    return {"driver", file, config};
  }

  // The platforms that a new program gets, such as "[Green][Soft]".
  static std::string first_start(Strings launcher = {}) {
    launcher.emplace_back(TEST_START_CLIENT);
    return start(launcher);
  }

  static std::string platforms_of_ocl_icd() { return run({"clinfo", "-l"}).out; }

  // Following the remedy gives other programs the platform too, and leaves nothing to repair.
  static void expect_remedy_to_mend(const char* platform) {
    EXPECT_THAT(platforms_of_ocl_icd(), Not(HasSubstr(platform)));
    apply_remedy(finding_with(probe_json(), "repaired"));
    EXPECT_THAT(platforms_of_ocl_icd(), HasSubstr(platform));
    EXPECT_THAT(probe_json().dump(), Not(HasSubstr("\"repaired\"")));
  }
};

TEST_F(Repair, UsesAnUnregisteredDriverAloneOrBesideOthers) {
  install_nvidia();
  EXPECT_EQ(first_start(), "[Green]");
  expect_a_working_gpu();
  Fake::registered("Soft");
  EXPECT_EQ(first_start(), "[Green][Soft]");
  EXPECT_EQ(first_start({"env", "CLSHIM_GUARD=1"}), "[Green][Soft]");
  EXPECT_EQ(probe_json()["platforms"].size(), 2U);
  EXPECT_EQ(report().with("repaired").subject, "/usr/local/nvidia/lib64/libnvidia-opencl.so.1");
  expect_remedy_to_mend("Green");
  EXPECT_EQ(read_file(path("vendors/nvidia.icd")), "libnvidia-opencl.so.1\n");
}

TEST_F(Repair, TrustsNoFileOfAnotherUserNorOneThatAnotherGroupCanWrite) {
  const Fake driver = install_nvidia();
  shell("rm /usr/local/nvidia/lib64");
  set_variable("LD_PRELOAD", TEST_OTHER_OWNER);
  EXPECT_EQ(first_start({"env", "OTHER_OWNERS=" + driver.file}), "");
  shell("chmod g+w " + driver.file);
  EXPECT_EQ(first_start({"env", "OTHER_GROUPS=" + driver.file}), "");
  EXPECT_EQ(loads(), 0U);
  shell("chmod g-w " + driver.file);
  EXPECT_EQ(first_start({"env", "OTHER_GROUPS=" + driver.file}), "[Green]");
}

TEST_F(Repair, ListsNoDeviceTwiceThroughTheDropIn) {
  install_nvidia();
  Fake::registered("Soft");
  std::filesystem::create_symlink(TEST_DROP_IN, path("lib/libOpenCL.so.1"));
  EXPECT_EQ(first_start(), "[Green][Soft]");
  EXPECT_THAT(platforms_of_ocl_icd(), HasSubstr("Green"));
}

TEST_F(Repair, FindsTheNewestRocmAndTheDriversOfIntelAndOfABoard) {
  const auto install = [](const std::string& file, const char* name, const char* vendor) {
    const Fake driver("driver", "new.so", {{"name", name}, {"type", "gpu"}, {"vendor", vendor}});
    put(file, read_file(driver.file));
    put(file + ".conf", read_file(driver.file + ".conf"));
  };
  install("/opt/rocm-6.9.0/lib/libamdocl64.so", "Older", "Advanced Micro Devices");
  install("/opt/rocm-6.10.0/lib/libamdocl64.so", "Red", "Advanced Micro Devices");
  install("/opt/rocm-6.11.0-old/lib/libamdocl64.so", "Renamed", "Advanced Micro Devices");
  install(path("lib/libmali.so.1"), "Mali", "ARM");
  install(path("lib/libigdrcl.so"), "Blue", "Intel(R) Corporation");
  put("/dev/dri/renderD128");
  EXPECT_EQ(first_start(), "");
  put("/dev/kfd");
  put("/dev/mali0");
  put("/sys/class/drm/renderD128/device/vendor", kIntel);
  EXPECT_EQ(first_start(), "[Blue][Mali][Red]");
  install("/opt/rocm/core-7.14/lib/opencl/libamdocl64.so", "Seven", "Advanced Micro Devices");
  EXPECT_EQ(first_start(), "[Blue][Mali][Seven]");
  remove_file("lib/libmali.so.1");
  install(path("added/libmali-valhall-g610-g6p0-x11-gbm.so"), "Valhall", "ARM");
  shell("mount -t overlay none -o lowerdir=" + path("added") + ":/usr/lib /usr/lib");
  EXPECT_EQ(first_start(), "[Blue][Seven][Valhall]");
}

TEST_F(Repair, LoadsNothingWhereAnotherDriverServesTheGpu) {
  install_nvidia();
  Fake::registered("Other", {{"type", "gpu"}, {"vendor", "NVIDIA"}});
  EXPECT_EQ(first_start(), "[Other]");
  EXPECT_EQ(first_start({"env", "CLSHIM_GUARD=1"}), "[Other]");
  EXPECT_THAT(run({TEST_PROBE}).out, Not(HasSubstr("Remedy")));
  EXPECT_FALSE(exists(path("marker")));
}

TEST_F(Repair, KeepsTheSystemsLibraryIfTheDriverHasNoDevice) {
  install_nvidia({{"devices", ""}});
  Fake::registered("Soft");
  EXPECT_EQ(report().source, "library");
  EXPECT_THAT(platform_names(), ElementsAre("Soft"));
  EXPECT_EQ(loads(), 1U) << "in its trial";
}

TEST_F(Repair, KeepsADriverThatOnlyTheSystemsLibraryKnows) {
  install_nvidia();
  const Fake loader("library", "lib/libOpenCL.so.1", {{"name", "Own"}, {"handles", "opaque"}, {"icd", "0"}});
  EXPECT_EQ(first_start(), "[Own]");
}

TEST_F(Repair, LeavesOutADriverThatAVariableRulesOut) {
  install_nvidia();
  const Fake soft = Fake::registered("Soft");
  for (const std::string& setting :
       Strings{"OCL_ICD_VENDORS=" + path("vendors"), "OPENCL_VENDOR_PATH=" + path("vendors"),
               "CLSHIM_DRIVERS=registered", "CLSHIM_DRIVERS=" + soft.file, "CLSHIM_LIBRARY=libOpenCL.so.1",
               "CLSHIM_SKIP_DRIVERS=nvidia", "CLSHIM_SKIP_DRIVERS=libnvidia*"}) {
    EXPECT_EQ(first_start({"env", setting}), "[Soft]") << setting;
    probe_json({"env", setting});
  }
  EXPECT_FALSE(exists(path("marker")));
}

TEST_F(Repair, LeavesOutADriverThatSomeoneHasSwitchedOff) {
  install_nvidia();
  for (const auto& [file, text] : Config{{"nvidia.icd.disabled", "libnvidia-opencl.so.1"},
                                         {"gpu.bak", "\xef\xbb\xbf/gone/libnvidia-opencl.so.550.1\r\n"},
                                         {"off/nvidia.icd", "libnvidia-opencl.so.1"},
                                         {"gpu.icd", "# libnvidia-opencl.so.1\n"},
                                         {"a.icd", ";libnvidia-opencl.so.1"},
                                         {"b.icd", "//libnvidia-opencl.so.1"},
                                         {"c.icd", "REM /usr/lib/libnvidia-opencl.so.1"},
                                         {"d.icd", "libnvidia-opencl.so.1.disabled"},
                                         {"e.icd", "no-libnvidia-opencl.so.1"},
                                         {"nvidia-1.icd", "disabled"},
                                         {"nvidia-2.icd", "/dev/null"},
                                         {"nvidia.icd", ""}}) {
    write_file("vendors/" + file, text);
    EXPECT_EQ(first_start(), "") << file;
    std::filesystem::remove(path("vendors/" + file));
  }
  EXPECT_FALSE(exists(path("marker")));
  EXPECT_EQ(first_start(), "[Green]");
}

TEST_F(Repair, LoadsNothingThatOtherUsersCouldHaveWritten) {
  const Fake driver = install_nvidia({}, "real/libnvidia-opencl.so.1");
  shell("mkdir " + path("lib") + "; ln -s " + driver.file + ' ' + path("lib"));
  for (const std::string& open : {driver.file, path("real"), path("lib")}) {
    shell("chmod o+w " + open);
    EXPECT_EQ(first_start(), "") << open;
    EXPECT_THAT(text(finding_with(probe_json(), "unregistered")["remedy"]), StartsWith("Other users"));
    shell("chmod o-w " + open);
  }
  EXPECT_FALSE(exists(path("marker")));
}

TEST_F(Repair, HeedsAccessLists) {
  const Fake driver = install_nvidia();
  shell("chmod g+w " + driver.file);
  EXPECT_EQ(first_start(), "[Green]");
  shell("setfacl -m u:0:rw " + driver.file);  // the test's namespace knows no other user
  EXPECT_EQ(first_start(), "");
}

TEST_F(Repair, ChecksTheOwnersInAFolderThatTheLoaderDoesNotRead) {
  const Fake driver("driver", "elsewhere/libfar.so", {{"name", "Far"}});
  const std::string registration = "/usr/local/etc/OpenCL/vendors/far.icd";
  put(registration, driver.file);
  EXPECT_EQ(first_start(), "[Far]");
  for (const std::string& open : {driver.file, registration}) {
    shell("chmod o+w " + open);
    EXPECT_EQ(first_start(), "") << open;
    EXPECT_THAT(text(finding_with(probe_json(), "not-repaired")["detail"]), HasSubstr("could have changed " + open));
    shell("chmod o-w " + open);
  }
  write_file("vendors/far.icd.off", driver.file);
  EXPECT_EQ(first_start(), "");
}

TEST_F(Repair, LeavesADriverThatFailsItsTrialUntilItChangesOrTheMachineRestarts) {
  Fake::registered("Soft");
  for (const Config& fault :
       {Config{{"fault", "crash"}, {"at", "clBuildProgram"}}, Config{{"fault", "hang"}, {"at", "load"}},
        Config{{"fault", "error"}, {"at", "clCreateCommandQueue"}}, Config{{"wrong", "1"}},
        Config{{"fault", "abort_at_exit"}, {"at", "load"}}}) {
    const Fake driver = install_nvidia(fault);
    clshim_forget_verdicts();
    remove_file("marker");
    for (int turn = 0; turn < 2; ++turn) {
      const Ran ran = run({TEST_START_CLIENT});
      EXPECT_EQ(outcome_of(ran.out) + ran.error, "[Soft]");
    }
    EXPECT_EQ(loads(), 1U);
  }
  EXPECT_THAT(text(finding_with(probe_json(), "not-repaired")["detail"]), HasSubstr("at exit"));
  write_file("lib/libnvidia-opencl.so.1.conf", "name=Green\n");
  EXPECT_EQ(first_start(), "[Soft]");
  shell("mount --bind " + write_file("boot", "another") + " /proc/sys/kernel/random/boot_id");
  EXPECT_EQ(first_start(), "[Green][Soft]");
}

TEST_F(Repair, NeedsAHelperAndAFolderAndOtherwiseNamesTheDriver) {
  const Fake driver = install_nvidia();
  for (const char* lack : {"CLSHIM_GUARD_HELPER=/absent", "XDG_CACHE_HOME=/proc/none"}) {
    const Ran ran = run({"env", lack, TEST_START_CLIENT});
    EXPECT_EQ(outcome_of(ran.out) + ran.error, "");
    EXPECT_THAT(ran.out, HasSubstr(driver.file));
  }
  EXPECT_FALSE(exists(path("marker")));
  EXPECT_EQ(first_start({"env", "CLSHIM_RECOVER=0"}), "[Green]");
}

TEST_F(Repair, StartsNoHelperOnAHealthyMachineNorOnceItHasDecided) {
  const Strings sandboxed = {TEST_START_CLIENT, "no-children"};
  const Fake driver = install_nvidia({}, "own/libnvidia-opencl.so.1");
  add_library("own/libpart.so.1");
  shell("cc -shared -o " + path("own/libwhole.so") + " -Wl,--no-as-needed,-rpath,'$ORIGIN' " +
        path("own/libpart.so.1") + " -x c /dev/null");
  write_file("vendors/whole.icd", path("own/libwhole.so"));
  write_file("vendors/nvidia.icd", driver.file + "\n\n# ocl-icd reads only the first line\n");
  EXPECT_EQ(start(sandboxed), "[Green]");
  remove_file("vendors/nvidia.icd");
  install_nvidia();
  EXPECT_EQ(first_start(), "[Green]");
  EXPECT_EQ(start(sandboxed), "[Green]");
}

TEST_F(Repair, IsGivenUpByAProgramThatItsTrialsEnd) {
  install_nvidia();
  Fake::registered("Soft");
  // This program dies only when a helper ends, which looks like Ctrl-C the first time.
  const Strings outcomes = starts(6, {TEST_START_CLIENT, "no-children"});
  EXPECT_THAT(outcomes, ElementsAre(kDied, "[Soft]", testing::_, "[Soft]", "[Soft]", "[Soft]"));
}

TEST_F(Repair, PutsItsPlatformAfterTheLastThatHasADevice) {
  install_nvidia();
  Fake::registered("Empty", {{"devices", ""}});
  Fake::registered("Soft");
  EXPECT_THAT(platform_names(), ElementsAre("Soft", "Green", "Empty"));
}

TEST_F(Repair, GivesWayToALibraryThatUsesLibOpenCl) {
  install_nvidia();
  EXPECT_EQ(first_start({"env", "TEST_HOST_LIBRARY=libOpenCL.so.1"}), "[Green]");
  Fake::registered("Soft");
  EXPECT_EQ(first_start({"env", "TEST_HOST_LIBRARY=libOpenCL.so.1"}), "[Soft]");
}

TEST_F(Repair, IsWithdrawnFromAProgramThatTheDriverEndsAfterAll) {
  Fake::registered("Soft");
  for (const char* at : {"load", "clCreateContext", "clBuildProgram"}) {
    for (const bool leaves_evidence : {true, false}) {
      install_nvidia({{"fault", leaves_evidence ? "crash" : "exit"}, {"at", at}, {"only", "application"}});
      clshim_forget_verdicts();
      EXPECT_THAT(starts(leaves_evidence ? 2 : 3, {TEST_START_CLIENT, "build"}), Each(kDied)) << at;
      const Ran ran = run({TEST_START_CLIENT, "build"});
      EXPECT_EQ(outcome_of(ran.out), "[Soft]") << at;
      EXPECT_THAT(ran.error, HasSubstr("libnvidia-opencl.so.1 is left out"));
    }
  }
  EXPECT_THAT(run({"env", "CLSHIM_LOG=info", TEST_START_CLIENT}).error, testing::ContainsRegex("libOpenCL.so.1.*: ok"));
}

TEST_F(Repair, DoesNotFollowWhatAVariableNamesOrAPersonHasRenamed) {
  install_nvidia();
  const std::string gone = path("sdk-1.0/libnvidia-opencl.so.1");
  EXPECT_EQ(first_start({"env", "OCL_ICD_VENDORS=" + write_file("own/nvidia.icd", gone)}), "");
  EXPECT_EQ(first_start({"env", "OCL_ICD_FILENAMES=" + gone}), "");
  write_file("vendors/nvidia.icd", gone);
  write_file("sdk-1.0.1/note", "");
  EXPECT_EQ(first_start(), "[Green]");
  write_file("sdk-1.0.disabled/note", "");
  EXPECT_EQ(first_start(), "");
}

TEST_F(Repair, FollowsALibraryThatAnUpgradeHasMoved) {
  install_nvidia();
  write_file("vendors/nvidia.icd", "/gone/libnvidia-opencl.so.550.54.14\n");
  EXPECT_EQ(first_start(), "[Green]");
  Fake::registered("Soft");
  EXPECT_EQ(first_start(), "[Green][Soft]");
  EXPECT_EQ(first_start({"env", "CLSHIM_DRIVERS=/gone/libnvidia-opencl.so.1"}), "");
  EXPECT_EQ(first_start({"env", "CLSHIM_SKIP_DRIVERS=*550*"}), "[Soft]");
  expect_remedy_to_mend("Green");
}

TEST_F(Repair, LeavesALeftoverRegistrationBesideItsSuccessor) {
  install_nvidia();
  const Fake current = install_nvidia({}, "current/libnvidia-opencl.so.1");
  write_file("vendors/old.icd", "/gone/libnvidia-opencl.so.1");
  write_file("vendors/new.icd", current.file);
  EXPECT_EQ(first_start(), "[Green]");
  EXPECT_EQ(loads(), 1U);
  EXPECT_THAT(text(finding_with(probe_json(), "stale-path")["remedy"]),
              StartsWith("The driver is now " + current.file));
}

TEST_F(Repair, DoesWithoutOclIcd233OnlyWhereItWouldBreakADriver) {
  using namespace std::string_literals;
  const std::string loader = read_file(clshim_impl::os::locate_library("libOpenCL.so.1"));
  write_file("lib/libOpenCL.so.1", loader + "\0"s + "2.3.3" + "\0"s);
  Fake::registered("Modern", {{"icd2", "1"}});
  Fake::registered("Classic");
  const Ran ran = run({"env", "CLSHIM_LOG=info", TEST_START_CLIENT});
  EXPECT_EQ(outcome_of(ran.out), "[Classic][Modern]");
  EXPECT_THAT(ran.error, HasSubstr("is ocl-icd 2.3.3"));
  EXPECT_THAT(text(finding_with(probe_json(), "bypassed")["remedy"]), HasSubstr("Update ocl-icd"));
  Fake::registered("Modern");
  EXPECT_EQ(probe_json()["source"], "library");
}

TEST_F(Repair, UsesADriverThatOnlyAVariableNames) {
  set_variable("OCL_ICD_FILENAMES", Fake("driver", "libnamed.so", {{"name", "Named"}}).file);
  EXPECT_THAT(run({TEST_PROBE}).out, Not(HasSubstr("stub")));
  Fake::registered("Card", {{"type", "gpu"}});
  EXPECT_EQ(first_start(), "[Card][Named]");
  EXPECT_EQ(first_start({"env", "OCL_ICD_FILENAMES=" + Fake("driver", "copy.so", {{"name", "Card"}}).file}), "[Card]");
  expect_remedy_to_mend("Named");
}

TEST_F(Repair, SuppliesWhatADriverNeedsFromItsOwnFolder) {
  const Fake inner("driver", "acme/acme_driver.so", {{"name", "Acme"}, {"type", "gpu"}});
  write_file("acme/acme_driver.so",
             clshim_impl::replace_all(read_file(inner.file), "fake_driver.so", "acme_driver.so"));  // its soname
  add_library("acme/libmiddle.so.1", inner.file);
  add_library("acme/libacme.so", path("acme/libmiddle.so.1"));
  write_file("vendors/acme.icd", path("acme/libacme.so"));
  EXPECT_EQ(first_start(), "[Acme]");
  Fake::registered("Soft");
  EXPECT_EQ(first_start(), "[Acme][Soft]");
  EXPECT_EQ(probe_json()["platforms"].size(), 2U);
  EXPECT_EQ(probe_json(with_setting_of(finding_with(probe_json(), "repaired")))["source"], "library");
  shell("chmod o+w " + inner.file);
  EXPECT_EQ(first_start(), "[Soft]");
}

TEST_F(Repair, SuppliesTheCompilerOfTheFirstBuildOrElseNamesIt) {
  const Config needs_compiler = {{"fault", "error"}, {"at", "clBuildProgram"}, {"unless_loads", "libnvidia-nvvm.so.4"}};
  write_file("vendors/nvidia.icd", install_nvidia(needs_compiler, "current/libnvidia-opencl.so.525.85").file);
  EXPECT_THAT(text(finding_for(probe_json(), "missing-file")["remedy"]), HasSubstr("provides libnvidia-nvvm.so.4"));
  add_library("current/libnvidia-nvvm.so.4");
  expect_a_working_gpu();
  EXPECT_THAT(text(finding_with(probe_json(), "repaired")["detail"]), HasSubstr("from " + path("current")));
  EXPECT_THAT(run({TEST_CACHE_CLIENT}).out, StartsWith("built"));
}

}  // namespace
}  // namespace test
