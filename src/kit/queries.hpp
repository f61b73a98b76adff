// The queries of core/base/query.hpp, with answers in standard containers. Each is empty on failure.
#pragma once

#include <cstring>
#include <string>
#include <vector>

#include "core/base/query.hpp"

namespace clshim_impl {

template <class Element, class Query, class... Target>
std::vector<Element> query_list(Query query, Target... target) {
  constexpr std::size_t kElementSize = sizeof(Element);  // NOLINT(bugprone-sizeof-expression): handles are pointers
  std::vector<Element> list(query_size(query, target...) / kElementSize);
  if (list.empty() || query(target..., list.size() * kElementSize, list.data(), nullptr) != CL_SUCCESS) return {};
  return list;
}

template <class Query, class... Target>
std::string query_text(Query query, Target... target) {
  const std::vector<char> text = query_list<char>(query, target...);
  return std::string(text.begin(), std::find(text.begin(), text.end(), '\0'));
}

template <class Handle, class GetIds, class... Target>
std::vector<Handle> query_handles(GetIds get_ids, Target... target) {
  const cl_uint count = count_handles(get_ids, target...);
  std::vector<Handle> handles(count);
  if (count == 0 || get_ids(target..., count, handles.data(), nullptr) != CL_SUCCESS) return {};
  handles.erase(std::remove(handles.begin(), handles.end(), nullptr), handles.end());
  return handles;
}

// The other side of a query.
inline cl_int answer_text(const char* text, std::size_t room, void* value, std::size_t* size_ret) {
  const std::size_t size = std::strlen(text) + 1;
  if (value != nullptr && room < size) return CL_INVALID_VALUE;
  if (value != nullptr) std::memcpy(value, text, size);
  if (size_ret != nullptr) *size_ret = size;
  return CL_SUCCESS;
}

}  // namespace clshim_impl
