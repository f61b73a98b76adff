// What libclshim asks of the operating system, apart from libraries and helpers.
#pragma once

#include <atomic>
#include <cfenv>
#include <chrono>
#include <cstdint>
#include <ctime>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "kit/os.hpp"

// What a build may say of where clshim is installed.

// In full. Without it the helper is expected beside the application.
#ifndef CLSHIM_HELPER_FOLDER
#define CLSHIM_HELPER_FOLDER ""
#endif

// Below the prefix, so that an installation that was moved finds its own helper.
#ifndef CLSHIM_LIBDIR
#define CLSHIM_LIBDIR "lib"
#define CLSHIM_LIBEXECDIR "libexec"
#endif

#ifndef CLSHIM_VENDOR_FOLDER
#define CLSHIM_VENDOR_FOLDER "/etc/OpenCL/vendors"
#endif

namespace clshim_impl::os {

// ---- This process and this machine ----
// Facts about this process and this machine.

void unset_variable(const char* name);

std::string host_name();

// Tells a running process from earlier ones that had its number, as far as the system can. Empty if it is not running.
std::string process_birth(unsigned long process);

// Has `handler` run in the child of every fork from now on.
void after_fork(void (*handler)());

// Since 1970.
inline std::int64_t seconds_now() { return std::time(nullptr); }
inline std::int64_t milliseconds_now() {
  using namespace std::chrono;
  return duration_cast<milliseconds>(system_clock::now().time_since_epoch()).count();
}

// Differs for another build of the kernel.
std::string kernel_version();

// Differs under another limit on this process's memory.
std::string memory_limits();

// Differs under other limits on memory, files or processes.
std::string all_limits();

// Differs after the machine has restarted.
std::string boot_id();

// Whether the disk that holds `folder` is nearly full.
bool is_short_of_space(const std::string& folder);

// What a value of errno means.
std::string error_text(int number);

struct RegistryEntry {
  std::string key;
  std::string library;
};

// What the Windows registry names, in the order in which it loads: the drivers of the display adapters that are
// present, those under the Vendors key, and the layers.
std::vector<RegistryEntry> adapter_drivers();
std::vector<RegistryEntry> packaged_drivers();  // Microsoft's OpenCLOn12
std::vector<RegistryEntry> registry_drivers();
std::vector<RegistryEntry> registry_layers();

// ---- GPUs ----
// The machine's GPUs as the system sees them, whether or not OpenCL does.

struct Gpu {
  std::string address;           // such as "0000:03:00.0"; off the PCI bus, the system's name for it
  unsigned vendor_id = 0;        // PCI's number, or 0
  unsigned model_id = 0;         // likewise
  std::string kernel_driver;     // empty if none holds it
  std::string render_node = {};  // as the kernel names it, whether or not that file is here; or empty
};

struct GpuList {
  bool is_complete = false;  // false where the system does not say, so that an empty list proves nothing
  std::vector<Gpu> gpus;     // by address
};

GpuList list_gpus();

// Whether /dev has the render node of a GPU with that PCI vendor.
bool has_render_node_of(unsigned vendor_id);

// GPU device files that exist and that this user cannot open.
std::vector<std::string> forbidden_gpu_nodes();

// ---- Threads ----

// Runs `work` on a thread that nobody joins. False if none can be made. Unlike std::thread, it sets the stack's size.
bool start_thread(std::function<void()> work);

// What the application's thread must get back as it was.

// Held while drivers start. It puts off cancellation and floating-point traps, and afterwards restores the
// floating-point environment and the locale of this thread. The process's locale is left alone, since another thread
// may be setting it.
class HostState {
 public:
  HostState() noexcept;
  ~HostState();
  HostState(const HostState&) = delete;
  HostState& operator=(const HostState&) = delete;

 private:
  Uncancellable uncancellable_;
  std::fenv_t floating_point_{};
#ifndef _WIN32
  void* thread_locale_ = nullptr;
#endif
};

// ---- Waiting ----

// Lets any thread end the waits of all work that has begun by then.
class CallOff {
 public:
  static constexpr std::chrono::milliseconds kLatency{20};

  static void call() { ++calls; }
  static CallOff from_now() { return CallOff(calls); }
  static constexpr CallOff never() { return CallOff(~0U); }

  bool has_come() const { return calls > calls_before_; }

 private:
  explicit constexpr CallOff(unsigned calls_before) : calls_before_(calls_before) {}

  static inline std::atomic<unsigned> calls{0};
  unsigned calls_before_;
};

// A lock between processes, held while this object exists. It also ends if the process dies.
// Where the file cannot be made, or another holds it for longer than `patience`, the object does nothing.
class LockedFile {
 public:
  LockedFile(const std::string& path, std::chrono::milliseconds patience, CallOff call_off);
  ~LockedFile();
  LockedFile(const LockedFile&) = delete;
  LockedFile& operator=(const LockedFile&) = delete;

 private:
  struct Held;
  std::unique_ptr<Held> held_;
};

// ---- Signals ----

// Puts back the signal handlers that are replaced while it exists, and on Windows the filter of unhandled exceptions.
// Several threads may each hold one.
class KeptSignals {
 public:
  explicit KeptSignals(bool is_wanted) noexcept;
  ~KeptSignals();
  KeptSignals(const KeptSignals&) = delete;
  KeptSignals& operator=(const KeptSignals&) = delete;

 private:
  bool is_wanted_;
};

// Sees a crash of this thread for as long as it exists. It then writes `text`, the name of the signal or exception and
// a line feed to the file `path`, and passes the crash on to the host's own handler. Should the thread live on after
// all, the destructor removes that file.
class CrashWitness {
 public:
  CrashWitness(const std::string& path, const std::string& text);
  ~CrashWitness();
  CrashWitness(const CrashWitness&) = delete;
  CrashWitness& operator=(const CrashWitness&) = delete;

  struct Watch;

 private:
  std::unique_ptr<Watch> watch_;
};

}  // namespace clshim_impl::os
