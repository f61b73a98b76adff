// Helpers, which are the processes that try drivers: starting them, and being one.
#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "app/os/system.hpp"

namespace clshim_impl::os {

// A helper gets its job in this variable, which needs neither quoting nor access to main's arguments.
inline constexpr char kJobVariable[] = "CLSHIM_HELPER_JOB";

// It is set in a helper, and in whatever a driver starts from there. None of those starts helpers in turn.
inline constexpr char kInHelperVariable[] = "CLSHIM_IN_HELPER";

inline constexpr std::size_t kMaxChannelBytes = std::size_t{16} << 20;
inline constexpr std::size_t kOutputTailBytes = 2000;

struct Child {
  // `lost`: its report never came, because its supervisor was killed or the host closed our end of the channel.
  enum class End { not_started, exited, crashed, timed_out, called_off, lost };
  End end = End::not_started;
  bool was_kept_waiting = false;  // it timed out, but was short of processor time or had been stopped
  bool is_excused = false;        // it failed through no fault of its own: it was killed, or lacked processes or memory
  std::string cause;              // such as "status 0", "SIGSEGV", or why it did not start
  std::string channel;            // what it passed to send_to_parent
  std::string output;             // the end of what it printed

  void add_channel(std::string_view bytes) {
    if (channel.size() < kMaxChannelBytes) channel += bytes;
  }
  void add_output(std::string_view bytes) {
    output += bytes;
    if (output.size() > kOutputTailBytes) output.erase(0, output.size() - kOutputTailBytes);
  }
};

struct Task {
  std::vector<std::string> environment;  // all of it, as NAME=value
  std::chrono::milliseconds deadline;    // it stretches on a busy machine
};

// Runs `program` once for each task, side by side. No process that it started outlives the call or the caller.
// `once_started` runs before it begins to wait for them.
std::vector<Child> run_helpers(const std::string& program, const std::vector<Task>& tasks, CallOff call_off,
                               Work once_started);

// Empty unless this process was started as a helper.
std::string helper_job();

// In a helper: returns in the process that is to do the work, with the channel to the parent set up.
void become_worker(std::chrono::milliseconds deadline);
void send_to_parent(std::string_view bytes);

// Gives threads that a driver has started some time to run. It returns early once they have all ended.
void wait_for_driver_threads(std::chrono::milliseconds time);

struct SignalHandler {
  const char* signal;
  std::uintptr_t address;
};

// Always in the same order, and none on Windows.
std::vector<SignalHandler> signal_handlers();

// Ends the process without running destructors, in which some drivers crash.
[[noreturn]] void finish_worker();

}  // namespace clshim_impl::os
