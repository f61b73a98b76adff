// The objects of a fake. Each has a type and a reference count, and every use of a handle is checked against them.
#pragma once

#include <CL/cl.h>

#include <deque>
#include <functional>
#include <mutex>
#include <set>
#include <string>
#include <vector>

namespace fake {

// A handle's type, as the error that a wrong handle gives in its place; 0 for anything that is no handle.
template <class>
inline constexpr cl_int kType = 0;
template <>
inline constexpr cl_int kType<cl_platform_id> = CL_INVALID_PLATFORM;
template <>
inline constexpr cl_int kType<cl_device_id> = CL_INVALID_DEVICE;
template <>
inline constexpr cl_int kType<cl_context> = CL_INVALID_CONTEXT;
template <>
inline constexpr cl_int kType<cl_command_queue> = CL_INVALID_COMMAND_QUEUE;
template <>
inline constexpr cl_int kType<cl_mem> = CL_INVALID_MEM_OBJECT;
template <>
inline constexpr cl_int kType<cl_sampler> = CL_INVALID_SAMPLER;
template <>
inline constexpr cl_int kType<cl_program> = CL_INVALID_PROGRAM;
template <>
inline constexpr cl_int kType<cl_kernel> = CL_INVALID_KERNEL;
template <>
inline constexpr cl_int kType<cl_event> = CL_INVALID_EVENT;

struct Object {
  void** table = nullptr;
  void* dispatch_data = nullptr;  // of ICD 2; only the platform keeps it
  cl_int type = 0;
  int references = 1;
  std::vector<cl_device_id> devices = {};
  cl_context context = nullptr;
  cl_command_queue queue = nullptr;
  cl_ulong flags = 0;  // a queue's properties, or a memory object's type
  std::string version = {};
  bool is_in_use = false;  // by a pending command
  int depth = 0;           // of an event: the longest chain of events that ends in it
};

class World {
 public:
  World();

  void* add(Object object, cl_int type);
  Object& operator[](const void* handle);

  // CL_SUCCESS, or `type` for a handle that is foreign, of another type or released, which is also kept as a misuse.
  cl_int check(const char* function, const void* handle, cl_int type);

  void release(const char* function, const void* handle);
  void finish_commands();
  void call_at_end(cl_event event, const std::function<void()>& callback);

  int live_objects();
  std::string take_misuses();

  const bool is_opaque;
  const bool is_fragile;
  int longest_chain = 0;
  cl_platform_id platform = nullptr;
  cl_platform_id twin = nullptr;
  std::vector<cl_device_id> devices;
  std::recursive_mutex mutex;

 private:
  void** table_;
  std::deque<Object> objects_;
  std::set<const void*> handles_;
  std::string misuses_;
  std::vector<std::function<void()>> callbacks_;
};

World& world();

}  // namespace fake
