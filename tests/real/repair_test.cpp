// A driver that is installed gets used at the first start, unless someone has said otherwise.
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
  EXPECT_EQ(first_start({"env", "CLSHIM_GUARD=1", "CLSHIM_GUARD_HELPER=" TEST_HELPER}), "[Green][Soft]");
  EXPECT_EQ(probe_json()["platforms"].size(), 2U);
  EXPECT_EQ(report().with("repaired").subject, "/usr/local/nvidia/lib64/libnvidia-opencl.so.1");
  expect_remedy_to_mend("Green");
  EXPECT_EQ(read_file(path("vendors/nvidia.icd")), "libnvidia-opencl.so.1\n");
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
  install(path("lib/libmali.so.1"), "Mali", "ARM");
  install(path("lib/libigdrcl.so"), "Blue", "Intel(R) Corporation");
  put("/dev/dri/renderD128");
  EXPECT_EQ(first_start(), "");
  put("/dev/kfd");
  put("/dev/mali0");
  put("/sys/class/drm/renderD128/device/vendor", kIntel);
  EXPECT_EQ(first_start(), "[Blue][Mali][Red]");
}

TEST_F(Repair, LoadsNothingWhereAnotherDriverServesTheGpu) {
  install_nvidia();
  Fake::registered("Other", {{"type", "gpu"}, {"vendor", "NVIDIA"}});
  EXPECT_EQ(first_start(), "[Other]");
  EXPECT_EQ(first_start({"env", "CLSHIM_GUARD=1", "CLSHIM_GUARD_HELPER=" TEST_HELPER}), "[Other]");
  EXPECT_THAT(run({TEST_PROBE}).out, Not(HasSubstr("Remedy")));
  EXPECT_FALSE(exists(path("marker")));
}

TEST_F(Repair, KeepsTheSystemsLibraryIfTheSpareHasNoDevice) {
  install_nvidia({{"devices", ""}});
  Fake::registered("Soft");
  EXPECT_EQ(report().source, "library");
  EXPECT_THAT(platform_names(), ElementsAre("Soft"));
  EXPECT_EQ(loads(), 1U);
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

TEST_F(Repair, IsCoveredByRecovery) {
  install_nvidia({{"fault", "crash"}, {"at", "clGetPlatformIDs"}});
  Fake::registered("Soft");
  set_variable("CLSHIM_RECOVER", "");
  set_variable("CLSHIM_GUARD_HELPER", TEST_HELPER);
  EXPECT_NE(run({TEST_START_CLIENT}).status, 0);
  EXPECT_EQ(first_start(), "[Soft]");
  EXPECT_THAT(run({"env", "CLSHIM_LOG=info", TEST_START_CLIENT}).error, testing::ContainsRegex("libOpenCL.so.1.*: ok"));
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
