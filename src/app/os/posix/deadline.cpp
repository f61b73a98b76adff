#include "app/os/posix/deadline.hpp"

#include <algorithm>
#include <cstdlib>

#include "kit/os/files.hpp"

namespace clshim_impl::os {

Scheduling scheduling_of(pid_t process) {
  const std::string folder = "/proc/" + std::to_string(process);
  Scheduling most;
  for (const std::string& thread : list_folder(folder + "/task")) {
    const std::string counts = read_file(thread + "/schedstat", 128).value_or("");
    char* second = nullptr;
    most.ran = std::max(most.ran, std::chrono::nanoseconds(std::strtoll(counts.c_str(), &second, 10)));
    most.waited = std::max(most.waited, std::chrono::nanoseconds(std::strtoll(second, nullptr, 10)));
  }
  const std::string status = read_file(folder + "/status", 1024).value_or("");
  most.is_stopped = status.find("\nState:\tT") != std::string::npos || status.find("\nState:\tt") != std::string::npos;
  return most;
}

Lateness lateness(std::chrono::nanoseconds spent, std::chrono::nanoseconds deadline, const Scheduling& scheduling) {
  if (spent > deadline * kMostDeadlines) return Lateness::late_through_no_fault_of_its_own;
  if (spent - scheduling.waited < deadline) return Lateness::in_time;
  // Programs that the driver waits for are kept waiting too, and we cannot see by how much.
  const bool was_starved = scheduling.waited > deadline / 2 && scheduling.ran < deadline / 2;
  return was_starved || scheduling.is_stopped ? Lateness::late_through_no_fault_of_its_own : Lateness::late;
}

}  // namespace clshim_impl::os
