#include "dispatch/packed_call.hpp"

#include "base/signature.hpp"

namespace clshim_core::dispatch {
namespace {

template <Fn F, class R, class... A>
Handle unpack_handle(R(CL_API_CALL* /*unused*/)(A...), const Word* arguments) {
  Handle handle = handle_in<F>();
  unpack<A...>([&](A... args) { handle = handle_in<F>(args...); }, arguments);
  return handle;
}

template <class Function>
constexpr bool takes_device(Function /*unused*/) {
  return false;
}
template <class R, class First, class... Rest>
constexpr bool takes_device(R(CL_API_CALL* /*unused*/)(First, cl_device_id, Rest...)) {
  return true;
}

constexpr bool kTakesDevice[] = {
#define CLSHIM_ROW(name, slot, since, extension, result, arity, parameters) takes_device(Pointer<Fn::name>()),
    CLSHIM_ENTRY_POINTS(CLSHIM_ROW)
#undef CLSHIM_ROW
};

}  // namespace

Handle PackedCall::handle() const {
  switch (function) {
#define CLSHIM_ROW(name, slot, since, extension, result, arity, parameters) \
  case Fn::name:                                                            \
    return unpack_handle<Fn::name>(Pointer<Fn::name>(), arguments);
    CLSHIM_ENTRY_POINTS(CLSHIM_ROW)
#undef CLSHIM_ROW
  }
  return handle_in<Fn::clUnloadCompiler>();
}

cl_device_id PackedCall::device() const {
  return kTakesDevice[index_of(function)] ? from_word<cl_device_id>(arguments[1]) : nullptr;
}

Word PackedCall::go_to(void* address) const { return invoke(function, address, arguments); }

Word PackedCall::fail(cl_int error) const { return fail_packed(function, error, arguments); }

}  // namespace clshim_core::dispatch
