#include "base/log.hpp"

#include <atomic>
#include <cstdio>
#include <mutex>
#include <string>

#include "base/text.hpp"

namespace clshim_core {
namespace {

std::atomic<clshim_log_level> setting_level{CLSHIM_LOG_OFF};
std::atomic<clshim_log_level> callback_level{CLSHIM_LOG_OFF};

struct Sink {
  std::recursive_mutex mutex;
  clshim_log_callback callback = nullptr;
  void* user_data = nullptr;
  bool busy = false;
};

// Never destroyed, so that static destructors can log.
Sink& sink() {
  static auto* const instance = new Sink;
  return *instance;
}

void emit(clshim_log_level level, std::string_view message) {
  const std::string line = printable(message);
  Sink& to = sink();
  const std::lock_guard lock(to.mutex);
  if (to.callback == nullptr) {
    std::fputs(concat({"clshim: ", level == CLSHIM_LOG_WARN ? "warning: " : "", line, "\n"}).c_str(), stderr);
    return;
  }
  if (to.busy) return;  // a callback that calls OpenCL would log without end
  to.busy = true;
  try {
    to.callback(level, line.c_str(), to.user_data);
  } catch (...) {  // a failing logger must not fail the call that it describes
  }
  to.busy = false;
}

}  // namespace

void set_log_level(clshim_log_level level) { setting_level = level; }

void set_log_callback(clshim_log_level level, clshim_log_callback callback, void* user_data) {
  Sink& to = sink();
  const std::lock_guard lock(to.mutex);
  to.callback = callback;
  to.user_data = user_data;
  callback_level = callback != nullptr ? level : CLSHIM_LOG_OFF;
}

bool is_logged(clshim_log_level level) { return level <= setting_level || level <= callback_level; }

void log(clshim_log_level level, std::string_view message) {
  if (is_logged(level)) emit(level, message);
}

void complain(std::string_view message) { emit(CLSHIM_LOG_WARN, message); }

}  // namespace clshim_core
