#pragma once

#include <memory>
#include <string>

namespace clshim_impl::os {

// Sees a crash of this thread for as long as it exists. It then writes `text`, the name of the signal or exception and
// a line feed to the file `path`, and passes the crash on to the host's own handler. Should the thread live on after
// all, the destructor removes that file.
class CrashWitness {
 public:
  CrashWitness(const std::string& path, const std::string& text);
  ~CrashWitness();
  CrashWitness(const CrashWitness&) = delete;
  CrashWitness& operator=(const CrashWitness&) = delete;

  struct Watch;

 private:
  std::unique_ptr<Watch> watch_;
};

}  // namespace clshim_impl::os
