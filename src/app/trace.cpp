#include "app/trace.hpp"

#include <clshim/info_list.h>

#include <algorithm>
#include <memory>

#include "app/drivers/open.hpp"

namespace clshim_impl::trace {
namespace {

// ---- The call log ----

// Query names are unique across all kinds of object.
#define CLSHIM_PARAMETERS(X) \
  CLSHIM_INFO_LIST(X) CLSHIM_INFO_LIST_2_0(X) CLSHIM_INFO_LIST_2_1(X) CLSHIM_INFO_LIST_2_2(X) CLSHIM_INFO_LIST_3_0(X)

#define CLSHIM_VALUE(object, name, type) name,
#define CLSHIM_NAME(object, name, type) #name "\0"
constexpr std::uint16_t kValues[] = {CLSHIM_PARAMETERS(CLSHIM_VALUE)};
constexpr char kNames[] = CLSHIM_PARAMETERS(CLSHIM_NAME);
#undef CLSHIM_VALUE
#undef CLSHIM_NAME

// Such as "CL_DEVICE_NAME", or the number where it is not a core parameter.
std::string parameter_name(std::uint64_t value) {
  const char* name = kNames;
  for (const std::uint16_t known : kValues) {
    if (known == value) return name;
    name = next_packed(name);
  }
  return "0x" + hex(value);
}

std::size_t parameter_position(const Call& call) {
  const bool takes_input =
      call.function == Fn::clGetKernelSubGroupInfo || call.function == Fn::clGetKernelSubGroupInfoKHR;
  return call.arity - (takes_input ? 6 : 4);
}

std::string pointer_text(std::uint64_t value) { return value == 0 ? "NULL" : "0x" + hex(value); }

std::string arguments_text(const Call& call) {
  std::vector<std::string> texts;
  for (std::size_t i = 0; i < call.arity; ++i) {
    texts.push_back(call.is_pointer[i] ? pointer_text(call.arguments[i])
                                       : decimal(static_cast<std::int64_t>(call.arguments[i])));
  }
  if (is_query(call.function)) {
    texts[parameter_position(call)] = parameter_name(call.arguments[parameter_position(call)]);
  }
  return join(texts, ", ");
}

std::string query_fault(const Call& call) {
  const std::string name = parameter_name(call.arguments[parameter_position(call)]);
  const std::uint64_t given = call.arguments[call.arity - 3];
  if (call.needed_size && *call.needed_size > given) {
    return concat({name, " needs ", decimal(*call.needed_size), " bytes, and ", decimal(given), " were given"});
  }
  if (call.status == CL_INVALID_VALUE && !call.needed_size) {
    return "the driver does not know " + name + " for this object";
  }
  return name + ": " + clshim_error_description(call.status);
}

void log_compiler_output(std::uint64_t address, void* (*get_route)(Fn function)) {
  auto* const program = reinterpret_cast<cl_program>(static_cast<std::uintptr_t>(address));
  const auto functions = std::make_unique<clshim_symbols>();
  fill(*functions, get_route);
  const clshim_symbols& cl = *functions;
  for (cl_device_id device : query_list<cl_device_id>(cl.clGetProgramInfo, program, CL_PROGRAM_DEVICES)) {
    const std::string output = query_text(cl.clGetProgramBuildInfo, program, device, CL_PROGRAM_BUILD_LOG);
    if (trim(output).empty()) continue;
    log(CLSHIM_LOG_CALLS, {"  compiler output for ", query_text(cl.clGetDeviceInfo, device, CL_DEVICE_NAME), ":"});
    for (const std::string& line : split(trim(output), '\n')) log(CLSHIM_LOG_CALLS, {"    ", line});
  }
}

// `get_route` gives the functions with which to ask for a compiler's output.
void log_call(const Call& call, void* (*get_route)(Fn function)) try {
  constexpr const char* kServed[] = {"", ", adapted", ", emulated", ", unavailable", ", injected"};
  const bool is_injected = call.served == Call::Served::injected;
  std::string line = concat({function_of(call.function).name(), "(", arguments_text(call), ") = "});
  if (call.returns >= Call::Returns::pointer && !is_injected) line += pointer_text(call.returned) + ", ";
  const auto tenths = call.duration.count() / 100;
  line += concat({call.status == CL_SUCCESS ? "CL_SUCCESS" : error_text(call.status), ", ", decimal(tenths / 10), ".",
                  decimal(tenths % 10), " us", kServed[static_cast<int>(call.served)]});
  const bool is_real_fault = call.status != CL_SUCCESS && !is_injected;
  if (is_real_fault && is_query(call.function)) line += ": " + query_fault(call);
  log(CLSHIM_LOG_CALLS, {line});

  if (!is_real_fault) return;
  if (call.function == Fn::clBuildProgram || call.function == Fn::clCompileProgram) {
    log_compiler_output(call.arguments[0], get_route);
  }
  if (call.function == Fn::clLinkProgram && call.returned != 0) log_compiler_output(call.returned, get_route);
} catch (const std::exception&) {  // out of memory: the call itself has been made, and its result must get through
  note_caught_exception();
}

// ---- The tracer ----

// Ask before the call, which may free the handle.
Call::Served how_served(const PackedCall& call, void* route) {
  // Only a gated call can be anything but native, and only the gate may look at a handle.
  const bool is_lookup = call.function == Fn::clGetExtensionFunctionAddressForPlatform;
  if (route != core::gate(call.function) && !is_lookup) return Call::Served::natively;
  const core::RouteTable* const driver = core::find_route_table(call.function, call.handle, call.device);
  if (driver == nullptr) return Call::Served::natively;
  const core::Support support = driver->support(call.function);
  if (support.level == CLSHIM_SUPPORT_UNAVAILABLE) return Call::Served::unavailable;
  if (support.level != CLSHIM_SUPPORT_NATIVE) return Call::Served::emulated;
  return *support.note != '\0' ? Call::Served::adapted : Call::Served::natively;
}

}  // namespace

cl_int Tracer::injected_error(Fn function) {
  const std::uint64_t number = ++call_counts_[index_of(function)];
  for (const Injection& injection : injections_) {
    if (injection.function == function && injection.call == number) return injection.error;
  }
  return CL_SUCCESS;
}

Word Tracer::make_call(const PackedCall& packed) {
  const Fn function = packed.function;
  Call call{packed};
  call.status = injected_error(function);
  if (call.status != CL_SUCCESS) {
    call.served = Call::Served::injected;
    if (logs_calls_) log_call(call, get_route_);
    return packed.fail(call.status);
  }
  void* const next = get_route_(function);
  if (!logs_calls_) return packed.invoke(next, packed.arguments);

  call.served = how_served(packed, next);
  Words passed = call.arguments;
  Word* const end = passed.data() + call.arity;
  const bool has_errcode = call.returns == Call::Returns::pointer_and_errcode;
  if (has_errcode && end[-1] == 0) end[-1] = to_word(&call.status);
  const auto start = std::chrono::steady_clock::now();
  call.returned = call.invoke(next, passed);
  call.duration = std::chrono::steady_clock::now() - start;
  if (has_errcode) call.status = *from_word<cl_int*>(end[-1]);
  if (call.returns == Call::Returns::status) call.status = from_word<cl_int>(call.returned);

  if (call.status == CL_INVALID_VALUE && is_query(function)) {
    // The same query again, for the size alone.
    std::size_t needed = 0;
    end[-3] = end[-2] = 0;
    end[-1] = to_word(&needed);
    if (from_word<cl_int>(call.invoke(next, passed)) == CL_SUCCESS) call.needed_size = needed;
  }
  log_call(call, get_route_);
  return call.returned;
}

bool Tracer::traces(Fn function) const {
  const auto names_it = [&](const Injection& injection) { return injection.function == function; };
  return logs_calls_ || std::any_of(injections_.begin(), injections_.end(), names_it);
}

// ---- Injections ----

void log_injection(const Injection& injection) {
  log(CLSHIM_LOG_INFO, {"call ", decimal(injection.call), " of ", function_of(injection.function).name(),
                        " will fail with ", error_text(injection.error)});
}

}  // namespace clshim_impl::trace
