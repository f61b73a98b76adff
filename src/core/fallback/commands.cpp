// Enqueuing the commands of a fallback, and releasing them once they have ended.
#include <algorithm>
#include <utility>

#include "core/fallback/fallbacks.hpp"

namespace clshim_impl::core {
namespace {

// ---- Leftovers ----

// The oldest come first, since those usually end first.
struct Pending {
  os::Lock lock;
  Leftovers* first = nullptr;
  Leftovers* last = nullptr;
  std::atomic<std::size_t> count{0};
  std::atomic<std::size_t> count_after_sweep{0};
  std::atomic<std::size_t> staged_bytes{0};
  std::atomic<std::uintptr_t> latest_ticket{0};
} pending;

void put_back(Leftovers* leftovers) {
  const os::Locked locked(pending.lock);
  leftovers->next = nullptr;
  (pending.first != nullptr ? pending.last->next : pending.first) = leftovers;
  pending.last = leftovers;
}

// The first for which `fits` holds, or null.
Leftovers* take(FunctionRef<bool(const Leftovers& leftovers)> fits) {
  const os::Locked locked(pending.lock);
  Leftovers* before = nullptr;
  Leftovers* found = pending.first;
  while (found != nullptr && !fits(*found)) before = std::exchange(found, found->next);
  if (found == nullptr) return nullptr;
  (before != nullptr ? before->next : pending.first) = found->next;
  if (pending.last == found) pending.last = before;
  return found;
}

// If the driver does not answer, the commands count as ended: the specification allows an early release anyway.
bool have_ended(const Leftovers& leftovers) {
  const auto get_info = leftovers.routes->native.clGetEventInfo;
  for (std::size_t i = leftovers.events.size(); i-- > 0;) {
    if (query_value<cl_int>(get_info, leftovers.events[i], CL_EVENT_COMMAND_EXECUTION_STATUS) > CL_COMPLETE)
      return false;
  }
  return true;
}

void release(Owned<Leftovers> leftovers) {
  const clshim_symbols& cl = leftovers->routes->native;
  for (std::size_t i = leftovers->events.size(); i-- > 0;) cl.clReleaseEvent(leftovers->events[i]);
  for (cl_mem buffer : leftovers->buffers) cl.clReleaseMemObject(buffer);
  pending.staged_bytes -= leftovers->staged_bytes;
  --pending.count;
}

void CL_CALLBACK release_on_end(cl_event /*event*/, cl_int /*status*/, void* ticket) {
  const auto has_it = [&](const Leftovers& one) { return one.ticket == reinterpret_cast<std::uintptr_t>(ticket); };
  if (Leftovers* ended = take(has_it)) release(Owned<Leftovers>(ended));
}

// Asks which have ended, and releases those. A driver with callbacks may keep an event locked while they run, so its
// events are asked about only from a call that is not allowed in a callback.
void sweep(bool is_outside_callbacks) {
  const auto may_be_asked = [&](const Leftovers& one) {
    return is_outside_callbacks || !one.routes->has(Fn::clSetEventCallback);
  };
  for (std::size_t left = pending.count; left > 0; --left) {
    Leftovers* const one = take(may_be_asked);
    if (one == nullptr) break;
    have_ended(*one) ? release(Owned<Leftovers>(one)) : put_back(one);
  }
  pending.count_after_sweep = pending.count.load();
}

// `end` is the event that ends after all the others, or null. Without callbacks, this sweeps, though less often the
// more are pending.
void keep_leftovers(Owned<Leftovers> leftovers, cl_event end) {
  constexpr std::size_t kFew = 16;
  const clshim_symbols& cl = leftovers->routes->native;
  const bool has_callback = end != nullptr && cl.clSetEventCallback != nullptr;
  const std::uintptr_t ticket = leftovers->ticket = has_callback ? ++pending.latest_ticket : 0;
  pending.staged_bytes += leftovers->staged_bytes;
  const std::size_t count = ++pending.count;
  if (has_callback) cl.clRetainEvent(end);  // another thread may sweep meanwhile
  put_back(leftovers.release());
  if (has_callback) {
    cl.clSetEventCallback(end, CL_COMPLETE, &release_on_end, reinterpret_cast<void*>(ticket));
    cl.clReleaseEvent(end);
  } else if (count <= kFew || count >= 2 * pending.count_after_sweep) {
    sweep(false);
  }
}

}  // namespace

std::size_t bytes_in_leftovers() { return pending.staged_bytes; }

// A callback may come late, and PoCL 3.1 leaves out that of a command that has failed.
cl_int finish_and_sweep(const RouteTable& cl, cl_command_queue queue) {
  const cl_int status = cl.native.clFinish(queue);
  sweep(true);
  return status;
}

cl_int release_queue_and_sweep(const RouteTable& cl, cl_command_queue queue) {
  const cl_int status = cl.native.clReleaseCommandQueue(queue);
  sweep(false);
  return status;
}

// Our leftovers refer to the context, so they go first. The application's release can then be the last.
cl_int sweep_and_release_context(const RouteTable& cl, cl_context context) {
  sweep(false);
  return cl.native.clReleaseContext(context);
}

// ---- Commands ----

cl_int check_wait_list(cl_uint count, const cl_event* list) {
  if (list == nullptr) return count == 0 ? CL_SUCCESS : CL_INVALID_EVENT_WAIT_LIST;
  return count == 0 || std::find(list, list + count, nullptr) != list + count ? CL_INVALID_EVENT_WAIT_LIST : CL_SUCCESS;
}

cl_int check_memory(const RouteTable& cl, cl_command_queue queue, cl_mem object) {
  cl_context of_queue = nullptr;
  cl_context of_object = nullptr;
  if (const cl_int error = query_into(of_queue, cl.native.clGetCommandQueueInfo, queue, CL_QUEUE_CONTEXT)) return error;
  if (object == nullptr) return CL_INVALID_MEM_OBJECT;
  if (const cl_int error = query_into(of_object, cl.native.clGetMemObjectInfo, object, CL_MEM_CONTEXT)) return error;
  return of_queue == of_object ? CL_SUCCESS : CL_INVALID_CONTEXT;
}

cl_int check_buffer(const RouteTable& cl, cl_command_queue queue, cl_mem buffer, std::size_t& size) {
  if (const cl_int error = check_memory(cl, queue, buffer)) return error;
  if (query_value<cl_mem_object_type>(cl.native.clGetMemObjectInfo, buffer, CL_MEM_TYPE) != CL_MEM_OBJECT_BUFFER) {
    return CL_INVALID_MEM_OBJECT;
  }
  return query_into(size, cl.native.clGetMemObjectInfo, buffer, CL_MEM_SIZE);
}

bool is_in_order(const RouteTable& cl, cl_command_queue queue) {
  const auto properties =
      query_value<cl_command_queue_properties>(cl.native.clGetCommandQueueInfo, queue, CL_QUEUE_PROPERTIES);
  return (properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) == 0;
}

Commands::Commands(const RouteTable& cl, cl_command_queue queue, cl_uint count, const cl_event* list, Order order)
    : cl_(cl),
      queue_(queue),
      caller_count_(count),
      caller_list_(list),
      is_in_order_(is_in_order(cl, queue)),
      order_(order),
      made_(make<Leftovers>(&cl)),
      status_(made_ != nullptr ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY) {}

Commands::~Commands() {
  if (made_ == nullptr) return;
  if (waits_at_end_) {
    // One by one, because a wait for several may end with the first that fails.
    for (cl_event event : made_->events) cl_.native.clWaitForEvents(1, &event);
  }
  keep_leftovers(std::move(made_), end_);
}

cl_mem Commands::stage(void* data, std::size_t size) {
  cl_context context = nullptr;
  if (status_ == CL_SUCCESS) status_ = query_into(context, cl_.native.clGetCommandQueueInfo, queue_, CL_QUEUE_CONTEXT);
  if (status_ == CL_SUCCESS && (data == nullptr || !made_->buffers.make_room_for(1))) status_ = CL_OUT_OF_HOST_MEMORY;
  if (status_ != CL_SUCCESS) return nullptr;
  cl_mem buffer = cl_.native.clCreateBuffer(context, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR, size, data, &status_);
  if (buffer == nullptr) return nullptr;
  made_->buffers.add(buffer);
  made_->staged_bytes += size;
  return buffer;
}

const void* Commands::keep(List<unsigned char> block) {
  if (status_ == CL_SUCCESS && block.is_empty()) status_ = CL_OUT_OF_HOST_MEMORY;
  if (status_ != CL_SUCCESS) return nullptr;
  made_->staged_bytes += block.size();
  made_->block = std::move(block);
  return made_->block.begin();
}

// Chooses the earlier commands that the next one waits for. An in-order queue needs none. Elsewhere a long chain would
// overflow rusticl's stack, so commands that may run in any order form a tree: number n waits for n - 1, n - 2, n - 4
// and so on, for each power of two that is less than the lowest set bit of n.
bool Commands::prepare() {
  if (status_ == CL_SUCCESS && !made_->events.make_room_for(1)) status_ = CL_OUT_OF_HOST_MEMORY;
  if (status_ != CL_SUCCESS) return false;
  const List<cl_event>& events = made_->events;
  const std::size_t number = events.size() + 1;
  if (!is_in_order_ && order_ == Order::in_turn && number > 1) links_.add(events[number - 2]);
  for (std::size_t back = 1; !is_in_order_ && order_ == Order::any && (number & back) == 0; back *= 2) {
    links_.add(events[number - 1 - back]);
  }
  return true;
}

// Those that no other of the commands waits for, the latest first.
Commands::FewEvents Commands::last_events() const {
  const bool is_tree = !is_in_order_ && order_ == Order::any;
  FewEvents last{};
  for (std::size_t number = made_->events.size(); number > 0; number = is_tree ? number & (number - 1) : 0) {
    last.add(made_->events[number - 1]);
  }
  return last;
}

void Commands::add_nothing() {
  char bytes[2] = {};
  cl_mem buffer = stage(bytes, sizeof bytes);
  add(cl_.native.clEnqueueCopyBuffer, buffer, buffer, 0, 1, 1);
}

cl_int Commands::finish(cl_event* event, cl_bool blocking) {
  if (status_ != CL_SUCCESS) return status_;
  FewEvents last = last_events();
  if (last.count > 1) {
    // One more command joins them. Running it in turn adds the latest to its list.
    for (cl_uint i = 1; i < last.count; ++i) links_.add(last.events[i]);
    order_ = Order::in_turn;
    add_nothing();
    last = last_events();
  }
  if (blocking != CL_FALSE && status_ == CL_SUCCESS) status_ = cl_.native.clWaitForEvents(last.count, last.events);
  if (status_ == CL_SUCCESS && event != nullptr) status_ = cl_.native.clRetainEvent(last.events[0]);
  if (status_ != CL_SUCCESS) return status_;
  end_ = last.events[0];
  if (event != nullptr) *event = end_;
  waits_at_end_ = false;
  return CL_SUCCESS;
}

cl_int enqueue_nothing(const RouteTable& cl, cl_command_queue queue, cl_uint count, const cl_event* list,
                       cl_event* event) {
  if (const cl_int error = check_wait_list(count, list)) return error;
  Commands commands(cl, queue, count, list);
  commands.add_nothing();
  return commands.finish(event);
}

}  // namespace clshim_impl::core
