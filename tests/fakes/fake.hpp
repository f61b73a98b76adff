// A fake OpenCL implementation. Each copy of a library made from it reads key=value lines from <its path>.conf:
//
//   name, version, driver_version, extensions, type (gpu or cpu)
//   device_name, build_log, binary, vendor, board_name, device_version_text
//   memory    in MiB; unified, claims_images: "1" for shared memory and for images
//   uuids     a text of up to 16 letters for each device, separated by commas; buses: the same, with PCI bus numbers
//   devices   the versions of its devices, separated by commas; empty for none
//   table     the version whose table it has, if not the one that it reports
//   version_text   all that its platform and devices say for their version
//   last_extensions  those of its last device alone
//   info      "table" to offer clGetPlatformInfo only there; "unlisted" to leave cl_khr_icd out of its extensions
//   fragile   "1" to keep commands pending until they are waited for, and to mind a release of what they use
//   strict    "1" to refuse newer functions for a device of version 1.1
//   shows_export "1" for a table that holds the driver's export of clEnqueueMigrateMemObjects
//   backend_at the function in which it opens libbackend.so by that name
//   null      functions whose slots are null
//   handles   "opaque" for small numbers instead of ICD objects
//   icd2      "1" for a table that holds nothing but the tags; "half" for a single tag
//   twin      the version of a second platform, "<name> twin", which has the last device and shares the table
//   platforms "0" for none; icd: "0" to lack clIcdGetPlatformIDsKHR
//   fault     crash, abort, exit, hang, spawn, error, chatter, reenter, race, teardown, slow, meddle, call_back,
//             call_back_from_thread, kill, take_signal, hang_at_exit, abort_at_exit, crash_later, overflow,
//             throw, throw_number, hang_until_killed, where the application is killed at once, or wait, which lasts
//             until the file `while` is gone
//   only      "application" or "trial", to have the fault there alone; while: a file without which there is no fault
//   unless_opens, unless_creates, unless_loads, unless_set: a file, library or variable that averts the fault
//   while_set variables without which there is no fault
//   from_call the number of the first call that has the fault
//   reached   a folder that is made just before the fault
//   delay     the milliseconds of "slow", "race" and "crash_later"; says: the last words of "abort" and "throw"
//   says_if_set a variable without which "error" says nothing
//   daemon    "1" for a child that leaves the process group
//   at        the function in which the fault occurs, or "load"
//   clash     a word; loading aborts if another fake with the same word is in the process
//   suffix    its CL_PLATFORM_ICD_SUFFIX_KHR
//   claims_icd "1" to list cl_khr_icd although its handles are opaque
//   minds_fork "1" to make no context in the child of a process that has listed its devices
//   busy      "1" for devices that are not available
//   wrong     "1" for a wrong result in the guard's trial
//   notes     a file for the process numbers and descriptors that it sees at its fault
//   marker    a file that gains a line at every load
#pragma once

// MSVC wants a function's first declaration to say that it is exported, so this comes before the Khronos headers.
#if defined(_WIN32) && !defined(CL_API_ENTRY)
#define CL_API_ENTRY __declspec(dllexport)
#endif

#include <clshim/clshim.h>

#include <cstdint>
#include <type_traits>

#include "core/functions.hpp"

#ifdef _WIN32
#define FAKE_EXPORT extern "C" __declspec(dllexport)
#else
#define FAKE_EXPORT extern "C" __attribute__((visibility("default")))
#endif

namespace fake {

extern const clshim_symbols functions;

void* look_up(const char* name);

// An argument as it is recorded.
template <class Value>
std::uint64_t bits(Value value) {
  if constexpr (std::is_pointer_v<Value>) {
    return reinterpret_cast<std::uintptr_t>(value);
  } else {
    return static_cast<std::uint64_t>(value);
  }
}

// What every function returns in echo mode, in which it only records its arguments.
inline constexpr int kEcho = -4242;

}  // namespace fake
