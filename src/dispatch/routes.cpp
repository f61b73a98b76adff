// The four ways in which a call can go, besides straight to the library's export.
#include "dispatch/routes.hpp"

namespace clshim::dispatch {
namespace {

// Refusal: nothing can serve the function.
template <Fn, class>
struct Refusal;
template <Fn F, class R, class... A>
struct Refusal<F, R(CL_API_CALL*)(A...)> {
  static R CL_API_CALL call(A... args) {
    if constexpr (F == Fn::clGetPlatformIDs || F == Fn::clGetDeviceIDs) {
      if (cl_uint* count = last_of(args...)) *count = 0;
    }
    const Subject subject = subject_in<F>(args...);
    return fail<R>(subject.is_null() ? subject.error : refusal_of(F), args...);
  }
};

// One driver was opened directly, or all have the same function: only a null handle needs catching.
clshim_symbols common_functions{};

template <Fn, class>
struct ToCommon;
template <Fn F, class R, class... A>
struct ToCommon<F, R(CL_API_CALL*)(A...)> {
  static R CL_API_CALL call(A... args) {
    const Subject subject = subject_in<F>(args...);
    if (subject.is_null()) return fail<R>(subject.error, args...);
    return (common_functions.*Entry<F>::kMember)(args...);
  }
};

// Several drivers were opened directly, and each has the function in its table.
template <Fn, class>
struct ThroughHandle;
template <Fn F, class R, class... A>
struct ThroughHandle<F, R(CL_API_CALL*)(A...)> {
  static R CL_API_CALL call(A... args) {
    const Subject subject = subject_in<F>(args...);
    if (subject.handle == nullptr) return fail<R>(subject.error, args...);
    constexpr std::size_t kSlot = function_of(F).slot;
    return reinterpret_cast<Pointer<F>>(dispatch_table(subject.handle)[kSlot])(args...);
  }
};

// Gate: platforms or devices differ, or one lacks the function.
template <Fn, class>
struct Gate;
template <Fn F, class R, class... A>
struct Gate<F, R(CL_API_CALL*)(A...)> {
  static R CL_API_CALL call(A... args) {
    const Subject subject = subject_in<F>(args...);
    if (subject.handle != nullptr && subject.kind != Kind::platform) {
      for (const Machine::Key& key : machine->keys) {
        if (key.table == dispatch_table(subject.handle)) return serve(*key.profile, args...);
      }
    }
    return search(args...);
  }

  // Not inlined, so that the common case above needs no stack frame.
  [[gnu::noinline]] static R search(A... args) {
    const Subject subject = subject_in<F>(args...);
    const Profile* profile = machine->profile_of(subject, device_in(args...));
    return profile != nullptr ? serve(*profile, args...) : fail<R>(subject.error, args...);
  }

  static R serve(const Profile& profile, A... args) {
    const fallback::Fallback* fallback = profile.routes[index_of(F)].fallback;
    if (fallback == nullptr) return (profile.backend.native.*Entry<F>::kMember)(args...);
    return reinterpret_cast<fallback::For<F>*>(fallback->implementation)(profile.backend, args...);
  }
};

// A platform argument may be anything, so it is looked up and never dereferenced.
template <class R, class First, class... Rest>
constexpr bool names_platform(R(CL_API_CALL* /*unused*/)(First, Rest...)) {
  return std::is_same_v<First, cl_platform_id> || std::is_same_v<First, const cl_context_properties*>;
}
constexpr bool names_platform(Pointer<Fn::clUnloadCompiler> /*unused*/) { return false; }

constexpr bool kNamesPlatform[] = {
#define CLSHIM_ROW(name, slot, since, extension, result, arity, parameters) names_platform(Pointer<Fn::name>()),
    CLSHIM_ENTRY_POINTS(CLSHIM_ROW)
#undef CLSHIM_ROW
};

constexpr clshim_symbols kToCommon = table_of<ToCommon>();
constexpr clshim_symbols kThroughHandle = table_of<ThroughHandle>();

void* choose_route(const Machine& loaded, Fn id) {
  void* const first = get(loaded.platforms[0].profiles[0].backend.native, id);
  bool all_native = true;
  bool all_same = true;
  bool all_in_table = true;
  for (const Platform& platform : loaded.platforms) {
    for (const Profile& profile : platform.profiles) {
      const Route& route = profile.routes[index_of(id)];
      all_native = all_native && profile.backend.has(id) && route.fallback == nullptr;
      all_same = all_same && get(profile.backend.native, id) == first;
      all_in_table = all_in_table && route.is_in_table;
    }
  }
  if (!all_native) return get(kGates, id);
  if (all_same && first == get(loaded.source.exports, id)) return first;
  if (kNamesPlatform[index_of(id)]) return get(kGates, id);
  if (!all_same) return get(all_in_table ? kThroughHandle : kGates, id);
  set(common_functions, id, first);
  return get(kToCommon, id);
}

}  // namespace

constexpr clshim_symbols kRefusals = table_of<Refusal>();
constexpr clshim_symbols kGates = table_of<Gate>();

clshim_symbols choose_routes(const Machine& loaded) {
  clshim_symbols routes{};
  for (const Function& function : kFunctions) set(routes, function.id, choose_route(loaded, function.id));
  add_loader_functions(loaded, routes);
  return routes;
}

}  // namespace clshim::dispatch
