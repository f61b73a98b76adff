// The scratch folder, the environment and the fakes of one test.
#pragma once

#include <clshim/clshim.h>
#include <gmock/gmock.h>

#include <filesystem>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "app/os/system.hpp"
#include "test_config.hpp"

namespace test {

using testing::Contains;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::StartsWith;

using Strings = std::vector<std::string>;
using Config = std::map<std::string, std::string>;

inline constexpr cl_image_format kFormat = {CL_RGBA, CL_UNORM_INT8};
inline constexpr bool kIsWindows = clshim_impl::os::kFamily == clshim_impl::os::Family::windows;

// With libc++, a driver that brings its own copy throws types that no other copy knows.
#ifdef _LIBCPP_VERSION
inline constexpr bool kReadsExceptionsOfDrivers = false;
#else
inline constexpr bool kReadsExceptionsOfDrivers = true;
#endif

// For the programs that the test starts from now on. `variable` is such as ASAN_OPTIONS.
void add_sanitizer_option(const char* variable, const char* option);

// An empty value unsets it.
void set_variable(const std::string& name, const std::string& value);

std::string path(const std::string& name);
std::string write_file(const std::string& name, const std::string& content);
std::string read_file(const std::string& file);
bool exists(const std::string& file);

// It has no deadline, since a busy machine may take any time. The runner ends a test that is stuck.
void wait_until(const std::function<bool()>& condition);

// A copy of one of the libraries in tests/fakes, with its configuration.
class Fake {
 public:
  Fake(const std::string& flavour, const std::string& file_name, const Config& config);

  // A driver with <name>.icd in the test's vendors folder.
  static Fake registered(const std::string& name, Config config = {});

  // A plain library that CLSHIM_LIBRARY names.
  static Fake chosen(const Config& config = {}, const std::string& flavour = "library");

  // Since the last time: whole lines, or only the names of the calls other than queries, retains and releases.
  Strings take_calls() const;
  Strings take_commands() const;

  // Calls that got a foreign or released handle, or one of another type, since the last time.
  Strings take_misuses() const;
  int live_objects() const;

  void echo() const;
  void* symbol(const char* name) const;

  std::string file;
  std::string icd;
};

// False in the core and the kit, which reach registered drivers through the system's loader alone.
bool is_libclshim();

Strings platform_names();

// It throws on failure.
void* open_library(const std::string& name);

// How registered drivers are reached.
enum class Route { system_loader, direct };
std::vector<Route> routes();
std::string route_name(const testing::TestParamInfo<Route>& info);

class OnEachRoute : public testing::TestWithParam<Route> {
 protected:
  void SetUp() override;
  void TearDown() override;
};
#define TEST_ON_EACH_ROUTE(Suite) \
  using Suite = OnEachRoute;      \
  INSTANTIATE_TEST_SUITE_P(Routes, Suite, testing::ValuesIn(routes()), route_name)

// A copy of a clshim_finding.
struct Finding {
  std::string kind;
  std::string subject;
  std::string file;
  std::string verdict;
  std::string step = {};
  std::string detail = {};
  std::string remedy = {};
  std::string origin = {};
};

// A copy of a clshim_device_report.
struct SeenDevice {
  std::string id;
  std::string uuid;
  std::string pci_address;
  std::string driver_file;
  std::string hidden;
  std::string same_hardware;
  bool usable;
};

struct Seen {
  clshim_status status;
  std::string summary;
  std::string source;
  Strings platforms;
  std::vector<Finding> findings;
  std::vector<SeenDevice> devices;

  Strings ids() const;

  // The last finding about `subject`, or the first with `verdict`. One with the verdict "none" where there is none.
  Finding about(const std::string& subject) const;
  Finding with(const std::string& verdict) const;
};
Seen report(clshim_report_kind kind = CLSHIM_REPORT_LOADED);

// Collects the log from now on.
const Strings& capture_log(clshim_log_level level);

struct Ran {
  int status;
  std::string out;
  std::string error;
};
Ran run(const Strings& command);

// One object of each kind on a device.
struct Objects {
  explicit Objects(const std::string& platform_name = "", size_t device_index = 0,
                   cl_command_queue_properties properties = 0);

  cl_platform_id platform = nullptr;
  cl_device_id device = nullptr;
  cl_context context = nullptr;
  cl_command_queue queue = nullptr;
  cl_mem buffer = nullptr;
};

}  // namespace test
