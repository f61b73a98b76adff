#include "app/trace/injections.hpp"

#include "app/findings/words.hpp"
#include "core/log.hpp"
#include "kit/strings.hpp"

namespace clshim_impl::trace {
namespace {

std::optional<cl_int> find_error(std::string_view name) {
  constexpr cl_int kLowestCode = -2000;
  for (cl_int code = -1; code >= kLowestCode && name != "CL_UNKNOWN_ERROR"; --code) {
    if (name == clshim_error_name(code)) return code;
  }
  return std::nullopt;
}

Parsed parse_injections(std::string_view value, std::vector<Injection>& to) {
  std::vector<Injection> injections;
  for (const std::string& rule : split_typed_list(value)) {
    const std::vector<std::string> parts = split(rule, ':');
    if (parts.size() != 3) return {"function:N:error, such as clCreateBuffer:2:CL_OUT_OF_RESOURCES"};
    const auto function = find_function(trim(parts[0]));
    const auto call = parse_number(trim(parts[1]));
    const auto error = find_error(trim(parts[2]));
    if (!function) return {"an OpenCL function", parts[0]};
    if (!call || *call == 0) return {"a call number from 1", parts[1]};
    if (!error) return {"the name of an error", parts[2]};
    injections.push_back({*function, *call, *error});
  }
  to = std::move(injections);
  return {};
}

}  // namespace

std::vector<Injection> read_injections(SettingsReader& reader) {
  std::vector<Injection> injections;
  reader.read("fail", [&](std::string_view value) { return parse_injections(value, injections); });
  return injections;
}

void log_injection(const Injection& injection) {
  log(CLSHIM_LOG_INFO, {"call ", decimal(injection.call), " of ", function_of(injection.function).name(),
                        " will fail with ", error_text(injection.error)});
}

}  // namespace clshim_impl::trace
