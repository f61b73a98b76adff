// The table of clshim_get_symbols. Usually the slots themselves are that table.
#include "core/dispatch.hpp"
#include "core/loading.hpp"

namespace clshim_impl::core {
namespace {

// Callers may keep a copy of a member, which must go on working after the library has shut down. Where that can
// happen they get these, which each jump through a slot.
template <Fn F, class FunctionPointer>
struct Forwarder;
template <Fn F, class Result, class... Args>
struct Forwarder<F, Result(CL_API_CALL*)(Args...)> {
  static Result CL_API_CALL call(Args... args) { return target_of_slot<F>()(args...); }
};

const clshim_symbols* forwarders() {
  static os::Lock lock;
  static clshim_symbols table;
  const os::Locked locked(lock);
  for (const Function& function : kFunctions) update(table, function.id, address_of<Forwarder>(function.id));
  return &table;
}

}  // namespace
}  // namespace clshim_impl::core

const clshim_symbols* clshim_get_symbols() {
  using namespace clshim_impl::core;
  static std::atomic<const clshim_symbols*> chosen{nullptr};
  if (chosen == nullptr && load()) chosen = loaded().may_outlive_library ? forwarders() : &symbols();
  return chosen != nullptr ? chosen.load() : &symbols();
}
