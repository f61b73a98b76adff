#include "app/os/processes.hpp"

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <memory>

#include "kit/os/windows.hpp"

namespace clshim_impl::os {
namespace {

// The number of the helper's end of the channel follows. Unlike the environment, an elevated helper can trust this.
constexpr std::wstring_view kChannelArgument = L" --clshim-channel=";
constexpr DWORD kFirstExceptionCode = 0x80000000;

// Fewer than elsewhere, because on a busy machine a helper that sleeps for ever uses them all.
constexpr int kMostDeadlinesHere = 4;

struct Closer {
  void operator()(HANDLE handle) const { CloseHandle(handle); }
};
using Handle = std::unique_ptr<void, Closer>;

struct Running {
  Handle job;  // closing it, also by dying, ends the helper and all that it started
  Handle process;
  Handle channel;
  Handle output;
};

bool connect(Handle& reader, Handle& writer) {
  HANDLE ends[2] = {};
  if (CreatePipe(&ends[0], &ends[1], nullptr, 1 << 16) == 0) return false;
  reader.reset(ends[0]);
  writer.reset(ends[1]);
  return SetHandleInformation(ends[1], HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT) != 0;
}

// Returns a Windows error code.
DWORD start(const std::string& program, const Task& task, Running& helper) {
  Handle far_channel;
  Handle far_output;
  if (!connect(helper.channel, far_channel) || !connect(helper.output, far_output)) return GetLastError();

  helper.job.reset(CreateJobObjectW(nullptr, nullptr));
  JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits{};
  limits.BasicLimitInformation.LimitFlags = JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE;
  SetInformationJobObject(helper.job.get(), JobObjectExtendedLimitInformation, &limits, sizeof limits);

  SIZE_T size = 0;
  InitializeProcThreadAttributeList(nullptr, 1, 0, &size);
  std::vector<char> storage(size);
  STARTUPINFOEXW startup{};
  startup.StartupInfo.cb = sizeof startup;
  startup.StartupInfo.dwFlags = STARTF_USESTDHANDLES;
  startup.StartupInfo.hStdOutput = startup.StartupInfo.hStdError = far_output.get();
  startup.lpAttributeList = reinterpret_cast<LPPROC_THREAD_ATTRIBUTE_LIST>(storage.data());
  HANDLE inherited[] = {far_channel.get(), far_output.get()};
  InitializeProcThreadAttributeList(startup.lpAttributeList, 1, 0, &size);
  UpdateProcThreadAttribute(startup.lpAttributeList, 0, PROC_THREAD_ATTRIBUTE_HANDLE_LIST, inherited, sizeof inherited,
                            nullptr, nullptr);

  std::wstring variables;
  for (const std::string& entry : task.environment) variables += widen(entry) + L'\0';
  const std::wstring path = widen(program);
  std::wstring command = (L'"' + path + L'"').append(kChannelArgument) +
                         std::to_wstring(reinterpret_cast<std::uintptr_t>(far_channel.get()));

  constexpr DWORD kFlags =
      EXTENDED_STARTUPINFO_PRESENT | CREATE_UNICODE_ENVIRONMENT | CREATE_SUSPENDED | DETACHED_PROCESS;
  PROCESS_INFORMATION started{};
  const BOOL ok = CreateProcessW(path.c_str(), command.data(), nullptr, nullptr, TRUE, kFlags, variables.data(),
                                 nullptr, &startup.StartupInfo, &started);
  const DWORD error = ok != 0 ? ERROR_SUCCESS : GetLastError();
  DeleteProcThreadAttributeList(startup.lpAttributeList);
  if (ok == 0) return error;
  helper.process.reset(started.hProcess);
  AssignProcessToJobObject(helper.job.get(), started.hProcess);
  ResumeThread(started.hThread);
  CloseHandle(started.hThread);
  return ERROR_SUCCESS;
}

// What is waiting, without blocking.
std::string receive(const Handle& from) {
  DWORD count = 0;
  if (PeekNamedPipe(from.get(), nullptr, 0, nullptr, &count, nullptr) == 0 || count == 0) return {};
  std::string bytes(count, '\0');
  bytes.resize(ReadFile(from.get(), bytes.data(), count, &count, nullptr) != 0 ? count : 0);
  return bytes;
}

// False once the helper has ended.
bool attend(Running& helper, Child& child, bool is_late) {
  const bool has_ended = WaitForSingleObject(helper.process.get(), 0) == WAIT_OBJECT_0;
  child.add_channel(receive(helper.channel));
  child.add_output(receive(helper.output));
  if (has_ended) {
    DWORD code = 0;
    GetExitCodeProcess(helper.process.get(), &code);
    char text[32];
    std::snprintf(text, sizeof text, code >= kFirstExceptionCode ? "exception 0x%08lX" : "status %lu", code);
    child.end = code >= kFirstExceptionCode ? Child::End::crashed : Child::End::exited;
    child.cause = text;
  } else if (is_late) {
    child.end = Child::End::timed_out;
    TerminateProcess(helper.process.get(), 1);
  }
  return !has_ended && !is_late;
}

using Ticks = std::chrono::duration<std::int64_t, std::ratio<1, 10'000'000>>;

Ticks idle_time() {
  FILETIME idle{};
  GetSystemTimes(&idle, nullptr, nullptr);
  return Ticks(std::int64_t{idle.dwHighDateTime} << 32 | idle.dwLowDateTime);
}

Ticks processor_time(const Running& helper) {
  JOBOBJECT_BASIC_ACCOUNTING_INFORMATION used{};
  QueryInformationJobObject(helper.job.get(), JobObjectBasicAccountingInformation, &used, sizeof used, nullptr);
  return Ticks(used.TotalUserTime.QuadPart + used.TotalKernelTime.QuadPart);
}

HANDLE channel() {
  const std::wstring_view command = GetCommandLineW();
  const std::size_t at = command.rfind(kChannelArgument);
  if (at == std::wstring_view::npos) return nullptr;
  return reinterpret_cast<HANDLE>(
      static_cast<std::uintptr_t>(std::wcstoull(&command[at + kChannelArgument.size()], nullptr, 10)));
}

LONG WINAPI end_without_dialog(EXCEPTION_POINTERS* exception) {
  TerminateProcess(GetCurrentProcess(), exception->ExceptionRecord->ExceptionCode);
  return EXCEPTION_EXECUTE_HANDLER;
}

}  // namespace

std::vector<Child> run_helpers(const std::string& program, const std::vector<Task>& tasks, CallOff call_off,
                               Work once_started) {
  std::vector<Running> helpers(tasks.size());
  std::vector<Child> children(tasks.size());
  for (std::size_t i = 0; i < tasks.size(); ++i) {
    if (const DWORD error = start(program, tasks[i], helpers[i])) children[i].cause = error_message(error);
  }
  once_started();
  const auto start_time = std::chrono::steady_clock::now();
  const Ticks idle_before = idle_time();
  while (std::any_of(helpers.begin(), helpers.end(), [](const Running& helper) { return helper.process != nullptr; })) {
    Sleep(2);  // anonymous pipes cannot be waited on
    const auto spent = std::chrono::steady_clock::now() - start_time;
    for (std::size_t i = 0; i < tasks.size(); ++i) {
      if (helpers[i].process == nullptr) continue;
      const std::chrono::milliseconds deadline = tasks[i].deadline;
      // Windows does not say how long a process was kept waiting, so we add up what it had or could have had.
      const bool had_its_time = spent >= deadline && processor_time(helpers[i]) + idle_time() - idle_before >= deadline;
      children[i].was_kept_waiting = !had_its_time && spent >= deadline * kMostDeadlinesHere;
      const bool is_called_off = call_off.has_come();
      if (!attend(helpers[i], children[i], had_its_time || children[i].was_kept_waiting || is_called_off))
        helpers[i] = {};
      if (is_called_off && children[i].end == Child::End::timed_out) children[i].end = Child::End::called_off;
    }
  }
  return children;
}

void wait_for_driver_threads(std::chrono::milliseconds time) { Sleep(static_cast<DWORD>(time.count())); }

std::string helper_job() { return channel() != nullptr ? variable(kJobVariable) : ""; }

void become_worker(std::chrono::milliseconds /*deadline*/) {
  SetHandleInformation(channel(), HANDLE_FLAG_INHERIT, 0);
  SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX | SEM_NOOPENFILEERRORBOX);
  SetUnhandledExceptionFilter(&end_without_dialog);
  _set_error_mode(_OUT_TO_STDERR);
  std::signal(SIGABRT,
              [](int /*number*/) { TerminateProcess(GetCurrentProcess(), 0xC0000409); });  // as fail-fast reports it
}

std::vector<SignalHandler> signal_handlers() { return {}; }

void send_to_parent(std::string_view bytes) {
  DWORD written = 0;
  WriteFile(channel(), bytes.data(), static_cast<DWORD>(bytes.size()), &written, nullptr);
}

void finish_worker() {
  TerminateProcess(GetCurrentProcess(), 0);  // ExitProcess would run the drivers' DllMain
  std::_Exit(0);
}

}  // namespace clshim_impl::os
