// The clGet*Info protocol, from both sides.
#pragma once

#include <CL/cl.h>

#include <cstring>
#include <string>
#include <vector>

namespace clshim {

// `target` is the object and, for some queries, a device, followed by the parameter's name.
template <class Value, class Query, class... Target>
cl_int query_into(Value& value, Query query, Target... target) {
  return query(target..., sizeof value, &value, nullptr);  // NOLINT(bugprone-sizeof-expression): handles are pointers
}

// Zero on failure.
template <class Value, class Query, class... Target>
Value query_value(Query query, Target... target) {
  Value value{};
  return query_into(value, query, target...) == CL_SUCCESS ? value : Value{};
}

// Empty on failure, and for a size that only a confused driver would give.
template <class Element, class Query, class... Target>
std::vector<Element> query_list(Query query, Target... target) {
  constexpr std::size_t kMaxBytes = std::size_t{64} << 20;
  constexpr std::size_t kElementSize = sizeof(Element);  // NOLINT(bugprone-sizeof-expression): handles are pointers
  std::size_t size = 0;
  if (query(target..., 0, nullptr, &size) != CL_SUCCESS || size < kElementSize || size > kMaxBytes) return {};
  std::vector<Element> list(size / kElementSize);
  if (query(target..., list.size() * kElementSize, list.data(), nullptr) != CL_SUCCESS) return {};
  return list;
}

template <class Query, class... Target>
std::string query_text(Query query, Target... target) {
  std::vector<char> text = query_list<char>(query, target...);
  text.push_back('\0');
  return text.data();
}

inline cl_int answer_text(const char* text, std::size_t room, void* value, std::size_t* size_ret) {
  const std::size_t size = std::strlen(text) + 1;
  if (value != nullptr && room < size) return CL_INVALID_VALUE;
  if (value != nullptr) std::memcpy(value, text, size);
  if (size_ret != nullptr) *size_ret = size;
  return CL_SUCCESS;
}

}  // namespace clshim
