#include "core/fallback/leftovers.hpp"

#include "core/base/lock.hpp"
#include "core/base/query.hpp"
#include "core/fallback/fallbacks.hpp"

namespace clshim_impl::core {
namespace {

struct Pending {
  os::Lock lock;
  std::atomic<Leftovers*> first{nullptr};
  std::atomic<std::size_t> count{0};
  std::atomic<std::size_t> count_after_sweep{0};
  std::atomic<std::size_t> staged_bytes{0};
} pending;

void put_back(Leftovers* leftovers) {
  const os::Locked locked(pending.lock);
  leftovers->next = pending.first.exchange(leftovers);
}

Leftovers* take_all() {
  if (pending.first == nullptr) return nullptr;
  const os::Locked locked(pending.lock);
  return pending.first.exchange(nullptr);
}

// If the driver does not answer, the commands count as ended: the specification allows an early release anyway.
bool have_ended(const Leftovers& leftovers) {
  const auto get_info = leftovers.driver->native.clGetEventInfo;
  for (std::size_t i = leftovers.events.size(); i-- > 0;) {
    if (query_value<cl_int>(get_info, leftovers.events[i], CL_EVENT_COMMAND_EXECUTION_STATUS) > CL_COMPLETE)
      return false;
  }
  return true;
}

void release(Owned<Leftovers> leftovers) {
  const clshim_symbols& cl = leftovers->driver->native;
  for (std::size_t i = leftovers->events.size(); i-- > 0;) cl.clReleaseEvent(leftovers->events[i]);
  for (cl_mem buffer : leftovers->buffers) cl.clReleaseMemObject(buffer);
  pending.staged_bytes -= leftovers->staged_bytes;
  --pending.count;
}

// Releases all whose commands have ended. The driver is never called with the lock held.
void sweep() {
  for (Leftovers* unswept = take_all(); unswept != nullptr;) {
    Leftovers* const one = std::exchange(unswept, unswept->next);
    have_ended(*one) ? release(Owned<Leftovers>(one)) : put_back(one);
  }
  pending.count_after_sweep = pending.count.load();
}

cl_int then_sweep(cl_int status) {
  sweep();
  return status;
}

}  // namespace

void keep_leftovers(Owned<Leftovers> leftovers) {
  constexpr std::size_t kFew = 16;
  pending.staged_bytes += leftovers->staged_bytes;
  const std::size_t count = ++pending.count;
  put_back(leftovers.release());
  if (count <= kFew || count >= 2 * pending.count_after_sweep) sweep();
}

std::size_t bytes_in_leftovers() { return pending.staged_bytes; }

cl_int finish_and_sweep(const Driver& cl, cl_command_queue queue) { return then_sweep(cl.native.clFinish(queue)); }

cl_int release_queue_and_sweep(const Driver& cl, cl_command_queue queue) {
  return then_sweep(cl.native.clReleaseCommandQueue(queue));
}

// Our leftovers refer to the context, so they go first. The application's release can then be the last.
cl_int sweep_and_release_context(const Driver& cl, cl_context context) {
  sweep();
  return cl.native.clReleaseContext(context);
}

}  // namespace clshim_impl::core
