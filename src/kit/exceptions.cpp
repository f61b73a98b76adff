// A C++ runtime counts an exception from its throw to its catch. Where clshim has its own copy of libstdc++, a driver's
// exception is thrown by the process's copy and caught by ours, so one count stays too high and the other too low.
#include "kit/exceptions.hpp"

#include <exception>

#include "core/os/os.hpp"

#if defined(__GLIBCXX__) && defined(__ELF__)
#include <cxxabi.h>
#endif

namespace clshim_impl {

void note_caught_exception() {
#if defined(__GLIBCXX__) && defined(__ELF__)
  struct Counts {  // __cxa_eh_globals of the Itanium C++ ABI
    void* caught;
    unsigned uncaught;
  };
  if (std::uncaught_exceptions() >= 0) return;  // one runtime has done both
  ++reinterpret_cast<Counts*>(abi::__cxa_get_globals())->uncaught;
  const auto of_process = reinterpret_cast<Counts* (*)()>(os::global_symbol("__cxa_get_globals"));
  if (of_process != nullptr && of_process()->uncaught > 0) --of_process()->uncaught;
#endif
}

}  // namespace clshim_impl
