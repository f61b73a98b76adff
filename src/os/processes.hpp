// Helper processes: starting them, and being one.
#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "os/call_off.hpp"

namespace clshim_core::os {

// A helper gets its job in this variable, which needs neither quoting nor access to main's arguments.
inline constexpr char kJobVariable[] = "CLSHIM_HELPER_JOB";

inline constexpr std::size_t kMaxChannelBytes = std::size_t{16} << 20;
inline constexpr std::size_t kOutputTailBytes = 400;

struct Child {
  enum class End { not_started, exited, crashed, timed_out, called_off };
  End end = End::not_started;
  bool was_disturbed = false;  // something other than its own work ended it: a signal from outside, or a busy machine
  std::string cause;           // such as "status 0", "SIGSEGV", or why it did not start
  std::string channel;         // what it passed to send_to_parent
  std::string output;          // the end of what it printed

  void add_channel(std::string_view bytes) {
    if (channel.size() < kMaxChannelBytes) channel += bytes;
  }
  void add_output(std::string_view bytes) {
    output += bytes;
    if (output.size() > kOutputTailBytes) output.erase(0, output.size() - kOutputTailBytes);
  }
};

// Runs `program` once for each job, side by side, with `variables` (NAME=value) set as well. No process that it started
// outlives the call or the caller. The deadline stretches on a busy machine.
std::vector<Child> run_helpers(const std::string& program, const std::vector<std::string>& jobs,
                               const std::vector<std::string>& variables, std::chrono::milliseconds deadline,
                               CallOff call_off);

// Empty unless this process was started as a helper.
std::string helper_job();

// In a helper: returns in the process that is to do the work, with the channel to the parent set up.
void become_worker(std::chrono::milliseconds deadline);
void send_to_parent(std::string_view bytes);

struct SignalHandler {
  const char* signal;
  std::uintptr_t address;
};

// Always in the same order, and none on Windows.
std::vector<SignalHandler> signal_handlers();

// Ends the process without running destructors, in which some drivers crash.
[[noreturn]] void finish_worker();

}  // namespace clshim_core::os
