// Types, as far as the host and a kernel can compare them.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <type_traits>

namespace clshim::detail {

template <class Type, class = void>
inline constexpr bool kIsVector = false;
template <class Type>  // such as cl_float4
inline constexpr bool kIsVector<Type, std::void_t<decltype(Type::s[0])>> = std::is_union_v<Type>;

template <class Type, class = void>
inline constexpr bool kIsContainer = false;
template <class Type>
inline constexpr bool kIsContainer<Type, std::void_t<decltype(std::data(std::declval<Type&>()))>> = true;

template <class Container>
using ElementOf = std::remove_cv_t<std::remove_pointer_t<decltype(std::data(std::declval<Container&>()))>>;

template <class Container>
size_t bytes_in(const Container& elements) {
  return std::size(elements) * sizeof(ElementOf<Container>);
}

// The OpenCL C word for the numbers in a type, whatever their sign and count. Bytes and structs have none.
template <class Type>
constexpr std::string_view number_in() {
  if constexpr (kIsVector<Type>) return number_in<decltype(Type::s)>();
  if constexpr (kIsContainer<Type>) return number_in<ElementOf<Type>>();
  if constexpr (std::is_floating_point_v<Type>) return sizeof(Type) == 4 ? "float" : "double";
  if constexpr (std::is_integral_v<Type> || std::is_enum_v<Type>) {
    return sizeof(Type) == 1 ? "" : sizeof(Type) == 2 ? "short" : sizeof(Type) == 4 ? "int" : "long";
  }
  return "";
}

// The same for a type's name from a driver, such as "uint4*".
inline std::string_view number_in(std::string_view name) {
  name = name.substr(0, name.find_last_not_of("*0123468") + 1);
  if (name.substr(0, 1) == "u") name.remove_prefix(1);
  for (const std::string_view word : {"short", "int", "long", "float", "double"}) {
    if (name == word) return word;
  }
  return "";
}

// An empty word stands for a type that cannot be compared, and so fits anything.
inline bool fits(std::string_view one, std::string_view other) { return one.empty() || other.empty() || one == other; }

// The host's side of a transfer: a pointer, an array, or a container such as a vector. `Void` is const for a source.
template <class Void>
struct HostMemory {
  HostMemory(std::nullptr_t /*none*/) {}

  template <class Given, std::enable_if_t<kIsContainer<Given> || std::is_pointer_v<std::decay_t<Given>>, int> = 0>
  HostMemory(Given&& given) {  // NOLINT(bugprone-forwarding-reference-overload): a HostMemory is neither of the two
    if constexpr (kIsContainer<Given>) {
      *this = HostMemory(std::data(given));
      room = bytes_in(given);
      is_temporary = !std::is_lvalue_reference_v<Given>;
    } else {
      using Element = std::remove_cv_t<std::remove_pointer_t<std::decay_t<Given>>>;
      static_assert(
          std::is_void_v<Element> || (std::is_trivially_destructible_v<Element> && !std::is_pointer_v<Element>),
          "this memory holds pointers or containers: pass the container that holds the values");
      data = given;
      number = number_in<Element>();
    }
  }

  Void* data = nullptr;
  size_t room = SIZE_MAX;  // in bytes; a pointer's is unknown
  std::string_view number;
  bool is_temporary = false;
};

using Source = HostMemory<const void>;
using Target = HostMemory<void>;

}  // namespace clshim::detail
