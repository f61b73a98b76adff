// Typed queries. A parameter decides the answer's type, and one that belongs to another object does not compile.
// Handles in answers are raw and borrowed, as in C.
#pragma once

#include <clshim/info_list.h>
#include <clshim/kit.h>
// After clshim.h, which chooses the version.
#include <CL/cl_ext.h>

#include <array>
#include <clshim/cpp/handle.hpp>
#include <vector>

namespace clshim::detail {

enum class Asked {
  platform,
  device,
  context,
  queue,
  memory,
  image,
  sampler,
  program,
  build,
  kernel,
  argument,
  work_group,
  event,
  profiling,
  pipe,
  sub_group
};

using Sizes = std::array<size_t, 3>;
using Uuid = std::array<cl_uchar, 16>;

template <Asked, cl_uint Name>
struct Info;
#define CLSHIM_ROW(asked, name, type) \
  template <>                         \
  struct Info<Asked::asked, name> {   \
    using Type = type;                \
  };
CLSHIM_INFO_LIST(CLSHIM_ROW)
#ifdef CL_VERSION_2_0
CLSHIM_INFO_LIST_2_0(CLSHIM_ROW)
#endif
#ifdef CL_VERSION_2_1
CLSHIM_INFO_LIST_2_1(CLSHIM_ROW)
#endif
#ifdef CL_VERSION_2_2
CLSHIM_INFO_LIST_2_2(CLSHIM_ROW)
#endif
#ifdef CL_VERSION_3_0
CLSHIM_INFO_LIST_3_0(CLSHIM_ROW)
#endif
#ifdef CL_DEVICE_UUID_KHR
CLSHIM_ROW(device, CL_DEVICE_UUID_KHR, Uuid)
CLSHIM_ROW(device, CL_DRIVER_UUID_KHR, Uuid)
#endif
#ifdef CL_DEVICE_PCI_BUS_INFO_KHR
CLSHIM_ROW(device, CL_DEVICE_PCI_BUS_INFO_KHR, cl_device_pci_bus_info_khr)
#endif
#undef CLSHIM_ROW

// query(size, value, size_ret) throws on failure.
template <class Value, class Query>
void read(Value& value, Query query) {
  query(sizeof value, &value, nullptr);  // NOLINT(bugprone-sizeof-expression): handles are pointers
}

template <class Sequence, class Query>
void read_sequence(Sequence& sequence, Query query) {
  constexpr size_t kElementSize = sizeof(typename Sequence::value_type);  // NOLINT(bugprone-sizeof-expression)
  size_t size = 0;
  query(0, nullptr, &size);
  sequence.resize(size / kElementSize);
  if (!sequence.empty()) query(sequence.size() * kElementSize, sequence.data(), nullptr);
}

template <class Element, class Query>
void read(std::vector<Element>& list, Query query) {
  read_sequence(list, query);
}

template <class Query>
void read(std::string& text, Query query) {
  read_sequence(text, query);
  text.resize(std::char_traits<char>::length(text.c_str()));
}

// For the text of an error, which a second error must not replace.
template <class Function, class... Question>
std::string text_or_nothing(Function function, Question... question) {
  std::string text;
  read(text, [&](size_t size, void* value, size_t* size_ret) { function(question..., size, value, size_ret); });
  return text;
}

inline bool has_word(const std::string& list, const std::string& word) {
  return !word.empty() && (' ' + list + ' ').find(' ' + word + ' ') != std::string::npos;
}

template <Asked What, cl_uint Name, class Function, class... Target>
auto info(const char* call, Function function, Target... target) {
  typename Info<What, Name>::Type answer{};
  read(answer, [&](size_t size, void* value, size_t* size_ret) {
    check(function(target..., Name, size, value, size_ret), call);
  });
  return answer;
}

}  // namespace clshim::detail
