// Markers, barriers and waits.
#include "core/fallback/commands.hpp"
#include "core/fallback/fallbacks.hpp"

namespace clshim_impl::core {
namespace {

// The old call insists on returning an event.
cl_int enqueue_old_marker(const Driver& cl, cl_command_queue queue, cl_event* event) {
  Commands commands(cl, queue, 0, nullptr);
  commands.add([&](cl_command_queue to, cl_uint /*count*/, const cl_event* /*list*/, cl_event* made) {
    return cl.native.clEnqueueMarker(to, made);
  });
  return commands.finish(event);
}

cl_int wait_by_other_means(const Driver& cl, cl_command_queue queue, cl_uint count, const cl_event* list) {
  if (cl.version >= 120 && cl.uncapped_barrier != nullptr) return cl.uncapped_barrier(queue, count, list, nullptr);
  if (is_in_order(cl, queue)) return enqueue_nothing(cl, queue, count, list, nullptr);
  // Out of order, no other old call waits for just these events: a full barrier could deadlock a sound program.
  // So on a driver whose own wait is broken, this one call goes past CLSHIM_MAX_VERSION.
  if (cl.uncapped_barrier == nullptr) return CL_INVALID_OPERATION;
  Commands commands(cl, queue, count, list);
  commands.add(cl.uncapped_barrier);
  return commands.finish(nullptr);
}

cl_int hold_queue_for(const Driver& cl, cl_command_queue queue, cl_uint count, const cl_event* list) {
  const cl_int status = cl.call<Fn::clEnqueueWaitForEvents>(queue, count, list);
  return status == CL_INVALID_EVENT ? CL_INVALID_EVENT_WAIT_LIST : status;
}

}  // namespace

cl_int enqueue_marker(const Driver& cl, cl_command_queue queue, cl_event* event) {
  return event == nullptr ? CL_INVALID_VALUE : cl.native.clEnqueueMarkerWithWaitList(queue, 0, nullptr, event);
}

cl_int enqueue_barrier(const Driver& cl, cl_command_queue queue) {
  return cl.native.clEnqueueBarrierWithWaitList(queue, 0, nullptr, nullptr);
}

cl_int enqueue_wait_for_events(const Driver& cl, cl_command_queue queue, cl_uint count, const cl_event* list) {
  if (count == 0 || list == nullptr) return CL_INVALID_VALUE;
  cl_int status = check_wait_list(count, list);
  if (status == CL_SUCCESS) status = wait_by_other_means(cl, queue, count, list);
  return status == CL_INVALID_EVENT_WAIT_LIST ? CL_INVALID_EVENT : status;
}

cl_int enqueue_marker_with_wait_list(const Driver& cl, cl_command_queue queue, cl_uint count, const cl_event* list,
                                     cl_event* event) {
  if (const cl_int error = check_wait_list(count, list)) return error;
  // The old marker takes no list, so its event would not fail with one that is in it.
  return count > 0 ? enqueue_nothing(cl, queue, count, list, event) : enqueue_old_marker(cl, queue, event);
}

cl_int enqueue_barrier_with_wait_list(const Driver& cl, cl_command_queue queue, cl_uint count, const cl_event* list,
                                      cl_event* event) {
  if (const cl_int error = check_wait_list(count, list)) return error;
  if (event == nullptr) return count == 0 ? cl.native.clEnqueueBarrier(queue) : hold_queue_for(cl, queue, count, list);

  cl_event marker = nullptr;
  if (const cl_int error = enqueue_marker_with_wait_list(cl, queue, count, list, &marker)) return error;
  // In order, the marker already holds back what follows.
  cl_int status = CL_SUCCESS;
  if (!is_in_order(cl, queue)) {
    status = count == 0 ? cl.native.clEnqueueBarrier(queue) : hold_queue_for(cl, queue, 1, &marker);
  }
  if (status == CL_SUCCESS) {
    *event = marker;
  } else {
    cl.native.clReleaseEvent(marker);
  }
  return status;
}

cl_int enqueue_migrate(const Driver& cl, cl_command_queue queue, cl_uint object_count, const cl_mem* objects,
                       cl_mem_migration_flags flags, cl_uint count, const cl_event* list, cl_event* event) {
  constexpr cl_mem_migration_flags kKnown = CL_MIGRATE_MEM_OBJECT_HOST | CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED;
  if (object_count == 0 || objects == nullptr || (flags & ~kKnown) != 0) return CL_INVALID_VALUE;
  for (cl_uint i = 0; i < object_count; ++i) {
    if (const cl_int error = check_memory(cl, queue, objects[i])) return error;
  }
  // Not a marker: out of order, one without a list would wait for every earlier command.
  return enqueue_nothing(cl, queue, count, list, event);
}

}  // namespace clshim_impl::core
