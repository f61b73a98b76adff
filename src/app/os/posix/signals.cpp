// The only code that touches the host's signal handlers.
#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <mutex>
#include <utility>
#include <vector>

#include "app/os/posix/processes.hpp"
#include "app/os/system.hpp"
#include "kit/os/posix.hpp"

namespace clshim_impl::os {

// ---- Catching a crash ----

struct CrashWitness::Watch {
  std::string path;
  std::string text;
  bool may_write;  // otherwise the file stays empty
  sigset_t blocked_before = {};
  std::vector<char> signal_stack = {};  // so that a stack overflow is seen too; empty if the thread has one already
  std::atomic<bool> has_written{false};
};

namespace {

// A handler must not use thread-local storage, whose first use may allocate.
struct WatchedThread {
  std::atomic<pthread_t> thread{};
  std::atomic<CrashWitness::Watch*> watch{nullptr};
};
WatchedThread watched_threads[64];

// A driver may put its own handler over ours, and pass signals on to ours from then on. That handler of ours can never
// be removed or reused, so there are several, each with its own record of the handler that it replaced.
constexpr std::size_t kHandlers = 3;
struct sigaction replaced[kHandlers][NSIG];
std::size_t next_handler[NSIG];
bool is_installed[NSIG];

Lock witnesses_lock;
int witness_count = 0;

// Not if someone sent the signal, nor if the host's own handler of Ctrl-C or of a timer was running.
bool is_fault_of_this_thread(const siginfo_t& info, const ucontext_t& context, const CrashWitness::Watch& watch) {
  for (const int number : {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGALRM}) {
    if (sigismember(&context.uc_sigmask, number) != sigismember(&watch.blocked_before, number)) return false;
  }
#ifdef __linux__
  return info.si_code > 0 || (info.si_code == SI_TKILL && info.si_pid == getpid());
#else
  return info.si_pid == 0 || info.si_pid == getpid();
#endif
}

void write_record(int number, const siginfo_t& info, const ucontext_t& context) {
  for (const WatchedThread& watched : watched_threads) {
    CrashWitness::Watch* const watch =
        pthread_equal(watched.thread, pthread_self()) != 0 ? watched.watch.load() : nullptr;
    if (watch == nullptr || !is_fault_of_this_thread(info, context, *watch) || watch->has_written.exchange(true))
      continue;
    const Descriptor file(open(watch->path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600));
    if (!watch->may_write) continue;
    for (const char* part : {watch->text.c_str(), fatal_signal_name(number), "\n"}) write_all(file.get(), part);
  }
}

template <std::size_t Handler>
void on_fatal_signal(int number, siginfo_t* info, void* context) {
  const int earlier_error = errno;
  write_record(number, *info, *static_cast<const ucontext_t*>(context));
  errno = earlier_error;
  const struct sigaction& next = replaced[Handler][number];
  if (next.sa_handler == SIG_DFL) {
    sigaction(number, &next, nullptr);
    raise(number);
  } else if ((next.sa_flags & SA_SIGINFO) != 0) {
    next.sa_sigaction(number, info, context);
  } else {
    next.sa_handler(number);
  }
}

constexpr void (*kSignalHandlers[kHandlers])(int, siginfo_t*, void*) = {on_fatal_signal<0>, on_fatal_signal<1>,
                                                                        on_fatal_signal<2>};

void install_handler(int number) {
  const std::size_t handler = next_handler[number];
  if (handler == kHandlers) return;
  sigaction(number, nullptr, &replaced[handler][number]);
  struct sigaction ours = replaced[handler][number];
  if (ours.sa_handler == SIG_IGN) return;
  ours.sa_sigaction = kSignalHandlers[handler];
  ours.sa_flags |= SA_SIGINFO | SA_ONSTACK;
  is_installed[number] = sigaction(number, &ours, nullptr) == 0;
}

void remove_handler(int number) {
  if (!std::exchange(is_installed[number], false)) return;
  struct sigaction current {};
  sigaction(number, nullptr, &current);
  if (current.sa_sigaction == kSignalHandlers[next_handler[number]]) {
    sigaction(number, &replaced[next_handler[number]][number], nullptr);
  } else {
    ++next_handler[number];
  }
}

void give_thread_a_signal_stack(CrashWitness::Watch& watch) {
  constexpr std::size_t kBytes = std::size_t{256} << 10;  // the host's own handler runs on it too
  stack_t stack{};
  if (sigaltstack(nullptr, &stack) != 0 || (stack.ss_flags & SS_DISABLE) == 0) return;
  watch.signal_stack.resize(kBytes);
  stack.ss_sp = watch.signal_stack.data();
  stack.ss_size = kBytes;
  stack.ss_flags = 0;
  sigaltstack(&stack, nullptr);
}

void take_signal_stack_back(const CrashWitness::Watch& watch) {
  stack_t stack{};
  if (watch.signal_stack.empty() || sigaltstack(nullptr, &stack) != 0 || stack.ss_sp != watch.signal_stack.data())
    return;
  stack.ss_flags = SS_DISABLE;
  sigaltstack(&stack, nullptr);
}

}  // namespace

CrashWitness::CrashWitness(const std::string& path, const std::string& text)
    : watch_(new Watch{path, text, is_within_size_limit(text.size() + sizeof "SIGSEGV")}) {
  pthread_sigmask(SIG_SETMASK, nullptr, &watch_->blocked_before);
  give_thread_a_signal_stack(*watch_);
  const std::lock_guard lock(witnesses_lock);
  for (WatchedThread& watched : watched_threads) {
    if (watched.watch != nullptr) continue;
    watched.thread = pthread_self();
    watched.watch = watch_.get();
    break;
  }
  if (witness_count++ > 0) return;
  for (const FatalSignal& fatal : kFatalSignals) install_handler(fatal.number);
}

CrashWitness::~CrashWitness() {
  take_signal_stack_back(*watch_);
  if (watch_->has_written) remove_file(watch_->path);
  const std::lock_guard lock(witnesses_lock);
  for (WatchedThread& watched : watched_threads) {
    if (watched.watch == watch_.get()) watched.watch = nullptr;
  }
  if (--witness_count > 0) return;
  for (const FatalSignal& fatal : kFatalSignals) remove_handler(fatal.number);
}

namespace {

// ---- Keeping the host's handlers ----

constexpr int kStandardSignals = 32;  // a driver that takes a real-time signal, above these, needs it to work

// Only the first thread in saves the handlers: a later one might see a driver's.
Lock kept_lock;
int keeper_count = 0;
struct sigaction kept_handlers[kStandardSignals];

// A handler that lies in the same file as clshim is the host's, which another thread has set meanwhile.
bool is_beside_us(void (*handler)(int)) {
  Dl_info theirs;
  Dl_info ours;
  return dladdr(reinterpret_cast<void*>(handler), &theirs) != 0 && dladdr(&keeper_count, &ours) != 0 &&
         theirs.dli_fbase == ours.dli_fbase;
}

}  // namespace

KeptSignals::KeptSignals(bool is_wanted) noexcept : is_wanted_(is_wanted) {
  if (!is_wanted_) return;
  const std::lock_guard lock(kept_lock);
  if (keeper_count++ > 0) return;
  for (int number = 1; number < kStandardSignals; ++number) sigaction(number, nullptr, &kept_handlers[number]);
}

// It restores without the lock, because dladdr takes the dynamic linker's.
KeptSignals::~KeptSignals() {
  if (!is_wanted_) return;
  for (int number = 1; number < kStandardSignals; ++number) {
    struct sigaction current {};
    sigaction(number, nullptr, &current);
    if (current.sa_handler != kept_handlers[number].sa_handler && !is_beside_us(current.sa_handler)) {
      sigaction(number, &kept_handlers[number], nullptr);
    }
  }
  const std::lock_guard lock(kept_lock);
  --keeper_count;
}

}  // namespace clshim_impl::os
