// OpenCL's functions as C++ sees them.
#pragma once

#include <CL/cl.h>
#include <clshim/core.h>

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <optional>
#include <string_view>
#include <type_traits>
#include <utility>

#include "core/base.hpp"

namespace clshim_impl {

// ---- The list ----
// The entry-point list as C++ types and tables.

// Names an entry point.
enum class Fn : unsigned char {
#define CLSHIM_ROW(name, slot, since, extension, result, arity, parameters) name,
  CLSHIM_ENTRY_POINTS(CLSHIM_ROW)
#undef CLSHIM_ROW
};

struct Function {
  Fn id;
  unsigned char slot;     // in a driver's dispatch table
  unsigned short since;   // the first OpenCL version that has it
  std::uint16_t name_at;  // in kFunctionTexts, with the extension after it

  constexpr const char* name() const;
  constexpr const char* extension() const;  // empty for core functions
  constexpr bool is_core() const { return *extension() == '\0'; }
};

// The table holds offsets because a pointer would cost 32 bytes with its relocation.
struct FunctionTexts {
#define CLSHIM_ROW(name, slot, since, extension, result, arity, parameters) char name[sizeof(#name "\0" extension)];
  CLSHIM_ENTRY_POINTS(CLSHIM_ROW)
#undef CLSHIM_ROW
};

inline constexpr char kFunctionTexts[] =
#define CLSHIM_ROW(name, slot, since, extension, result, arity, parameters) #name "\0" extension "\0"
    CLSHIM_ENTRY_POINTS(CLSHIM_ROW);
#undef CLSHIM_ROW

constexpr const char* Function::name() const { return kFunctionTexts + name_at; }
constexpr const char* Function::extension() const { return name() + std::string_view(name()).size() + 1; }

inline constexpr Function kFunctions[] = {
#define CLSHIM_ROW(name, slot, since, extension, result, arity, parameters) \
  {Fn::name, slot, since, offsetof(FunctionTexts, name)},
    CLSHIM_ENTRY_POINTS(CLSHIM_ROW)
#undef CLSHIM_ROW
};
inline constexpr std::size_t kFunctionCount = std::size(kFunctions);

// The length of a dispatch table that has every function.
inline constexpr std::size_t kSlotCount = [] {
  std::size_t count = 0;
  for (const Function& function : kFunctions) count = std::max<std::size_t>(count, function.slot + 1U);
  return count;
}();

constexpr std::size_t index_of(Fn id) { return static_cast<std::size_t>(id); }
constexpr const Function& function_of(Fn id) { return kFunctions[index_of(id)]; }

inline std::optional<Fn> find_function(std::string_view name) {
  for (const Function& function : kFunctions) {
    if (name == function.name()) return function.id;
  }
  return std::nullopt;
}

template <Fn F>
struct Entry;
#define CLSHIM_ROW(name, slot, since, extension, result, arity, parameters) \
  template <>                                                               \
  struct Entry<Fn::name> {                                                  \
    static constexpr auto kMember = &clshim_symbols::name;                  \
    using Pointer = decltype(clshim_symbols::name);                         \
  };
CLSHIM_ENTRY_POINTS(CLSHIM_ROW)
#undef CLSHIM_ROW

// The type of a pointer to the function F.
template <Fn F>
using Pointer = typename Entry<F>::Pointer;

// The address of Thunk<F>::call, for an F that is known only at run time.
template <template <Fn, class> class Thunk>
void* address_of(Fn id) {
  switch (id) {
#define CLSHIM_ROW(name, slot, since, extension, result, arity, parameters) \
  case Fn::name:                                                            \
    return reinterpret_cast<void*>(&Thunk<Fn::name, Pointer<Fn::name>>::call);
    CLSHIM_ENTRY_POINTS(CLSHIM_ROW)
#undef CLSHIM_ROW
  }
  return nullptr;
}

// These reach a table's members by number, for code that treats all functions alike. They are atomic, since a route may
// be replaced by a cheaper one while other threads make calls.
static_assert(sizeof(clshim_symbols) == kFunctionCount * sizeof(std::atomic<void*>));

inline void* get(const clshim_symbols& table, Fn id) {
  return reinterpret_cast<const std::atomic<void*>*>(&table)[index_of(id)].load(std::memory_order_acquire);
}

template <Fn F>
Pointer<F> get(const clshim_symbols& table) {
  return reinterpret_cast<Pointer<F>>(get(table, F));
}

inline void set(clshim_symbols& table, Fn id, void* address) {
  reinterpret_cast<std::atomic<void*>*>(&table)[index_of(id)].store(address, std::memory_order_release);
}

// Writes the member only if it changes, so that an application's plain read of it is no data race.
inline void update(clshim_symbols& table, Fn id, void* address) {
  if (get(table, id) != address) set(table, id, address);
}

inline void fill(clshim_symbols& table, void* (*address)(Fn id)) {
  for (const Function& function : kFunctions) set(table, function.id, address(function.id));
}

// cl_khr_icd: the first word of a handle points to its driver's table.
inline void* const* dispatch_table(const void* handle) { return *static_cast<void* const* const*>(handle); }

}  // namespace clshim_impl

namespace clshim_impl::core {

// ---- Parameters ----
// Spells out the parameters of a row of the entry-point list, to define a function from it.

template <std::size_t Index, class First, class... Rest>
struct Nth : Nth<Index - 1, Rest...> {};
template <class First, class... Rest>
struct Nth<0, First, Rest...> {
  using Type = First;
};

template <std::size_t Index, class R, class... A>
typename Nth<Index, A...>::Type parameter(R(CL_API_CALL*)(A...));

}  // namespace clshim_impl::core

// CLSHIM_EACH_n(M, f) is M(f, 0), ..., M(f, n - 1).
#define CLSHIM_EACH_0(M, f)
#define CLSHIM_EACH_1(M, f) M(f, 0)
#define CLSHIM_EACH_2(M, f) CLSHIM_EACH_1(M, f), M(f, 1)
#define CLSHIM_EACH_3(M, f) CLSHIM_EACH_2(M, f), M(f, 2)
#define CLSHIM_EACH_4(M, f) CLSHIM_EACH_3(M, f), M(f, 3)
#define CLSHIM_EACH_5(M, f) CLSHIM_EACH_4(M, f), M(f, 4)
#define CLSHIM_EACH_6(M, f) CLSHIM_EACH_5(M, f), M(f, 5)
#define CLSHIM_EACH_7(M, f) CLSHIM_EACH_6(M, f), M(f, 6)
#define CLSHIM_EACH_8(M, f) CLSHIM_EACH_7(M, f), M(f, 7)
#define CLSHIM_EACH_9(M, f) CLSHIM_EACH_8(M, f), M(f, 8)
#define CLSHIM_EACH_10(M, f) CLSHIM_EACH_9(M, f), M(f, 9)
#define CLSHIM_EACH_11(M, f) CLSHIM_EACH_10(M, f), M(f, 10)
#define CLSHIM_EACH_12(M, f) CLSHIM_EACH_11(M, f), M(f, 11)
#define CLSHIM_EACH_13(M, f) CLSHIM_EACH_12(M, f), M(f, 12)
#define CLSHIM_EACH_14(M, f) CLSHIM_EACH_13(M, f), M(f, 13)
#define CLSHIM_PARAMETER(f, index) decltype(clshim_impl::core::parameter<index>(clshim_symbols().f)) a##index
#define CLSHIM_ARGUMENT(f, index) a##index

namespace clshim_impl {

// ---- Errors ----
// How an OpenCL function reports an error, whatever its signature.

template <class First, class... Rest>
constexpr auto& last_of([[maybe_unused]] First& first, Rest&... rest) {
  if constexpr (sizeof...(Rest) == 0) {
    return first;
  } else {
    return last_of(rest...);
  }
}

// Functions that return an object or a pointer take errcode_ret last, if at all.
template <class Result, class... Args>
constexpr bool takes_errcode() {
  if constexpr (std::is_pointer_v<Result>) {
    return std::is_same_v<decltype(last_of(std::declval<Args&>()...)), cl_int*&>;
  } else {
    return false;
  }
}

template <class Result, class... Args>
Result fail([[maybe_unused]] cl_int code, [[maybe_unused]] Args... args) {
  if constexpr (takes_errcode<Result, Args...>()) {
    if (cl_int* errcode = last_of(args...)) *errcode = code;
  }
  if constexpr (std::is_same_v<Result, cl_int>) {
    return code;
  } else {
    return Result();
  }
}

}  // namespace clshim_impl

namespace clshim_impl::core {

// ---- Handles ----
// Which argument of a call decides the driver that it goes to.

enum class HandleType : unsigned char {
  none,
  platform,
  default_platform,  // a list of context properties that names no platform
  device,
  context,
  queue,
  memory,
  sampler,
  program,
  kernel,
  event
};

// Two words, so that it is passed in registers.
struct Handle {
  void* pointer;
  HandleType type;
  cl_int error;  // for a handle that is null or belongs to no platform

  bool is_null() const {
    return pointer == nullptr && type != HandleType::none && type != HandleType::default_platform;
  }
};

template <class Other>
inline constexpr HandleType kTypeOf = HandleType::none;
template <>
inline constexpr HandleType kTypeOf<cl_platform_id> = HandleType::platform;
template <>
inline constexpr HandleType kTypeOf<cl_device_id> = HandleType::device;
template <>
inline constexpr HandleType kTypeOf<cl_context> = HandleType::context;
template <>
inline constexpr HandleType kTypeOf<cl_command_queue> = HandleType::queue;
template <>
inline constexpr HandleType kTypeOf<cl_mem> = HandleType::memory;
template <>
inline constexpr HandleType kTypeOf<cl_sampler> = HandleType::sampler;
template <>
inline constexpr HandleType kTypeOf<cl_program> = HandleType::program;
template <>
inline constexpr HandleType kTypeOf<cl_kernel> = HandleType::kernel;
template <>
inline constexpr HandleType kTypeOf<cl_event> = HandleType::event;

template <class Result, class First, class... Rest>
constexpr HandleType type_of_first(Result(CL_API_CALL* /*function*/)(First, Rest...)) {
  return kTypeOf<First>;
}
constexpr HandleType type_of_first(Pointer<Fn::clUnloadCompiler> /*function*/) { return HandleType::none; }

// In the order of HandleType.
inline constexpr cl_int kErrorsOfHandles[] = {CL_INVALID_OPERATION,  CL_INVALID_PLATFORM, CL_INVALID_PLATFORM,
                                              CL_INVALID_DEVICE,     CL_INVALID_CONTEXT,  CL_INVALID_COMMAND_QUEUE,
                                              CL_INVALID_MEM_OBJECT, CL_INVALID_SAMPLER,  CL_INVALID_PROGRAM,
                                              CL_INVALID_KERNEL,     CL_INVALID_EVENT};

constexpr Handle handle_of(HandleType type, void* pointer) {
  return {pointer, type, kErrorsOfHandles[static_cast<int>(type)]};
}

template <class Object>
constexpr Handle handle_of(Object* handle) {
  static_assert(kTypeOf<Object*> != HandleType::none);
  return handle_of(kTypeOf<Object*>, handle);
}

inline Handle handle_of(const cl_context_properties* properties) {
  for (; properties != nullptr && properties[0] != 0; properties += 2) {
    if (properties[0] == CL_CONTEXT_PLATFORM) return handle_of(reinterpret_cast<cl_platform_id>(properties[1]));
  }
  return {nullptr, HandleType::default_platform, CL_INVALID_PLATFORM};
}

constexpr bool has_no_handle(Fn id) {
  return id == Fn::clGetPlatformIDs || id == Fn::clUnloadCompiler || id == Fn::clGetExtensionFunctionAddress;
}

inline Handle handle_of_event_list(cl_uint count, const cl_event* events) {
  return count == 0 || events == nullptr ? Handle{nullptr, HandleType::event, CL_INVALID_VALUE} : handle_of(events[0]);
}

template <class... Rest>
Handle handle_of_new_context(const cl_context_properties* properties, cl_uint count, const cl_device_id* devices,
                             Rest... /*unused*/) {
  if (const Handle named = handle_of(properties); named.type == HandleType::platform) return named;
  return count == 0 || devices == nullptr ? Handle{nullptr, HandleType::device, CL_INVALID_VALUE}
                                          : handle_of(devices[0]);
}

template <class First, class... Rest>
Handle handle_of_first(First first, Rest... /*unused*/) {
  return handle_of(first);
}

// The handle among the arguments of a call to F.
template <Fn F, class... Args>
Handle handle_in([[maybe_unused]] Args... args) {
  if constexpr (has_no_handle(F)) {
    return {nullptr, HandleType::none, CL_INVALID_OPERATION};
  } else if constexpr (F == Fn::clWaitForEvents) {
    return handle_of_event_list(args...);
  } else if constexpr (F == Fn::clCreateContext) {
    return handle_of_new_context(args...);
  } else {
    return handle_of_first(args...);
  }
}

// The device of a call such as clCreateCommandQueue(context, device, ...), or null.
template <class... Args>
cl_device_id device_in(Args... /*unused*/) {
  return nullptr;
}
template <class First, class... Rest>
cl_device_id device_in(First /*unused*/, cl_device_id device, Rest... /*unused*/) {
  return device;
}

}  // namespace clshim_impl::core

namespace clshim_impl {

// ---- Queries ----
// Asking clGet*Info queries. `target` is the object and, for some queries, a device, followed by the parameter's name.
// A null `query` fails like any other.

template <class Value, class Query, class... Target>
cl_int query_into(Value& value, Query query, Target... target) {
  if (query == nullptr) return CL_INVALID_OPERATION;
  return query(target..., sizeof value, &value, nullptr);  // NOLINT(bugprone-sizeof-expression): handles are pointers
}

// Zero on failure.
template <class Value, class Query, class... Target>
Value query_value(Query query, Target... target) {
  Value value{};
  return query_into(value, query, target...) == CL_SUCCESS ? value : Value{};
}

// The size of the answer in bytes. It is zero on failure, and for a size that only a confused driver would give.
template <class Query, class... Target>
std::size_t query_size(Query query, Target... target) {
  constexpr std::size_t kMostBytes = std::size_t{64} << 20;
  std::size_t size = 0;
  return query != nullptr && query(target..., 0, nullptr, &size) == CL_SUCCESS && size <= kMostBytes ? size : 0;
}

// How many handles clGetPlatformIDs, clGetDeviceIDs or their like has. Zero on failure.
template <class GetIds, class... Target>
cl_uint count_handles(GetIds get_ids, Target... target) {
  constexpr cl_uint kMostHandles = 4096;
  cl_uint count = 0;  // some drivers leave it unwritten when they have none
  return get_ids != nullptr && get_ids(target..., 0, nullptr, &count) == CL_SUCCESS ? std::min(count, kMostHandles) : 0;
}

// The other side of a query: its last three arguments.
struct Reply {
  cl_int bytes(const void* data, std::size_t count) const {
    if (value != nullptr && room < count) return CL_INVALID_VALUE;
    if (value != nullptr) std::copy_n(static_cast<const char*>(data), count, static_cast<char*>(value));
    if (size != nullptr) *size = count;
    return CL_SUCCESS;
  }
  // It must be followed by a zero.
  cl_int text(std::string_view letters) const { return bytes(letters.data(), letters.size() + 1); }
  template <class Number>
  cl_int operator()(Number number) const {
    return bytes(&number, sizeof number);
  }

  std::size_t room;
  void* value;
  std::size_t* size;
};

// A device that does not answer counts as available.
template <class Query>
bool is_device_available(Query get_info, cl_device_id device) {
  cl_bool available = CL_TRUE;
  return query_into(available, get_info, device, CL_DEVICE_AVAILABLE) != CL_SUCCESS || available != CL_FALSE;
}

namespace core {

// Empty on failure.
CLSHIM_NOT_INLINED inline Text text_from(FunctionRef<cl_int(std::size_t room, void* value, std::size_t* size)> query) {
  const std::size_t size = query_size(query);
  List<char> letters;
  if (size == 0 || !letters.add_zeros(size + 1)) return {};
  return query(size, letters.begin(), nullptr) == CL_SUCCESS ? Text(std::move(letters)) : Text();
}

template <class Query, class... Target>
Text query_text(Query query, Target... target) {
  return query != nullptr ? text_from([&](auto... rest) { return query(target..., rest...); }) : Text();
}

// Empty on failure.
template <class Handle, class GetIds, class... Target>
List<Handle> query_handles(GetIds get_ids, Target... target) {
  const cl_uint count = count_handles(get_ids, target...);
  List<Handle> given;
  if (count == 0 || !given.add_zeros(count) || get_ids(target..., count, given.begin(), nullptr) != CL_SUCCESS)
    return {};
  List<Handle> handles;
  for (Handle handle : given) {
    if (handle != nullptr) handles.add(handle);
  }
  return handles;
}

}  // namespace core
}  // namespace clshim_impl
