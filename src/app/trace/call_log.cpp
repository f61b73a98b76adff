#include "app/trace/call_log.hpp"

#include <memory>

#include "app/findings/words.hpp"
#include "core/log.hpp"
#include "kit/exceptions.hpp"
#include "kit/queries.hpp"
#include "kit/strings.hpp"

namespace clshim_impl::trace {
namespace {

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

}  // namespace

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

}  // namespace clshim_impl::trace
