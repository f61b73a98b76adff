// Markers, barriers and waits.
#include "fallback/commands.hpp"
#include "fallback/fallbacks.hpp"

namespace clshim_core::fallback {
namespace {

bool is_in_order(const Driver& cl, cl_command_queue queue) {
  const auto properties =
      query_value<cl_command_queue_properties>(cl.native.clGetCommandQueueInfo, queue, CL_QUEUE_PROPERTIES);
  return (properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) == 0;
}

// The old call insists on returning an event.
cl_int enqueue_old_marker(const Driver& cl, cl_command_queue queue, cl_event* event) {
  cl_event unwanted = nullptr;
  const cl_int status = cl.native.clEnqueueMarker(queue, event != nullptr ? event : &unwanted);
  if (unwanted != nullptr) cl.native.clReleaseEvent(unwanted);
  return status;
}

cl_int hold_queue_for(const Driver& cl, cl_command_queue queue, cl_uint count, const cl_event* list) {
  const cl_int status = cl.portable->clEnqueueWaitForEvents(queue, count, list);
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
  if (status == CL_SUCCESS) {
    if ((cl.version < 120 || cl.uncapped_barrier == nullptr) && is_in_order(cl, queue)) {
      status = enqueue_nothing(cl, queue, count, list, nullptr);
    } else {
      // Out of order, no other old call waits for just these events: a full barrier could deadlock a sound program.
      // So on a driver whose own wait is broken, this one call goes past CLSHIM_MAX_VERSION.
      status = cl.uncapped_barrier != nullptr ? cl.uncapped_barrier(queue, count, list, nullptr) : CL_INVALID_OPERATION;
    }
  }
  return status == CL_INVALID_EVENT_WAIT_LIST ? CL_INVALID_EVENT : status;
}

cl_int enqueue_marker_with_wait_list(const Driver& cl, cl_command_queue queue, cl_uint count, const cl_event* list,
                                     cl_event* event) {
  if (const cl_int error = check_wait_list(count, list)) return error;
  if (count > 0) {
    if (!is_in_order(cl, queue)) return enqueue_nothing(cl, queue, count, list, event);
    if (const cl_int error = hold_queue_for(cl, queue, count, list)) return error;
  }
  return enqueue_old_marker(cl, queue, event);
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

}  // namespace clshim_core::fallback
