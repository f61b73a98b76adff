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

// A view, such as a span, does not take its elements along when it ends.
template <class Container>
inline constexpr bool kIsView = std::is_trivially_destructible_v<Container> &&
                                !std::is_same_v<Container, std::initializer_list<ElementOf<Container>>> &&
                                std::is_same_v<decltype(std::data(std::declval<Container&>())),
                                               decltype(std::data(std::declval<const Container&>()))>;

// Whether the memory of an argument that was passed as `Given&&` ends with the call.
template <class Given>
constexpr bool is_temporary() {
  if constexpr (kIsContainer<Given> && !std::is_lvalue_reference_v<Given>) return !kIsView<std::remove_cv_t<Given>>;
  return false;
}

// What a value or a kernel's parameter is. Numbers are compared whatever their sign and count.
enum class Kind : unsigned char { unknown, shorts, ints, longs, floats, doubles, buffer, image, sampler, local_memory };

inline const char* word_for(Kind kind) {
  constexpr const char* kWords[] = {"",       "short",    "int",      "long",      "float",
                                    "double", "a buffer", "an image", "a sampler", "local memory"};
  return kWords[static_cast<int>(kind)];
}

inline bool fits(Kind one, Kind other) { return one == other || one == Kind::unknown || other == Kind::unknown; }

// Bytes and structs are of no known kind.
template <class Type>
constexpr Kind number_in() {
  if constexpr (kIsVector<Type>) return number_in<decltype(Type::s)>();
  if constexpr (kIsContainer<Type>) return number_in<ElementOf<Type>>();
  if constexpr (std::is_floating_point_v<Type>) return sizeof(Type) == 4 ? Kind::floats : Kind::doubles;
  if constexpr (std::is_integral_v<Type> || std::is_enum_v<Type>) {
    return sizeof(Type) == 1   ? Kind::unknown
           : sizeof(Type) == 2 ? Kind::shorts
           : sizeof(Type) == 4 ? Kind::ints
                               : Kind::longs;
  }
  return Kind::unknown;
}

// The same for a type's name from a driver, such as "uint4*".
inline Kind number_in(std::string_view name) {
  name = name.substr(0, name.find_last_not_of("*0123468") + 1);
  if (name.substr(0, 1) == "u") name.remove_prefix(1);
  for (const Kind kind : {Kind::shorts, Kind::ints, Kind::longs, Kind::floats, Kind::doubles}) {
    if (name == word_for(kind)) return kind;
  }
  return Kind::unknown;
}

// The host's side of a transfer: a pointer, an array, or a container such as a vector. `Void` is const for a source.
template <class Void>
struct HostMemory {
  HostMemory(std::nullptr_t /*none*/) {}

  template <class Given, std::enable_if_t<kIsContainer<Given> || std::is_pointer_v<std::decay_t<Given>>, int> = 0>
  HostMemory(Given&& given) {  // NOLINT(bugprone-forwarding-reference-overload): a HostMemory is neither of the two
    if constexpr (kIsContainer<Given>) {
      *this = HostMemory(std::data(given));
      room = bytes_in(given);
      ends_with_call = is_temporary<Given>();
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
  Kind number = Kind::unknown;
  bool ends_with_call = false;
};

using Source = HostMemory<const void>;
using Target = HostMemory<void>;

}  // namespace clshim::detail
