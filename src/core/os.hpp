// All that the core asks of the operating system. Text is UTF-8, and nothing here unloads a library.
#pragma once

#include <chrono>

#include "core/base.hpp"

namespace clshim_impl::os {

enum class Family { unix_like, apple, android, harmony, windows };

#if defined(_WIN32)
inline constexpr Family kFamily = Family::windows;
#elif defined(__ANDROID__)
inline constexpr Family kFamily = Family::android;
#elif defined(__OHOS__)
inline constexpr Family kFamily = Family::harmony;
#elif defined(__APPLE__)
inline constexpr Family kFamily = Family::apple;
#else
inline constexpr Family kFamily = Family::unix_like;
#endif

// ---- This process ----

// An unset variable is empty.
core::Text read_variable(const char* name);

// Whether the environment comes from someone with fewer rights: set-user-ID, capabilities, or elevated on Windows.
bool is_privileged();

// To standard error, and on Android also to logcat.
void print_line(bool is_warning, const char* line);

unsigned long process_id();
bool is_readable(const void* address);

// Has `handler` run, perhaps twice, when the process exits and before any library's destructor. False if that cannot
// be promised.
bool call_before_libraries_end(void (*handler)());

// On Windows, whether DLLs are being told that the process ends.
bool is_process_ending();

// ---- Threads ----

std::chrono::milliseconds steady_time();
void yield();
void sleep_briefly();

// Puts off the cancellation of this thread, and returns what resume_cancellation needs.
int put_off_cancellation();
void resume_cancellation(int earlier);

class Uncancellable {
 public:
  Uncancellable() = default;
  ~Uncancellable() { resume_cancellation(earlier_); }
  Uncancellable(const Uncancellable&) = delete;
  Uncancellable& operator=(const Uncancellable&) = delete;

 private:
  int earlier_ = put_off_cancellation();
};

// ---- Libraries ----

// Whether the program has no dynamic linker. Libraries crash in it, since they bring a second C library.
bool is_fully_static();

// Null on failure, with the system's message in `error`.
void* open_library(const char* name, core::Text& error);
void* library_symbol(void* library, const char* name);

// The path of Windows's own OpenCL.dll, which a bundled one hides. Empty if there is none.
core::Text systems_own_library();

// Null unless it is in the process already.
void* loaded_library(const char* name);

// Lets code that is bound from now on find the symbols of a library that is open, as if the program had linked it.
void make_global(const char* name);

// The definition of `name` that the dynamic linker finds first, in the program and its global libraries.
void* global_symbol(const char* name);

// The names of the libraries that the user has put ahead of all others.
core::List<core::Text> preloaded_libraries();

// The file of the library or program that holds `address`, or empty.
core::Text file_holding(const void* address);

// Whether clshim is part of a shared object, and not of the program itself.
bool is_in_shared_object();

// Whether other libraries see the symbols of that object, or of the program. Not so in a plugin that was opened
// privately.
bool is_own_code_global();

// Keeps the host from unloading that shared object.
void pin_own_shared_object();

// Whether the system registers a layer, in the registry or with a .lay file.
bool has_registered_layer();

// Where .lay files are, unless OPENCL_LAYER_PATH names another folder.
inline constexpr const char* kLayerFolder = kFamily == Family::windows   ? ""
                                            : kFamily == Family::android ? "/system/vendor/Khronos/OpenCL/layers"
                                                                         : "/etc/OpenCL/layers";

}  // namespace clshim_impl::os
