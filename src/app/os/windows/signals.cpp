// The only code that touches the host's handlers.
#include <csignal>
#include <cstdio>
#include <iterator>
#include <mutex>
#include <utility>

#include "app/os/system.hpp"
#include "kit/os/windows.hpp"

namespace clshim_impl::os {

// ---- Catching a crash ----
// Only exceptions that nobody handles reach the filter, and none does under a debugger.

struct CrashWitness::Watch {
  std::wstring path;
  std::string text;
  Watch* outer;  // of a step that this one is part of
  bool has_written = false;
};

namespace {

using AbortHandler = void (*)(int number);

thread_local CrashWitness::Watch* current_watch = nullptr;

Lock witnesses_lock;
int witness_count = 0;

// A driver may put its own handler over ours, and pass crashes on to ours. Ours then stays installed for good.
bool has_filter = false;
bool has_abort_handler = false;
LPTOP_LEVEL_EXCEPTION_FILTER replaced_filter = nullptr;
AbortHandler replaced_abort_handler = SIG_DFL;

void write_record(const char* ending) {
  if (current_watch == nullptr || std::exchange(current_watch->has_written, true)) return;
  HANDLE file = CreateFileW(current_watch->path.c_str(), GENERIC_WRITE, 0, nullptr, CREATE_ALWAYS, 0, nullptr);
  for (const std::string_view part : {current_watch->text.c_str(), ending, "\n"}) {
    DWORD written = 0;
    WriteFile(file, part.data(), static_cast<DWORD>(part.size()), &written, nullptr);
  }
  CloseHandle(file);
}

LONG WINAPI on_unhandled_exception(EXCEPTION_POINTERS* exception) {
  char ending[32];
  std::snprintf(ending, sizeof ending, "exception 0x%08lX", exception->ExceptionRecord->ExceptionCode);
  write_record(ending);
  return replaced_filter != nullptr ? replaced_filter(exception) : EXCEPTION_CONTINUE_SEARCH;
}

void on_abort(int number) {
  write_record("abort");
  if (replaced_abort_handler != SIG_DFL && replaced_abort_handler != SIG_IGN) replaced_abort_handler(number);
}

void install_handlers() {
  if (!std::exchange(has_filter, true)) replaced_filter = SetUnhandledExceptionFilter(&on_unhandled_exception);
  if (!std::exchange(has_abort_handler, true)) replaced_abort_handler = std::signal(SIGABRT, &on_abort);
}

void remove_handlers() {
  const LPTOP_LEVEL_EXCEPTION_FILTER filter = SetUnhandledExceptionFilter(replaced_filter);
  has_filter = filter != &on_unhandled_exception;
  if (has_filter) SetUnhandledExceptionFilter(filter);
  const AbortHandler handler = std::signal(SIGABRT, replaced_abort_handler);
  has_abort_handler = handler != &on_abort;
  if (has_abort_handler) std::signal(SIGABRT, handler);
}

}  // namespace

CrashWitness::CrashWitness(const std::string& path, const std::string& text)
    : watch_(new Watch{widen(path), text, current_watch}) {
  current_watch = watch_.get();
  const std::lock_guard lock(witnesses_lock);
  if (witness_count++ == 0) install_handlers();
}

CrashWitness::~CrashWitness() {
  current_watch = watch_->outer;
  if (watch_->has_written) DeleteFileW(watch_->path.c_str());
  const std::lock_guard lock(witnesses_lock);
  if (--witness_count == 0) remove_handlers();
}

namespace {

// ---- Keeping the host's handlers ----

// The handlers of the other signals belong to a thread.
constexpr int kSignalsOfProcess[] = {SIGINT, SIGBREAK, SIGTERM, SIGABRT};

// Only the first thread in saves the handlers: a later one might see a driver's.
Lock kept_lock;
int keeper_count = 0;
LPTOP_LEVEL_EXCEPTION_FILTER kept_filter = nullptr;
decltype(std::signal(0, SIG_DFL)) kept_handlers[std::size(kSignalsOfProcess)];

void restore_kept_handlers() {
  SetUnhandledExceptionFilter(kept_filter);
  for (std::size_t i = 0; i < std::size(kSignalsOfProcess); ++i) std::signal(kSignalsOfProcess[i], kept_handlers[i]);
}

}  // namespace

KeptSignals::KeptSignals(bool is_wanted) noexcept : is_wanted_(is_wanted) {
  if (!is_wanted_) return;
  const std::lock_guard lock(kept_lock);
  if (keeper_count++ > 0) return;
  // Windows shows a handler only to whoever replaces it.
  kept_filter = SetUnhandledExceptionFilter(nullptr);
  for (std::size_t i = 0; i < std::size(kSignalsOfProcess); ++i)
    kept_handlers[i] = std::signal(kSignalsOfProcess[i], SIG_DFL);
  restore_kept_handlers();
}

KeptSignals::~KeptSignals() {
  if (!is_wanted_) return;
  const std::lock_guard lock(kept_lock);
  restore_kept_handlers();
  --keeper_count;
}

}  // namespace clshim_impl::os
