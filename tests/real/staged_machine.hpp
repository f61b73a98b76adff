// A machine of the test's own making: in its own namespaces it has an empty /dev, /sys and /proc/driver.
#pragma once

#include <sched.h>
#include <sys/mount.h>
#include <unistd.h>

#include <fstream>

#include "real/probe.hpp"

namespace test {

inline constexpr char kNvidia[] = "0x10de";
inline constexpr char kAmd[] = "0x1002";
inline constexpr char kIntel[] = "0x8086";

inline Json finding_for(const Json& report, const std::string& cause) { return finding_with(report, cause, "cause"); }

inline void expect_a_working_gpu(const Strings& launcher = {}) {
  const Json report = probe_json(launcher);
  EXPECT_EQ(report["summary"], "OpenCL is available, with 1 device.");
  for (const Json& gpu : report["gpus"]) EXPECT_EQ(gpu["broken_link"], "") << gpu;
}

class StagedMachine : public testing::Test {
 protected:
  void SetUp() override {
    const std::string user = std::to_string(getuid());
    const std::string group = std::to_string(getgid());
    ASSERT_EQ(unshare(CLONE_NEWUSER | CLONE_NEWNS), 0);
    put("/proc/self/setgroups", "deny");
    put("/proc/self/uid_map", "0 " + user + " 1");
    put("/proc/self/gid_map", "0 " + group + " 1");
    shell("mkdir " + path("dev") + "; cd " + path("dev") + R"(
        mount -t tmpfs none .; cd "$PWD"; touch null; mount --bind /dev/null null; ln -s /proc/self/fd fd
        mount --rbind . /dev; mount -t tmpfs none /sys; mount -t tmpfs none /proc/driver)");
    put("/sys/bus/pci/devices/0000:00:00.0/class", "0x060000\n");
  }

  static void shell(const std::string& script) {
    const Ran ran = run({"sh", "-ec", script});
    ASSERT_EQ(ran.status, 0) << ran.error;
  }

  static void put(const std::string& file, const std::string& content = "") {
    std::filesystem::create_directories(std::filesystem::path(file).parent_path());
    std::ofstream(file) << content;
  }

  // It lies at 0000:0B:00.0, where B is `bus`.
  static void add_gpu(const std::string& vendor, const std::string& kernel_driver, char bus = '3',
                      const std::string& model = "0x1234") {
    const std::string device = std::string("/sys/bus/pci/devices/0000:0") + bus + ":00.0";
    put(device + "/class", "0x030000\n");
    put(device + "/vendor", vendor + '\n');
    put(device + "/device", model + '\n');
    std::filesystem::remove(device + "/driver");
    if (kernel_driver.empty()) return;
    std::filesystem::create_directories("/sys/bus/pci/drivers/" + kernel_driver);
    std::filesystem::create_directory_symlink("/sys/bus/pci/drivers/" + kernel_driver, device + "/driver");
  }

  // The test's own folder of registrations becomes the system's, so that no variable names the drivers.
  static void register_as_system() {
    shell("mkdir -p " + path("vendors") + "; mount --bind " + path("vendors") + " /etc/OpenCL/vendors");
    set_variable("OCL_ICD_VENDORS", "");
  }

  // So that no driver of the real machine is found in a vendor's folder.
  static void hide_vendors_folders() {
    shell("for top in /opt /usr/local; do mount -t tmpfs -o mode=755 none $top; done");
  }

  // A library with that soname, which is linked with the file `needed` if there is one.
  static void add_library(const std::string& name, const std::string& needed = "") {
    const std::filesystem::path file = path(name);
    std::filesystem::create_directories(file.parent_path());
    shell("cc -shared -o " + file.string() + " -Wl,--no-as-needed,-soname," + file.filename().string() + ' ' + needed +
          " -x c /dev/null");
  }

  // A GPU's driver that lists no platform unless the machine meets the condition in `config`.
  static Fake add_driver(const std::string& library, Config config) {
    config.insert({{"fault", "error"}, {"at", "clGetPlatformIDs"}, {"type", "gpu"}, {"name", "Card"}});
    Fake driver("driver", library, config);
    driver.icd = write_file("vendors/card.icd", driver.file);
    return driver;
  }
};

// Starts a program without root's right to override permissions.
inline Strings as_plain_user() { return {"setpriv", "--bounding-set=-all", "--inh-caps=-all"}; }

}  // namespace test
