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
    read_only,
    behind_layer,
    not_built,
    no_binary,
    binary_holds_source,
    loses_argument_info,
    no_folder,
    not_a_folder,
    too_large,
    store_failed,
    unwritable
  };
  bool is_asked_for() const { return cause == Cause::bypassed || cause == Cause::read_only; }

  Cause cause;
  std::string subject = {};
};

std::string sentence_of(const Uncached& why);

}  // namespace clshim_impl::cache
