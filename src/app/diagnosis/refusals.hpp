// The calls that the system refused a driver, without those that every sound program makes in vain.
#pragma once

#include <vector>

#include "app/os/file_calls.hpp"

namespace clshim_impl::diagnosis {

using Refusal = os::FileCall;

bool is_node(const Refusal& refusal);
bool is_missing(const Refusal& refusal);

// Whether it is about a node such as /dev/mem, which no user should be given.
bool opens_whole_machine(const Refusal& refusal);

// Whether it may well be why a driver failed. A missing file is not, since most of those are optional.
bool is_telling(const Refusal& refusal);

class RefusalLog {
 public:
  void add(const os::FileCall& call);

  // At most 20: the most telling first, and among equals the latest first.
  std::vector<Refusal> refusals() const;

 private:
  bool was_found(const std::string& path) const;
  bool is_harmless(const Refusal& refusal) const;

  std::vector<Refusal> failed_;
  std::vector<std::string> found_names_;
};

}  // namespace clshim_impl::diagnosis
