// Asking clGet*Info queries. `target` is the object and, for some queries, a device, followed by the parameter's name.
// A null `query` fails like any other.
#pragma once

#include <CL/cl.h>

#include "core/base/text.hpp"

namespace clshim_impl {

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

// A device that does not answer counts as available.
template <class Query>
bool is_device_available(Query get_info, cl_device_id device) {
  cl_bool available = CL_TRUE;
  return query_into(available, get_info, device, CL_DEVICE_AVAILABLE) != CL_SUCCESS || available != CL_FALSE;
}

namespace core {

// Empty on failure.
template <class Query, class... Target>
Text query_text(Query query, Target... target) {
  const std::size_t size = query_size(query, target...);
  List<char> letters;
  if (size == 0 || !letters.add_zeros(size + 1)) return {};
  return query(target..., size, letters.begin(), nullptr) == CL_SUCCESS ? Text(std::move(letters)) : Text();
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
