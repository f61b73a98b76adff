// What only Windows has: the registry and its search order. The last test needs Wine with PoCL behind it.
#include "kit/os/windows.hpp"
#include "app/os/libraries.hpp"
#include "support/guarded.hpp"

namespace test {
namespace {

constexpr wchar_t kDisplays[] = L"{4d36e968-e325-11ce-bfc1-08002be10318}";
constexpr wchar_t kComponents[] = L"{5c4c3332-344d-483c-8739-259e934c9cc8}";

// Points this process's HKEY_LOCAL_MACHINE at a scratch key.
class Registry : public Guard {
 protected:
  void SetUp() override {
    Guard::SetUp();
    set_variable("OCL_ICD_VENDORS", "");
    ASSERT_EQ(RegCreateKeyExW(HKEY_CURRENT_USER, root_.c_str(), 0, nullptr, REG_OPTION_VOLATILE, KEY_ALL_ACCESS,
                              nullptr, &key_, nullptr),
              0);
  }
  void TearDown() override { RegDeleteTreeW(HKEY_CURRENT_USER, root_.c_str()); }

  void set(const std::wstring& subkey, const std::wstring& name, DWORD type, const void* data, size_t size) {
    HKEY key = nullptr;
    ASSERT_EQ(
        RegCreateKeyExW(key_, subkey.c_str(), 0, nullptr, REG_OPTION_VOLATILE, KEY_ALL_ACCESS, nullptr, &key, nullptr),
        0);
    ASSERT_EQ(RegSetValueExW(key, name.c_str(), 0, type, static_cast<const BYTE*>(data), static_cast<DWORD>(size)), 0);
  }
  // The key of a device's driver, which stays when the device is removed.
  std::wstring add_driver_key(const std::wstring& device_class, const std::wstring& libraries, DWORD type = REG_SZ) {
    std::wstring key = device_class + L"\\000" + std::to_wstring(driver_keys_++);
    const std::wstring ended = libraries + L'\0' + L'\0';
    const wchar_t* value = sizeof(void*) == 8 ? L"OpenCLDriverName" : L"OpenCLDriverNameWow";
    set(L"SYSTEM\\CurrentControlSet\\Control\\Class\\" + key, value, type, ended.data(), ended.size() * 2);
    return key;
  }

  // Wine takes its devices from the registry. `name` tells the fake system library how the device behaves.
  void add_device(const std::wstring& vendor, const std::wstring& name, const std::wstring& driver_key) {
    const std::wstring model = L"PCI\\VEN_" + vendor + L"&DEV_0001";
    const auto set_text = [&](const wchar_t* value, DWORD type, std::wstring text) {
      text += type == REG_MULTI_SZ ? std::wstring(2, L'\0') : std::wstring(1, L'\0');
      set(L"SYSTEM\\CurrentControlSet\\Enum\\" + model + L'\\' + name, value, type, text.data(), text.size() * 2);
    };
    set_text(L"ClassGUID", REG_SZ, driver_key.substr(0, driver_key.find(L'\\')));
    set_text(L"Driver", REG_SZ, driver_key);
    set_text(L"HardwareID", REG_MULTI_SZ, model);
  }

  static void use_fake_system_library(const std::string& name) {
    open_library(Fake("system", "system/" + name, {}).file);
  }

  void activate() { ASSERT_EQ(RegOverridePredefKey(HKEY_LOCAL_MACHINE, key_), 0); }

 private:
  std::wstring root_ = L"Software\\clshim-test-" + std::to_wstring(GetCurrentProcessId());
  HKEY key_ = nullptr;
  int driver_keys_ = 0;
};

std::wstring driver(const std::string& name, Config config = {}) {
  config["name"] = name;
  return clshim_impl::os::widen(Fake("driver", "Treiber für 北京/" + name + ".dll", config).file);
}

TEST_F(Registry, TheDiagnosisFindsADriverThatAnUpdateLeftUnregistered) {
  const std::string store = "windows/System32/DriverStore/FileRepository/";
  const std::string name = sizeof(void*) == 8 ? "amdocl64.dll" : "amdocl.dll";
  const Fake older("driver", store + "u01.inf_amd64_1/B01/" + name, {});
  const Fake newer("driver", store + "u02.inf_amd64_2/B02/" + name, {{"name", "Radeon"}});
  const std::filesystem::path older_file = clshim_impl::os::widen(older.file);
  std::filesystem::last_write_time(older_file, std::filesystem::last_write_time(older_file) - std::chrono::hours(1));
  add_device(L"1002", L"Radeon", add_driver_key(kDisplays, L""));
  set_variable("SystemRoot", path("windows"));
  set_variable("CLSHIM_DRIVERS", "");
  activate();
  EXPECT_THAT(report(CLSHIM_REPORT_DIAGNOSIS).with("unregistered").remedy,
              HasSubstr(R"(reg add HKLM\SOFTWARE\Khronos\OpenCL\Vendors /v ")" + newer.file + "\" /t REG_DWORD /d 0"));
  const DWORD on = 0;
  set(L"SOFTWARE\\Khronos\\OpenCL\\Vendors", clshim_impl::os::widen(newer.file), REG_DWORD, &on, sizeof on);
  const Seen mended = report(CLSHIM_REPORT_DIAGNOSIS);
  EXPECT_EQ(mended.with("unregistered").verdict, "none");
  EXPECT_THAT(mended.findings, Contains(testing::Field(&Finding::origin, "registry")));
}

// Wine has the display adapters of its registry. On Windows itself this test would change the machine.
TEST_F(Guard, TheDiagnosisListsTheDisplayAdapters) {
  if (clshim_impl::os::library_symbol(GetModuleHandleW(L"ntdll.dll"), "wine_get_version") == nullptr) GTEST_SKIP();
  const std::string device = R"(HKLM\SYSTEM\CurrentControlSet\Enum\PCI\VEN_10DE&DEV_2330)";
  const auto add = [&](const char* name, const char* type, const char* value) {
    ASSERT_EQ(run({"reg", "add", device + "\\1", "/f", "/v", name, "/t", type, "/d", value}).status, 0);
  };
  add("ClassGUID", "REG_SZ", "{4d36e968-e325-11ce-bfc1-08002be10318}");
  add("HardwareID", "REG_MULTI_SZ", R"(PCI\VEN_10DE&DEV_2330)");
  add("Service", "REG_SZ", "BasicDisplay");
  const std::unique_ptr<char, decltype(&clshim_free_text)> words(clshim_report_text(nullptr, CLSHIM_TEXT_VERBOSE),
                                                                 &clshim_free_text);
  run({"reg", "delete", device, "/f"});
  EXPECT_THAT(words.get(),
              testing::AllOf(HasSubstr("NVIDIA GPU at"), HasSubstr("held by BasicDisplay"), HasSubstr("10de:2330")));
}

TEST_F(Registry, DriversAreReadFromVendorsAndAdaptersAndGuarded) {
  const std::wstring vendors = L"SOFTWARE\\Khronos\\OpenCL\\Vendors";
  const DWORD on = 0;
  const DWORD off = 1;
  set(vendors, driver("Vendor"), REG_DWORD, &on, sizeof on);
  set(vendors, driver("Off"), REG_DWORD, &off, sizeof off);
  set(vendors, driver("Text"), REG_SZ, L"no number", 20);
  set(vendors, driver("Crashing", {{"fault", "crash"}, {"at", "clGetDeviceIDs"}}), REG_DWORD, &on, sizeof on);

  add_device(L"1002", L"1", add_driver_key(kDisplays, driver("Single")));
  add_device(L"1002", L"2", add_driver_key(kDisplays, driver("Multiple") + L'\0' + driver("Second"), REG_MULTI_SZ));
  activate();

  for (const Seen& seen : {report(CLSHIM_REPORT_DIAGNOSIS), report()}) {
    EXPECT_THAT(seen.platforms, ElementsAre("Single", "Multiple", "Vendor"));
    EXPECT_THAT(seen.with("crash").subject, HasSubstr("Crashing.dll"));
    EXPECT_THAT(seen.with("crash").detail, HasSubstr("0xC0000005"));
  }
}

TEST_F(Registry, OnlyAdaptersThatArePresentAndNeedNoRestartCount) {
  use_fake_system_library("cfgmgr32.dll");
  add_driver_key(kDisplays, driver("Removed"));
  add_driver_key(kComponents, driver("Removed component"));
  add_device(L"1002", L"RESTART", add_driver_key(kDisplays, driver("Updated")));
  add_device(L"1002", L"PROBLEM", add_driver_key(kDisplays, driver("Stopped")));
  add_device(L"1002", L"SOUND", add_driver_key(kDisplays, driver("Present")));
  add_device(L"8086", L"PARENT", add_driver_key(kDisplays, L""));
  add_device(L"8086", L"A_CHILD_BEFORE_A_RESTART", add_driver_key(kComponents, driver("Updated component")));
  add_device(L"8086", L"A_STRANGER", add_driver_key(kComponents, driver("Component of no adapter")));
  add_device(L"8086", L"CHILD", add_driver_key(kComponents, driver("Component")));
  activate();
  EXPECT_THAT(report().platforms, ElementsAre("Present", "Component"));
}

TEST_F(Registry, ThePreferredAdapterComesFirstWhenADriverIsLeftOut) {
  use_fake_system_library("dxgi.dll");
  add_device(L"1002", L"1", add_driver_key(kDisplays, driver("Many", {{"devices", "3.0,3.0,3.0"}})));
  add_device(L"1002", L"2", add_driver_key(kDisplays, driver("Crashing", {{"fault", "crash"}, {"at", "load"}})));
  add_device(L"10DE", L"3", add_driver_key(kDisplays, driver("Preferred")));
  activate();
  for (const auto kind : {CLSHIM_REPORT_LOADED, CLSHIM_REPORT_DIAGNOSIS, CLSHIM_REPORT_LAST_SEEN}) {
    EXPECT_THAT(report(kind).platforms, ElementsAre("Preferred", "Many")) << kind;
  }
}

// Wine has neither a display kernel nor packages, and the libraries that hold these functions cannot be replaced. So
// this program's own import of GetProcAddress is, and looks into a fake first.
decltype(&GetProcAddress) real_look_up = nullptr;
HMODULE first_choice = nullptr;

FARPROC WINAPI look_up_in_fake(HMODULE module, const char* name) {
  const FARPROC faked = real_look_up(first_choice, name);
  return faked != nullptr ? faked : real_look_up(module, name);
}

void answer_from(const Fake& fake) {
  real_look_up = reinterpret_cast<decltype(real_look_up)>(
      clshim_impl::os::library_symbol(GetModuleHandleW(L"kernel32.dll"), "GetProcAddress"));
  first_choice = static_cast<HMODULE>(open_library(fake.file));
  auto* const image = reinterpret_cast<char*>(GetModuleHandleW(nullptr));
  const auto* const headers =
      reinterpret_cast<IMAGE_NT_HEADERS*>(image + reinterpret_cast<IMAGE_DOS_HEADER*>(image)->e_lfanew);
  const IMAGE_DATA_DIRECTORY table = headers->OptionalHeader.DataDirectory[IMAGE_DIRECTORY_ENTRY_IAT];
  auto* const imports = reinterpret_cast<decltype(&GetProcAddress)*>(image + table.VirtualAddress);
  DWORD protection = 0;
  VirtualProtect(imports, table.Size, PAGE_READWRITE, &protection);
  std::replace(imports, imports + table.Size / sizeof(void*), real_look_up, &look_up_in_fake);
}

TEST_F(Registry, TheDisplayKernelAndMicrosoftsPackageNameDriversToo) {
  const std::wstring known_twice = driver("Twice");
  add_device(L"1002", L"1", add_driver_key(kDisplays, known_twice));
  set_variable("FAKE_ADAPTER_0", clshim_impl::os::narrow(known_twice));
  set_variable("FAKE_ADAPTER_2", clshim_impl::os::narrow(driver("Preferred")));
  const Fake packaged("driver", sizeof(void*) == 8 ? "package/x64/OpenCLOn12.dll" : "package/x86/OpenCLOn12.dll",
                      {{"name", "On12"}});
  set_variable("FAKE_PACKAGE", path("package"));
  const DWORD on = 0;
  set(L"SOFTWARE\\Khronos\\OpenCL\\Vendors", driver("Vendor"), REG_DWORD, &on, sizeof on);
  use_fake_system_library("dxgi.dll");
  answer_from(Fake("system", "system/kernel.dll", {}));
  activate();
  EXPECT_THAT(report().platforms, ElementsAre("Preferred", "Twice", "On12", "Vendor"));
  EXPECT_EQ(report(CLSHIM_REPORT_DIAGNOSIS).with("duplicate").verdict, "none");
}

// Puts a file beside this program while it lives.
struct BesideTheApplication {
  explicit BesideTheApplication(const Fake& fake)
      : file(clshim_impl::os::widen(clshim_impl::os::parent_folder(clshim_impl::os::executable_path()))) {
    const std::filesystem::path source = clshim_impl::os::widen(fake.file);
    std::filesystem::copy_file(source, file /= source.filename(), std::filesystem::copy_options::overwrite_existing);
  }
  ~BesideTheApplication() { DeleteFileW(file.c_str()); }

  std::filesystem::path file;
};

TEST(SearchOrder, ADriverTakesWhatItNeedsFromPathAndNotFromBesideTheApplication) {
  const Fake needy("dependent", "driver/needy.dll", {});
  const Fake needed("library", "runtime/fake_library.dll", {});
  const BesideTheApplication older(Fake("library", "older/fake_library.dll", {}));
  set_variable("PATH", path("runtime"));
  set_variable("CLSHIM_DRIVERS", needy.file);
  clshim_get_status();
  EXPECT_THAT(clshim_impl::os::module_path(GetModuleHandleW(L"fake_library.dll")), HasSubstr("runtime"));
}

TEST(SearchOrder, ADriverWithABareNameIsFoundOnPath) {
  const Fake on_path("driver", "runtime/vendor.dll", {{"name", "Vendor"}});
  write_file("runtime/damaged.dll", "not a library");
  set_variable("PATH", path("runtime"));
  set_variable("CLSHIM_DRIVERS", "vendor.dll;damaged.dll");
  EXPECT_THAT(report().platforms, ElementsAre("Vendor"));
  EXPECT_EQ(report().about("damaged.dll").verdict, "refused");
}

using FirstCallOfADll = testing::TestWithParam<std::tuple<const char*, bool>>;
INSTANTIATE_TEST_SUITE_P(Places, FirstCallOfADll,
                         testing::Combine(testing::Values("DllMain", "constructor"), testing::Bool()));

TEST_P(FirstCallOfADll, WorksUnderTheLoaderLock) {
  const auto [place, is_guarded] = GetParam();
  Fake::registered("Good");
  if (is_guarded) Fake::registered("Bad", {{"fault", "crash"}, {"at", "clGetPlatformIDs"}});
  set_variable("CLSHIM_DRIVERS", "registered");
  set_variable("CLSHIM_GUARD", is_guarded ? "1" : "0");
  set_variable("CLSHIM_GUARD_HELPER", TEST_HELPER);
  set_variable("FIRST_CALL_FROM", place);
  void* const plugin = open_library(TEST_WINDOWS_PLUGIN);
  EXPECT_EQ(reinterpret_cast<int (*)()>(clshim_impl::os::library_symbol(plugin, "outcome"))(), 1);
}

TEST(SearchOrder, PathIsSearchedButNeverTheCurrentFolder) {
  const Fake planted("library", "here/planted.dll", {});
  std::filesystem::current_path(path("here"));
  set_variable("PATH", R"(.;;..\here;C:)");
  EXPECT_THROW(open_library("planted.dll"), std::runtime_error);
  set_variable("PATH", ".;\"" + path("here") + '"');
  EXPECT_NO_THROW(open_library("planted.dll"));
}

// Wine's own OpenCL.dll, with PoCL, is the system's.
std::string platforms_beside(const std::string& program, const Config& bundled) {
  const Fake beside("library", "app/OpenCL.dll", bundled);
  set_variable("CLSHIM_LOG", "info");
  return run({write_file("app/program.exe", read_file(program)), path("kernels")}).error;
}

TEST(SearchOrder, ABundledLibraryComesFirstUnlessItHasNoPlatform) {
  for (const char* program : {TEST_START_CLIENT, TEST_PORTED_APPLICATION}) {
    EXPECT_THAT(platforms_beside(program, {{"name", "Bundled"}}), HasSubstr("loaded the platform Bundled"));
    EXPECT_THAT(platforms_beside(program, {{"platforms", "0"}}), HasSubstr("loaded the platform Portable"));
  }
}

TEST(SearchOrder, APluginFindsTheLibraryBesideItself) {
  const Fake bundled("library", "plugins/OpenCL.dll", {{"marker", path("marker")}});
  set_variable("FIRST_CALL_FROM", "constructor");
  open_library(write_file("plugins/plugin.dll", read_file(TEST_WINDOWS_PLUGIN)));
  EXPECT_TRUE(exists(path("marker")));
}

TEST(SearchOrder, WhatALibraryNeedsMayBeOnPath) {
  const Fake needy("dependent", "driver/needy.dll", {});
  set_variable("PATH", path("nowhere"));
  EXPECT_THROW(open_library(needy.file), std::runtime_error);
  const Fake needed("library", "runtime/fake_library.dll", {});
  set_variable("PATH", path("runtime"));
  EXPECT_NO_THROW(open_library(needy.file));
}

TEST_F(Guard, TheProbeNamesACrashingDriver) {
  Fake::registered("Good");
  Fake::registered("Bad", {{"fault", "crash"}, {"at", "clBuildProgram"}});
  set_variable("CLSHIM_GUARD_HELPER", "");
  const Ran ran = run({TEST_PROBE});
  EXPECT_EQ(ran.status, 0);
  EXPECT_THAT(ran.out, HasSubstr("Bad.icd crashed"));
}

TEST(Wine, ItsLibraryClaims3ButExports12AndAKernelRunsThroughIt) {
  const Ran ran = run({TEST_IMAGE_KERNEL});
  EXPECT_THAT(ran.out, HasSubstr("128 pixels correct on Portable Computing Language"));
  const Objects cl("Portable");
  const char* note = nullptr;
  EXPECT_EQ(clshim_query_support(cl.device, "clCreateCommandQueueWithProperties", nullptr), CLSHIM_SUPPORT_EXACT);
  EXPECT_EQ(clshim_query_support(cl.device, "clSVMAlloc", &note), CLSHIM_SUPPORT_UNAVAILABLE);
  EXPECT_STREQ(note, "the library does not export it");
  EXPECT_THAT(report(CLSHIM_REPORT_LOADED).source, "library");
}

}  // namespace
}  // namespace test
