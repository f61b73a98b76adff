#include "app/os/kept_signals.hpp"

#include <csignal>
#include <iterator>
#include <mutex>

#include "core/base/lock.hpp"
#include "kit/os/windows/win32.hpp"

namespace clshim_impl::os {
namespace {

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
