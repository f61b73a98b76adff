// The entry-point list as C++ types and tables.
#pragma once

#include <clshim/clshim.h>

#include <array>
#include <cstddef>
#include <cstring>
#include <optional>
#include <string_view>

#include "base/version.hpp"

namespace clshim {

enum class Fn : std::size_t {
#define CLSHIM_ROW(name, slot, since, extension, result, arity, parameters) name,
  CLSHIM_ENTRY_POINTS(CLSHIM_ROW)
#undef CLSHIM_ROW
};

struct Function {
  Fn id;
  const char* name;
  std::size_t slot;
  Version since;
  std::string_view extension;  // empty for core functions
};

inline constexpr Function kFunctions[] = {
#define CLSHIM_ROW(name, slot, since, extension, result, arity, parameters) {Fn::name, #name, slot, since, extension},
    CLSHIM_ENTRY_POINTS(CLSHIM_ROW)
#undef CLSHIM_ROW
};
inline constexpr std::size_t kFunctionCount = std::size(kFunctions);

constexpr std::size_t index_of(Fn id) { return static_cast<std::size_t>(id); }
constexpr const Function& function_of(Fn id) { return kFunctions[index_of(id)]; }

inline std::optional<Fn> find_function(std::string_view name) {
  for (const Function& function : kFunctions) {
    if (name == function.name) return function.id;
  }
  return std::nullopt;
}

template <Fn>
struct Entry;
#define CLSHIM_ROW(name, slot, since, extension, result, arity, parameters) \
  template <>                                                               \
  struct Entry<Fn::name> {                                                  \
    using Pointer = decltype(clshim_symbols::name);                         \
    static constexpr auto kMember = &clshim_symbols::name;                  \
  };
CLSHIM_ENTRY_POINTS(CLSHIM_ROW)
#undef CLSHIM_ROW

template <Fn F>
using Pointer = typename Entry<F>::Pointer;

// The table that holds Route<F>::call for every function F.
template <template <Fn, class> class Route>
constexpr clshim_symbols table_of() {
#define CLSHIM_ROW(name, slot, since, extension, result, arity, parameters) &Route<Fn::name, Pointer<Fn::name>>::call,
  return {CLSHIM_ENTRY_POINTS(CLSHIM_ROW)};
#undef CLSHIM_ROW
}

// Members by number, for code that treats all functions alike.
static_assert(sizeof(clshim_symbols) == kFunctionCount * sizeof(void*));

inline void* get(const clshim_symbols& table, Fn id) {
  void* address = nullptr;
  std::memcpy(&address, reinterpret_cast<const char*>(&table) + index_of(id) * sizeof address, sizeof address);
  return address;
}

inline void set(clshim_symbols& table, Fn id, void* address) {
  std::memcpy(reinterpret_cast<char*>(&table) + index_of(id) * sizeof address, &address, sizeof address);
}

// cl_khr_icd: the first word of a handle points to its driver's table.
inline void* const* dispatch_table(const void* handle) { return *static_cast<void* const* const*>(handle); }

}  // namespace clshim
