// Why a program is not in the cache after it was built.
#pragma once

#include <string>

namespace clshim_impl::cache {

struct Uncached {
  enum class Cause {
    construct,
    option,
    unresolved,
    unreadable,
    changed,
    bypassed,
    not_built,
    no_binary,
    loses_argument_info,
    no_folder,
    not_a_folder,
    too_large,
    unwritable
  };
  Cause cause;
  std::string subject = {};
};

std::string sentence_of(const Uncached& why);

}  // namespace clshim_impl::cache
