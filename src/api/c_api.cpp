// Options, status and queries of <clshim/clshim.h>.
#include "api/loader.hpp"
#include "base/errors.hpp"
#include "base/log.hpp"
#include "guard/verdict_cache.hpp"

using clshim::Settings;
using clshim::api::load;

const char* clshim_version() { return CLSHIM_VERSION; }

cl_int clshim_set_option(const char* name, const char* value) try {
  if (name == nullptr) return CL_INVALID_VALUE;
  std::string fault;
  const auto apply = [&](Settings& options) {
    fault = clshim::apply_option(options, name, value != nullptr ? value : "");
    std::vector<clshim::Finding> left_for_loading;
    if (!fault.empty()) clshim::set_log_level(clshim::with_variables(options, left_for_loading).log);
  };
  const bool is_in_time = clshim::api::change_options(apply);
  if (!is_in_time) fault = "is set too late: loading has begun";
  if (fault.empty()) return CL_SUCCESS;
  clshim::log(CLSHIM_LOG_WARN, std::string("option ") + name + ' ' + fault);
  return is_in_time ? CL_INVALID_VALUE : CL_INVALID_OPERATION;
} catch (const std::exception&) {
  return CL_OUT_OF_HOST_MEMORY;
}

cl_int clshim_set_resolver(clshim_resolver resolver, void* user_data) try {
  const auto apply = [&](Settings& options) {
    options.resolver = resolver;
    options.resolver_data = user_data;
  };
  return clshim::api::change_options(apply) ? CL_SUCCESS : CL_INVALID_OPERATION;
} catch (const std::exception&) {
  return CL_OUT_OF_HOST_MEMORY;
}

void clshim_set_log_callback(clshim_log_level level, clshim_log_callback callback, void* user_data) try {
  clshim::set_log_callback(level, callback, user_data);
} catch (const std::exception&) {  // without memory there is no log
}

void clshim_forget_verdicts() try {
  clshim::guard::VerdictCache().clear();
} catch (const std::exception&) {  // they expire at reboot
}

const char* clshim_error_name(cl_int code) { return clshim::error_of(code).name; }

const char* clshim_error_description(cl_int code) { return clshim::error_of(code).description; }

clshim_status clshim_get_status() { return load().status; }

const char* clshim_status_text() { return load().summary; }

const char* clshim_library_path() { return load().report != nullptr ? load().report->library.c_str() : ""; }

const clshim_symbols* clshim_get_symbols() { return load().symbols; }

clshim_support clshim_query_support(cl_device_id device, const char* function, const char** note) {
  const clshim::dispatch::Machine* machine = load().machine;
  const auto id = clshim::find_function(function != nullptr ? function : "");
  const auto* profile = machine != nullptr ? machine->profile_of(clshim::dispatch::subject_of(device)) : nullptr;
  if (id && profile != nullptr) {
    if (note != nullptr) *note = profile->note(*id);
    return profile->support(*id);
  }
  if (note != nullptr) *note = id ? "the device is not valid" : "it is not an OpenCL function that clshim knows";
  return CLSHIM_SUPPORT_UNAVAILABLE;
}
