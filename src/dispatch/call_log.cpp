#include "dispatch/call_log.hpp"

#include "base/errors.hpp"
#include "base/log.hpp"
#include "base/query.hpp"
#include "base/text.hpp"
#include "dispatch/routes.hpp"

namespace clshim::dispatch {
namespace {

std::size_t parameter_position(const Call& call) {
  const bool takes_input =
      call.function == Fn::clGetKernelSubGroupInfo || call.function == Fn::clGetKernelSubGroupInfoKHR;
  return call.argument_count - (takes_input ? 6 : 4);
}

std::string pointer_text(std::uint64_t value) { return value == 0 ? "NULL" : "0x" + hex(value); }

std::string arguments_text(const Call& call) {
  std::vector<std::string> texts;
  for (std::size_t i = 0; i < call.argument_count; ++i) {
    const Call::Argument& argument = call.arguments[i];
    texts.push_back(argument.is_pointer ? pointer_text(argument.value)
                                        : std::to_string(static_cast<std::int64_t>(argument.value)));
  }
  if (is_query(call.function)) {
    texts[parameter_position(call)] = parameter_name(call.arguments[parameter_position(call)].value);
  }
  return join(texts, ", ");
}

std::string query_fault(const Call& call) {
  const std::string name = parameter_name(call.arguments[parameter_position(call)].value);
  const std::uint64_t given = call.arguments[call.argument_count - 3].value;
  if (call.needed_size && *call.needed_size > given) {
    return name + " needs " + std::to_string(*call.needed_size) + " bytes, and " + std::to_string(given) +
           " were given";
  }
  if (call.status == CL_INVALID_VALUE && !call.needed_size) {
    return "the driver does not know " + name + " for this object";
  }
  return name + ": " + error_of(call.status).description;
}

void log_compiler_output(std::uint64_t address) {
  auto* const program = reinterpret_cast<cl_program>(static_cast<std::uintptr_t>(address));
  const clshim_symbols& cl = machine->routed;
  for (cl_device_id device : query_list<cl_device_id>(cl.clGetProgramInfo, program, CL_PROGRAM_DEVICES)) {
    const std::string output = query_text(cl.clGetProgramBuildInfo, program, device, CL_PROGRAM_BUILD_LOG);
    if (trim(output).empty()) continue;
    log(CLSHIM_LOG_CALLS, "  compiler output for " + query_text(cl.clGetDeviceInfo, device, CL_DEVICE_NAME) + ':');
    for (const std::string& line : split(trim(output), '\n')) log(CLSHIM_LOG_CALLS, "    " + line);
  }
}

}  // namespace

const char* route_of(Fn function, const Subject& subject, cl_device_id device) {
  // Only a gated call can be anything but native, and only the gate may look at a handle.
  const bool is_lookup = function == Fn::clGetExtensionFunctionAddressForPlatform;
  if (get(machine->routed, function) != get(kGates, function) && !is_lookup) return "";
  const Profile* profile = machine->profile_of(subject, device);
  if (profile == nullptr) return "";
  const clshim_support support = profile->support(function);
  if (support == CLSHIM_SUPPORT_UNAVAILABLE) return "unavailable";
  if (support != CLSHIM_SUPPORT_NATIVE) return "emulated";
  return profile->routes[index_of(function)].fallback != nullptr ? "adapted" : "";
}

void log_call(const Call& call) noexcept try {
  std::string line = function_of(call.function).name + ('(' + arguments_text(call)) + ") = ";
  if (call.returned) line += pointer_text(*call.returned) + ", ";
  line += call.status == CL_SUCCESS ? "CL_SUCCESS" : error_text(call.status);
  const auto tenths = call.duration.count() / 100;
  line += ", " + std::to_string(tenths / 10) + '.' + std::to_string(tenths % 10) + " us";
  if (*call.route != '\0') line += std::string(", ") + call.route;
  const bool is_real_fault = call.status != CL_SUCCESS && std::string_view(call.route) != "injected";
  if (is_real_fault && is_query(call.function)) line += ": " + query_fault(call);
  log(CLSHIM_LOG_CALLS, line);

  if (!is_real_fault) return;
  if (call.function == Fn::clBuildProgram || call.function == Fn::clCompileProgram) {
    log_compiler_output(call.arguments[0].value);
  }
  if (call.function == Fn::clLinkProgram && call.returned.value_or(0) != 0) log_compiler_output(*call.returned);
} catch (const std::exception&) {  // out of memory: the call itself has been made, and its result must get through
}

}  // namespace clshim::dispatch
