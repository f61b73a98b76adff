#include "support/sandbox.hpp"

#include <cstdlib>
#include <fstream>
#include <thread>

#include "core/loading.hpp"
#include "kit/base.hpp"
#include "kit/os.hpp"

#ifndef _WIN32
#include <sys/wait.h>
#endif

namespace test {

namespace fs = std::filesystem;

void set_variable(const std::string& name, const std::string& value) {
#ifdef _WIN32
  _wputenv_s(fs::u8path(name).c_str(), fs::u8path(value).c_str());
#else
  value.empty() ? unsetenv(name.c_str()) : setenv(name.c_str(), value.c_str(), 1);
#endif
}

void add_sanitizer_option(const char* variable, const char* option) {
  set_variable(variable, clshim_impl::os::variable(variable) + ':' + option);
}

std::string path(const std::string& name) {
  return (fs::u8path(clshim_impl::os::variable("TEST_SCRATCH")) / fs::u8path(name)).make_preferred().u8string();
}

std::string write_file(const std::string& name, const std::string& content) {
  fs::create_directories(fs::u8path(path(name)).parent_path());
  std::ofstream(fs::u8path(path(name)), std::ios::binary) << content;
  return path(name);
}

std::string read_file(const std::string& file) {
  return clshim_impl::os::read_file(file, size_t{1} << 28).value_or("");
}

bool exists(const std::string& file) { return fs::exists(fs::u8path(file)); }

void wait_until(const std::function<bool()>& condition) {
  while (!condition()) std::this_thread::sleep_for(std::chrono::milliseconds(2));
}

Fake::Fake(const std::string& flavour, const std::string& file_name, const Config& config) : file(path(file_name)) {
  std::string text;
  for (const auto& [key, value] : config) text.append(key).append("=").append(value).append("\n");
  write_file(file_name + ".conf", text);
  write_file(file_name, read_file(TEST_FAKES "/fake_" + flavour + TEST_LIBRARY_SUFFIX));
}

Fake Fake::registered(const std::string& name, Config config) {
  config.emplace("name", name);
  Fake fake("driver", name + TEST_LIBRARY_SUFFIX, config);
  fake.icd = write_file("vendors/" + name + ".icd", fake.file + '\n');
  return fake;
}

Fake Fake::chosen(const Config& config, const std::string& flavour) {
  Fake fake(flavour, "chosen" TEST_LIBRARY_SUFFIX, config);
  set_variable("CLSHIM_LIBRARY", fake.file);
  return fake;
}

void* Fake::symbol(const char* name) const { return clshim_impl::os::library_symbol(open_library(file), name); }

Strings Fake::take_calls() const {
  return clshim_impl::split_list(reinterpret_cast<const char* (*)()>(symbol("fake_take_calls"))(), '\n');
}

Strings Fake::take_commands() const {
  Strings names;
  for (const std::string& call : take_calls()) {
    const std::string name = call.substr(0, call.find(' '));
    const bool is_counting =
        (clshim_impl::starts_with(name, "clRetain") || clshim_impl::starts_with(name, "clRelease")) &&
        !clshim_impl::contains(name, "Device");
    if (!is_counting && name != "clSetEventCallback" &&
        (!clshim_impl::contains(name, "Info") || clshim_impl::contains(name, "SubGroup")))
      names.push_back(name);
  }
  return names;
}

Strings Fake::take_misuses() const {
  return clshim_impl::split_list(reinterpret_cast<const char* (*)()>(symbol("fake_take_misuses"))(), '\n');
}

int Fake::live_objects() const { return reinterpret_cast<int (*)()>(symbol("fake_live_objects"))(); }

void Fake::echo() const { reinterpret_cast<void (*)()>(symbol("fake_echo"))(); }

bool is_libclshim() { return clshim_impl::core::hooks() != nullptr; }

Strings platform_names() {
  Strings names;
  for (cl_platform_id platform : clshim_impl::query_handles<cl_platform_id>(clGetPlatformIDs)) {
    names.push_back(clshim_impl::query_text(clGetPlatformInfo, platform, CL_PLATFORM_NAME));
  }
  return names;
}

void* open_library(const std::string& name) {
  clshim_impl::core::Text error;
  void* const library = clshim_impl::os::open_library(name.c_str(), error);
  if (library == nullptr) throw std::runtime_error(error.c_str());
  return library;
}

std::vector<Route> routes() {
  return TEST_HAS_SYSTEM_LOADER != 0 ? std::vector{Route::system_loader, Route::direct} : std::vector{Route::direct};
}

std::string route_name(const testing::TestParamInfo<Route>& info) {
  return info.param == Route::direct ? "Direct" : "SystemLoader";
}

void OnEachRoute::SetUp() {
  if (GetParam() == Route::direct) set_variable("CLSHIM_DRIVERS", "registered");
}

void OnEachRoute::TearDown() { EXPECT_EQ(std::string(clshim_library_path()).empty(), GetParam() == Route::direct); }

const Strings& capture_log(clshim_log_level level) {
  static auto* const lines = new Strings;
  clshim_set_log_callback(
      level, [](clshim_log_level /*level*/, const char* line, void* /*user*/) { lines->emplace_back(line); }, nullptr);
  return *lines;
}

Ran run(const Strings& command) {
  const auto quoted = [](const std::string& word) {
    return kIsWindows ? '"' + word + '"' : '\'' + clshim_impl::join(clshim_impl::split(word, '\''), R"('\'')") + '\'';
  };
  std::string line = kIsWindows ? "call" : "exec";
  for (const std::string& word : command) line += ' ' + quoted(word);
  int status = std::system((line + " >" + quoted(path("run.out")) + " 2>" + quoted(path("run.error"))).c_str());
#ifndef _WIN32
  status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
#endif
  return {status, read_file(path("run.out")), read_file(path("run.error"))};
}

Objects::Objects(const std::string& platform_name, size_t device_index, cl_command_queue_properties properties) {
  cl_platform_id platforms[16] = {};
  cl_uint count = 0;
  clGetPlatformIDs(16, platforms, &count);
  for (cl_uint i = count; i-- > 0;) {
    if (clshim_impl::contains(clshim_impl::query_text(clGetPlatformInfo, platforms[i], CL_PLATFORM_NAME),
                              platform_name)) {
      platform = platforms[i];
    }
  }
  cl_device_id devices[4] = {};
  if (platform == nullptr || clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 4, devices, nullptr) != CL_SUCCESS) {
    throw std::runtime_error("no device on a platform named " + platform_name + ". " + clshim_status_text());
  }
  device = devices[device_index];
  context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
  queue = clCreateCommandQueue(context, device, properties, nullptr);
  buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, 4096, nullptr, nullptr);
  if (queue == nullptr || buffer == nullptr) throw std::runtime_error("cannot make objects on " + platform_name);
}

}  // namespace test
