#pragma once

namespace clshim_core::os {

// Runs `work` on a thread that nobody joins. False if none can be made. With std::thread, every program would carry
// that part of the C++ runtime.
struct Work {
  void (*run)(Work* self);
};
bool start_thread(Work* work);

}  // namespace clshim_core::os
