// Prints each call of calls.cpp and its result, as "line#turn name = status".
#pragma once

#include <CL/cl.h>
#include <sys/time.h>

#include <cstdio>
#include <cstring>
#include <map>
#include <string>
#include <type_traits>

#include "core/functions.hpp"

namespace parity {

inline cl_int last_status = CL_SUCCESS;

// Through ocl-icd, some of Oclgrind's functions call the loader in a circle. None of its sound ones takes long.
inline bool may_spin = false;

// Before the call, since some end the process.
inline void announce(int line, const char* name) {
  static std::map<int, int> turns;
  const itimerval limit = {{}, {std::strstr(name, "Program") != nullptr ? 3 : 0, 500'000}};
  if (may_spin) setitimer(ITIMER_VIRTUAL, &limit, nullptr);
  std::printf("\n%d#%d %s", line, ++turns[line], name);
  std::fflush(stdout);
}

inline void conclude(cl_int status) {
  std::printf(" = %d", last_status = status);
  std::fflush(stdout);
}

// It adds errcode_ret by itself.
template <class R, class... Parameters, class... Args>
R call(int line, const char* name, R (*function)(Parameters...), Args... args) {
  announce(line, name);
  if constexpr (std::is_void_v<R>) {
    function(args...);
    conclude(CL_SUCCESS);
  } else if constexpr (clshim_impl::takes_errcode<R, Parameters...>()) {
    cl_int status = CL_SUCCESS;
    const R made = function(args..., &status);
    conclude(status);
    return made;
  } else if constexpr (std::is_pointer_v<R>) {
    const R found = function(args...);
    conclude(found != nullptr ? CL_SUCCESS : CL_INVALID_VALUE);
    return found;
  } else {
    conclude(function(args...));
    return last_status;
  }
}

// Adds data to the line of the last call.
inline void see(const void* data, size_t size) {
  std::printf(" seen %zu bytes, %zx", size, std::hash<std::string_view>()({static_cast<const char*>(data), size}));
  std::fflush(stdout);
}

template <class Function, class... Args>
void ask(int line, const char* name, Function function, Args... args) {
  std::string answer(1 << 16, '\0');
  size_t size = 0;
  if (call(line, name, function, args..., answer.size(), answer.data(), &size) == CL_SUCCESS) see(answer.data(), size);
}

}  // namespace parity

#define CALL(function, ...) parity::call(__LINE__, #function, function, __VA_ARGS__)
#define ASK(function, ...) parity::ask(__LINE__, #function, function, __VA_ARGS__)
