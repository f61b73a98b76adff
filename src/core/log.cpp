
#include "core/os.hpp"

namespace clshim_impl {
namespace {

// The callback runs on one thread at a time, and it may be waiting for the thread that loads. So a line about loading
// waits only this long. It is then queued, and the thread that is in the callback delivers it afterwards.
constexpr std::chrono::milliseconds kWaitForCallback{100};

struct Line {
  core::Text text;
  clshim_log_level level = CLSHIM_LOG_OFF;
  Line* next = nullptr;
};

struct Sink {
  std::atomic<int> setting_level{CLSHIM_LOG_OFF};
  std::atomic<int> callback_level{CLSHIM_LOG_OFF};
  std::atomic<Line*> waiting{nullptr};  // the newest first
  os::Lock lock;                        // protects the callback and its data
  clshim_log_callback callback = nullptr;
  void* user_data = nullptr;
} sink;

thread_local bool is_in_callback = false;

// Frees the lines, and delivers the oldest first.
void deliver(Line* newest) {
  Line* oldest = nullptr;
  while (newest != nullptr) newest = std::exchange(newest->next, std::exchange(oldest, newest));
  while (oldest != nullptr) {
    const core::Owned<Line> line(std::exchange(oldest, oldest->next));
    if (sink.callback != nullptr) {
      sink.callback(line->level, line->text.c_str(), sink.user_data);
    } else {
      const bool is_warning = line->level == CLSHIM_LOG_WARN;
      os::print_line(is_warning, core::Text({is_warning ? "clshim: warning: " : "clshim: ", line->text, "\n"}).c_str());
    }
  }
}

void deliver_and_unlock() {
  const os::Uncancellable while_locked;
  do {
    is_in_callback = true;
    deliver(sink.waiting.exchange(nullptr));
    is_in_callback = false;
    sink.lock.unlock();
  } while (sink.waiting != nullptr && sink.lock.try_lock_for({}));
}

void emit(clshim_log_level level, TextParts message) {
  if (is_in_callback) return;  // a callback that calls OpenCL would log without end
  core::Text text = core::escaped(core::Text(message));
  Line* const line = text.is_empty() ? nullptr : core::make<Line>(std::move(text)).release();
  if (line == nullptr) return;
  line->level = level;
  const bool is_locked =
      sink.lock.try_lock_for(level == CLSHIM_LOG_CALLS ? std::chrono::milliseconds::max() : kWaitForCallback);
  while (!sink.waiting.compare_exchange_weak(line->next, line)) {
  }
  if (is_locked || sink.lock.try_lock_for({})) deliver_and_unlock();
}

}  // namespace

void set_log_level(clshim_log_level level) { sink.setting_level = level; }

void set_log_callback(clshim_log_level level, clshim_log_callback callback, void* user_data) {
  if (!is_in_callback) sink.lock.lock();
  sink.callback = callback;
  sink.user_data = user_data;
  sink.callback_level = callback != nullptr ? level : CLSHIM_LOG_OFF;
  if (!is_in_callback) deliver_and_unlock();
}

bool is_logged(clshim_log_level level) { return level <= sink.setting_level || level <= sink.callback_level; }

void log(clshim_log_level level, TextParts message) {
  if (is_logged(level)) emit(level, message);
}

void tell_user(TextParts message) { emit(CLSHIM_LOG_WARN, message); }

}  // namespace clshim_impl
