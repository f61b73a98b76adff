// Building blocks for fallbacks that enqueue commands of their own.
#pragma once

#include "base/query.hpp"
#include "fallback/driver.hpp"

namespace clshim_core::fallback {

cl_int check_wait_list(cl_uint count, const cl_event* list);

// That `object` is a memory object in the context of `queue`.
cl_int check_memory(const Driver& cl, cl_command_queue queue, cl_mem object);

// The same for a buffer, whose size it gives.
cl_int check_buffer(const Driver& cl, cl_command_queue queue, cl_mem buffer, std::size_t& size);

// A copy of host data that the driver keeps for as long as an enqueued command needs it.
class Staging {
 public:
  Staging(const Driver& cl, cl_command_queue queue, void* data, std::size_t size);
  ~Staging();
  Staging(const Staging&) = delete;
  Staging& operator=(const Staging&) = delete;

  cl_mem buffer = nullptr;
  cl_int status = CL_SUCCESS;

 private:
  const Driver& cl_;
};

// A one-byte copy in a private buffer: the cheapest OpenCL 1.0 command that takes a wait list and, out of order,
// holds back nothing else.
cl_int enqueue_nothing(const Driver& cl, cl_command_queue queue, cl_uint count, const cl_event* list, cl_event* event);

// Commands that stand for one. Each waits for the one before, so the last event covers all in any kind of queue.
class Chain {
 public:
  Chain(const Driver& cl, cl_uint count, const cl_event* list) : cl_(cl), count_(count), list_(list) {}
  ~Chain();
  Chain(const Chain&) = delete;
  Chain& operator=(const Chain&) = delete;

  // Calls enqueue(arguments..., count, list, event). After a failure nothing more is enqueued.
  template <class Enqueue, class... Arguments>
  bool add(Enqueue enqueue, Arguments... arguments) {
    if (status_ != CL_SUCCESS) return false;
    cl_event next = nullptr;
    status_ = enqueue(arguments..., count_, list_, &next);
    if (status_ == CL_SUCCESS) advance(next);
    return status_ == CL_SUCCESS;
  }

  // Gives the caller the last event if it wants one.
  cl_int finish(cl_event* event, cl_bool blocking = CL_FALSE);

 private:
  void advance(cl_event next);

  const Driver& cl_;
  cl_uint count_;
  const cl_event* list_;
  cl_event last_ = nullptr;
  cl_int status_ = CL_SUCCESS;
};

}  // namespace clshim_core::fallback
