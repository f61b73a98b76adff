#include "fallback/commands.hpp"

#include <algorithm>
#include <utility>

namespace clshim_core::fallback {

cl_int check_wait_list(cl_uint count, const cl_event* list) {
  if (list == nullptr) return count == 0 ? CL_SUCCESS : CL_INVALID_EVENT_WAIT_LIST;
  return count == 0 || std::find(list, list + count, nullptr) != list + count ? CL_INVALID_EVENT_WAIT_LIST : CL_SUCCESS;
}

cl_int check_memory(const Driver& cl, cl_command_queue queue, cl_mem object) {
  cl_context of_queue = nullptr;
  cl_context of_object = nullptr;
  if (const cl_int error = query_into(of_queue, cl.native.clGetCommandQueueInfo, queue, CL_QUEUE_CONTEXT)) return error;
  if (object == nullptr) return CL_INVALID_MEM_OBJECT;
  if (const cl_int error = query_into(of_object, cl.native.clGetMemObjectInfo, object, CL_MEM_CONTEXT)) return error;
  return of_queue == of_object ? CL_SUCCESS : CL_INVALID_CONTEXT;
}

cl_int check_buffer(const Driver& cl, cl_command_queue queue, cl_mem buffer, std::size_t& size) {
  if (const cl_int error = check_memory(cl, queue, buffer)) return error;
  if (query_value<cl_mem_object_type>(cl.native.clGetMemObjectInfo, buffer, CL_MEM_TYPE) != CL_MEM_OBJECT_BUFFER) {
    return CL_INVALID_MEM_OBJECT;
  }
  return query_into(size, cl.native.clGetMemObjectInfo, buffer, CL_MEM_SIZE);
}

Staging::Staging(const Driver& cl, cl_command_queue queue, void* data, std::size_t size) : cl_(cl) {
  cl_context context = nullptr;
  status = query_into(context, cl.native.clGetCommandQueueInfo, queue, CL_QUEUE_CONTEXT);
  if (status != CL_SUCCESS) return;
  buffer = cl.native.clCreateBuffer(context, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR, size, data, &status);
}

Staging::~Staging() {
  if (buffer != nullptr) cl_.native.clReleaseMemObject(buffer);
}

cl_int enqueue_nothing(const Driver& cl, cl_command_queue queue, cl_uint count, const cl_event* list, cl_event* event) {
  if (const cl_int error = check_wait_list(count, list)) return error;
  char bytes[2] = {};
  const Staging staging(cl, queue, bytes, sizeof bytes);
  if (staging.status != CL_SUCCESS) return staging.status;
  return cl.native.clEnqueueCopyBuffer(queue, staging.buffer, staging.buffer, 0, 1, 1, count, list, event);
}

Chain::~Chain() { advance(nullptr); }

void Chain::advance(cl_event next) {
  if (last_ != nullptr) cl_.native.clReleaseEvent(last_);
  last_ = next;
  count_ = 1;
  list_ = &last_;
}

cl_int Chain::finish(cl_event* event, cl_bool blocking) {
  // Also after a failure: the caller of a blocking call may free its memory as soon as we return.
  if (blocking != CL_FALSE && last_ != nullptr) {
    const cl_int waited = cl_.native.clWaitForEvents(1, &last_);
    if (status_ == CL_SUCCESS) status_ = waited;
  }
  if (status_ == CL_SUCCESS && event != nullptr) *event = std::exchange(last_, nullptr);
  return status_;
}

}  // namespace clshim_core::fallback
