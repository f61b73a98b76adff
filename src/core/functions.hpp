// The entry-point list as C++ types and tables.
#pragma once

#include <clshim/core.h>

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <optional>
#include <string_view>

#include "core/base/version.hpp"

namespace clshim_impl {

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
inline constexpr std::size_t kSlotCount = kFunctions[kFunctionCount - 1].slot + 1;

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
