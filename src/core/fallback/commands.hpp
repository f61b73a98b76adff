// Building blocks for fallbacks that enqueue commands of their own.
#pragma once

#include "core/base/query.hpp"
#include "core/fallback/leftovers.hpp"

namespace clshim_impl::core {

cl_int check_wait_list(cl_uint count, const cl_event* list);

// That `object` is a memory object in the context of `queue`.
cl_int check_memory(const Driver& cl, cl_command_queue queue, cl_mem object);

// The same for a buffer, whose size it gives.
cl_int check_buffer(const Driver& cl, cl_command_queue queue, cl_mem buffer, std::size_t& size);

bool is_in_order(const Driver& cl, cl_command_queue queue);

// The commands that together emulate one call. Each waits for the caller's wait list, directly or through an earlier
// command, so that a failed event in that list makes the last command fail too.
class Commands {
 public:
  enum class Order { in_turn, any };

  Commands(const Driver& cl, cl_command_queue queue, cl_uint count, const cl_event* list, Order order = Order::in_turn);
  ~Commands();
  Commands(const Commands&) = delete;
  Commands& operator=(const Commands&) = delete;

  // A buffer with a copy of `data`, for these commands to use. Null data fails the call for lack of memory.
  cl_mem stage(void* data, std::size_t size);

  // Calls enqueue(queue, arguments..., count, list, event). After a failure nothing more is enqueued.
  template <class Enqueue, class... Arguments>
  bool add(Enqueue enqueue, Arguments... arguments) {
    if (!prepare()) return false;
    cl_event event = nullptr;
    status_ = links_.count > 0 ? enqueue(queue_, arguments..., links_.count, links_.events, &event)
                               : enqueue(queue_, arguments..., caller_count_, caller_list_, &event);
    links_.count = 0;
    return status_ == CL_SUCCESS && made_->events.add(event);
  }

  // A one-byte copy in a private buffer: the cheapest OpenCL 1.0 command that takes a wait list and, out of order,
  // holds back nothing else.
  void add_nothing();

  // For commands that use the caller's memory, which it may free as soon as the call has failed. Commands cannot be
  // taken back, so a call that fails partway then waits for those that it has enqueued.
  void wait_on_failure() { waits_at_end_ = true; }

  // Gives the caller, if it wants one, an event that ends after all the commands.
  cl_int finish(cl_event* event, cl_bool blocking = CL_FALSE);

 private:
  // One for each bit of a command's number is the most that is needed.
  struct FewEvents {
    void add(cl_event event) { events[count++] = event; }
    cl_event events[64];
    cl_uint count = 0;
  };

  bool prepare();
  FewEvents last_events() const;

  const Driver& cl_;
  cl_command_queue queue_;
  cl_uint caller_count_;
  const cl_event* caller_list_;
  FewEvents links_{};  // the earlier commands that the next waits for
  bool is_in_order_;
  Order order_;
  Owned<Leftovers> made_;
  cl_int status_;
  bool waits_at_end_ = false;
};

cl_int enqueue_nothing(const Driver& cl, cl_command_queue queue, cl_uint count, const cl_event* list, cl_event* event);

}  // namespace clshim_impl::core
