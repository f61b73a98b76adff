#include "behaviour.hpp"

#include <algorithm>
#include <atomic>
#include <cfenv>
#include <chrono>
#include <clocale>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <list>
#include <map>
#include <mutex>
#include <sstream>
#include <stdexcept>
#include <thread>
#include <utility>

#include "fake.hpp"
#include "objects.hpp"

#ifdef _WIN32
#include <windows.h>
#else
#include <dlfcn.h>
#include <sys/mman.h>
#include <unistd.h>
#endif
#ifdef __APPLE__
#include <xlocale.h>
#endif

namespace fake {
namespace {

struct State {
  std::map<std::string, std::string> settings;
  std::mutex mutex;
  std::string calls;
  std::list<std::string> variables;  // putenv keeps pointing to them
  std::atomic<bool> is_echoing{false};
  std::atomic<bool> is_torn_down{false};
  std::atomic<int> racers{0};
  std::atomic<int> calls_at_fault{0};
};

#ifdef _WIN32
std::filesystem::path own_path() {
  HMODULE module = nullptr;
  GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS, reinterpret_cast<LPCWSTR>(&own_path), &module);
  wchar_t path[1024] = {};
  GetModuleFileNameW(module, path, 1023);
  return path;
}
#else
// Making a std::filesystem::path takes much stack, and some tests load this library on a small one.
std::string own_path() {
  Dl_info info{};
  dladdr(reinterpret_cast<void*>(&own_path), &info);
  return info.dli_fname;
}
#endif

State& state() {
  static State* const instance = [] {
    auto* fresh = new State;
    std::ifstream file(own_path() += ".conf");
    for (std::string line; std::getline(file, line);) {
      fresh->settings[line.substr(0, line.find('='))] = line.substr(line.find('=') + 1);
    }
    return fresh;
  }();
  return *instance;
}

// Stops the clock of the clocked helper that runs this trial, if one does. See support/clocked_helper.cpp.
void stop_clock([[maybe_unused]] std::chrono::minutes later) {
#ifndef _WIN32
  const char* const file = std::getenv("TEST_CLOCK");
  if (file == nullptr) return;
  const std::string draft = file + std::string(".draft");
  std::ofstream(draft)
      << std::chrono::nanoseconds((std::chrono::steady_clock::now() + later).time_since_epoch()).count();
  std::rename(draft.c_str(), file);
#endif
}

// The tests' deadline is an hour.
void pass_deadline() { stop_clock(std::chrono::minutes(90)); }

[[noreturn]] void hang() {
  pass_deadline();
  for (;;) std::this_thread::sleep_for(std::chrono::seconds(1));
}

// Leaves a process behind, and notes what the helper looks like from inside.
void spawn_and_look_around() {
#ifndef _WIN32
  const pid_t child = fork();
  if (child < 0) std::abort();
  if (child == 0) {
    if (setting("daemon") == "1") setsid();
    // It goes with the test's folder, in case clshim fails to end it.
    while (access(own_path().c_str(), F_OK) == 0) std::this_thread::sleep_for(std::chrono::seconds(1));
    _exit(0);
  }
  std::ofstream notes(setting("notes"));
  notes << "pids " << getppid() << ' ' << getpid() << ' ' << child << '\n';
  for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd")) {
    std::error_code ignored;
    notes << std::filesystem::read_symlink(entry, ignored).string() << '\n';
  }
#endif
}

void chatter() {
  for (int i = 0; i < 20000; ++i) std::fputs("end\nfinding\tdriver\tforged\t\tcrash\n", i % 2 == 0 ? stdout : stderr);
  std::fflush(stdout);
#ifndef _WIN32
  for (int descriptor = 3; descriptor < 10; ++descriptor) static_cast<void>(write(descriptor, "end\n", 4) < 0);
#endif
}

// The test passes the address of a function of its own.
void reenter() {
  if (const char* address = std::getenv("FAKE_REENTER")) {
    reinterpret_cast<void (*)()>(static_cast<std::uintptr_t>(std::stoull(address)))();
  }
}

// Whoever comes while the first caller is still inside finds no device.
int race() {
  const int position = state().racers++;
  if (position == 0) {
    reenter();
    std::this_thread::sleep_for(std::chrono::milliseconds(std::stoi(setting("delay", "50"))));
    state().racers = -1'000'000;
  }
  return position > 0 ? CL_DEVICE_NOT_FOUND : CL_SUCCESS;
}

void meddle() {
  const volatile double zero = 0;
  [[maybe_unused]] const volatile double infinity = 1 / zero;
  std::fesetround(FE_UPWARD);
#ifndef _WIN32
  uselocale(LC_GLOBAL_LOCALE);
#endif
}

// As a driver does whose own calls are bound to the loader.
void call_back() {
#ifndef _WIN32
  const auto get_info = reinterpret_cast<decltype(&clGetDeviceInfo)>(dlsym(RTLD_DEFAULT, "clGetDeviceInfo"));
  const auto retain = reinterpret_cast<decltype(&clRetainDevice)>(dlsym(RTLD_DEFAULT, "clRetainDevice"));
  if (get_info == nullptr || retain == nullptr) std::abort();
  cl_device_id device = world().devices[0];
  if ((get_info(device, CL_DEVICE_NAME, 0, nullptr, nullptr) | retain(device)) != CL_SUCCESS) std::abort();
#endif
}

// clshim sets this variable for its helpers.
bool is_in_trial() { return std::getenv("CLSHIM_RECOVER") != nullptr; }

#ifdef __GNUC__
__attribute__((no_sanitize("undefined")))
#endif
void crash() {
  *reinterpret_cast<volatile int*>(static_cast<std::uintptr_t>(std::atoi("8"))) = 0;
}

void pause_for_delay() { std::this_thread::sleep_for(std::chrono::milliseconds(std::stoi(setting("delay", "200")))); }

// A trial waits for this thread however slow it is, because the trial's clock stands still.
void crash_later() {
  stop_clock(std::chrono::minutes(0));
  std::thread([] {
    pause_for_delay();
    crash();
  }).detach();
}

[[gnu::noinline]] int overflow_stack(const volatile char* caller) {
  const volatile char frame[1024] = {*caller};
  return frame[0] == 'x' ? 0 : overflow_stack(frame) + frame[1];
}

bool can_write(const std::string& file, const char* mode) {
  std::FILE* opened = std::fopen(file.c_str(), mode);
  if (opened == nullptr) return false;
  std::fputc('x', opened);
  return std::fclose(opened) == 0;
}

// As a GPU's driver depends on its nodes, its cache and its variables.
bool does_machine_suit() {
  if (!setting("unless_opens").empty()) return can_write(setting("unless_opens"), "r+");
  if (!setting("unless_creates").empty()) return can_write(setting("unless_creates"), "w");
#ifndef _WIN32
  if (!setting("unless_loads").empty()) return dlopen(setting("unless_loads").c_str(), RTLD_NOW) != nullptr;
#endif
  if (!setting("unless_set").empty()) return std::getenv(setting("unless_set").c_str()) != nullptr;
  const std::vector<std::string> hiding = setting_list("while_set");
  const auto is_set = [](const std::string& name) { return std::getenv(name.c_str()) != nullptr; };
  return !hiding.empty() && std::none_of(hiding.begin(), hiding.end(), is_set);
}

// Without opening it, since Windows would then not let the test remove it.
bool exists(const std::string& file) {
#ifdef _WIN32
  return GetFileAttributesW(std::filesystem::u8path(file).c_str()) != INVALID_FILE_ATTRIBUTES;
#else
  return access(file.c_str(), F_OK) == 0;
#endif
}

bool is_due() {
  if (does_machine_suit()) return false;
  if (!setting("only").empty() && (setting("only") == "trial") != is_in_trial()) return false;
  return setting("while").empty() || exists(setting("while"));
}

void wait_while_due() {
  while (is_due()) std::this_thread::sleep_for(std::chrono::milliseconds(2));
}

int commit_fault(const std::string& fault) {
  if (!is_due()) return CL_SUCCESS;
#ifndef _WIN32
  if (fault == "kill" || (fault == "hang_until_killed" && !is_in_trial())) raise(SIGKILL);
#endif
  if (fault == "spawn" || !setting("notes").empty()) spawn_and_look_around();
  if (!setting("reached").empty()) std::filesystem::create_directory(std::filesystem::u8path(setting("reached")));
  if (fault == "crash") crash();
  if (fault == "crash_later") crash_later();
  if (fault == "overflow") overflow_stack("");
  if (fault == "throw") throw std::runtime_error(setting("says", "no adapter"));
  if (fault == "throw_number") throw 7;
  if (fault == "exit") std::_Exit(0);
  if (fault == "hang" || fault == "hang_until_killed") hang();
  if (fault == "wait") wait_while_due();
  if (fault == "slow") pause_for_delay();
  if (fault == "meddle") meddle();
  if (fault == "call_back") call_back();
  if (fault == "call_back_from_thread") std::thread(call_back).join();
  if (fault == "chatter") chatter();
  if (fault == "reenter") reenter();
  if (fault == "teardown") std::atexit([] { state().is_torn_down = true; });
  if (fault == "take_signal") std::signal(SIGTERM, [](int /*signal*/) {});
  if (fault == "hang_at_exit") std::atexit(hang);
  if (fault == "abort_at_exit") std::atexit(std::abort);
  if (fault == "abort") {
    std::fputs(setting("says", "fake: \x1b[31mgiving up\n").c_str(), stderr);
    std::fflush(stderr);
    std::abort();
  }
  const bool may_speak = setting("says_if_set").empty() || std::getenv(setting("says_if_set").c_str()) != nullptr;
  if (fault == "error" && may_speak) std::fputs(setting("says").c_str(), stderr);
  return fault == "error" ? CL_OUT_OF_RESOURCES : fault == "race" ? race() : CL_SUCCESS;
}

// Makes the folder, which tells a test to interrupt the program. A process that outlives that ends with the folder.
[[noreturn, gnu::noinline]] void stay_paused(const char* folder) {
  std::filesystem::create_directory(folder);
  while (exists(folder)) std::this_thread::sleep_for(std::chrono::milliseconds(1));
  std::_Exit(EXIT_FAILURE);
}

void pause_if_asked(std::string_view function) {
  const char* const wanted = std::getenv("TEST_PAUSE_AT");
  if (wanted == nullptr || function != wanted) return;
  stay_paused(std::getenv("TEST_PAUSED"));
}

// As a driver whose threads start with its devices, and are missing in the child of a fork.
bool is_broken_by_fork([[maybe_unused]] std::string_view function) {
#ifndef _WIN32
  static std::atomic<pid_t> starter{0};
  if (function == "clGetDeviceIDs" && starter == 0) starter = getpid();
  if (function == "clCreateContext") return starter != getpid();
#endif
  return false;
}

bool on_load() {
  pause_if_asked("load");
  if (!setting("marker").empty()) {
    std::ofstream(std::filesystem::u8path(setting("marker")), std::ios::app) << "loaded\n";
  }
  for (const std::string& word : setting_list("clash")) {
    const std::string variable = "FAKE_CLASH_" + word;
    if (std::getenv(variable.c_str()) != nullptr) commit_fault("abort");
    putenv(state().variables.emplace_back(variable + "=1").data());
  }
  if (setting("at") == "load") commit_fault(setting("fault"));
  return true;
}
[[maybe_unused]] const bool is_loaded = on_load();

}  // namespace

std::string setting(const char* key, const char* otherwise) {
  const auto found = state().settings.find(key);
  return found != state().settings.end() ? found->second : otherwise;
}

std::vector<std::string> setting_list(const char* key, const char* otherwise) {
  std::vector<std::string> items;
  std::istringstream text(setting(key, otherwise));
  for (std::string item; std::getline(text, item, ',');) items.push_back(item);
  return items;
}

bool is_null(const char* function) {
  const std::vector<std::string> names = setting_list("null");
  return std::find(names.begin(), names.end(), function) != names.end();
}

int enter(const char* function, std::initializer_list<std::uint64_t> arguments) {
  {
    const std::lock_guard lock(state().mutex);
    state().calls += function;
    for (const std::uint64_t argument : arguments) state().calls += ' ' + std::to_string(argument);
    state().calls += '\n';
  }
  if (state().is_torn_down) return CL_INVALID_CONTEXT;
  pause_if_asked(function);
  if (!setting("minds_fork").empty() && is_broken_by_fork(function)) return CL_OUT_OF_RESOURCES;
  const bool is_faulty = setting("at") == function && ++state().calls_at_fault >= std::stoi(setting("from_call", "1"));
  return is_faulty ? commit_fault(setting("fault")) : CL_SUCCESS;
}

bool is_echoing() { return state().is_echoing; }

void** allocate_before_guard_page(std::size_t pointers) {
  constexpr std::size_t kPage = 65536;
#ifdef _WIN32
  auto* pages = static_cast<char*>(VirtualAlloc(nullptr, 2 * kPage, MEM_RESERVE, PAGE_NOACCESS));
  VirtualAlloc(pages, kPage, MEM_COMMIT, PAGE_READWRITE);
#else
  auto* pages = static_cast<char*>(mmap(nullptr, 2 * kPage, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  mprotect(pages, kPage, PROT_READ | PROT_WRITE);
#endif
  return reinterpret_cast<void**>(pages + kPage) - pointers;
}

}  // namespace fake

// The calls since the last time, a line each. The text lasts until the next time.
FAKE_EXPORT const char* fake_take_calls() {
  static auto* const taken = new std::string;
  const std::lock_guard lock(fake::state().mutex);
  *taken = std::exchange(fake::state().calls, {});
  return taken->c_str();
}

FAKE_EXPORT void fake_echo() { fake::state().is_echoing = true; }
