#include "core/base/memory.hpp"

namespace clshim_impl::core {
namespace {

thread_local unsigned failed_allocations = 0;

}  // namespace

void* allocate(std::size_t bytes) {
  void* const room = std::malloc(bytes);
  if (room == nullptr) ++failed_allocations;
  return room;
}

MemoryWatch::MemoryWatch() : earlier_failures_(failed_allocations) {}

bool MemoryWatch::has_run_out() const { return failed_allocations != earlier_failures_; }

}  // namespace clshim_impl::core
