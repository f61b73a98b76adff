// The functions of <clshim/core.h>, apart from those of errors_api.cpp.
#include "core/dispatch.hpp"
#include "core/loading.hpp"

using namespace clshim_impl;

const char* clshim_version() { return CLSHIM_VERSION; }

cl_int clshim_set_option(const char* name, const char* value) {
  return name != nullptr ? core::set_option(name, value != nullptr ? value : "") : CL_INVALID_VALUE;
}

cl_int clshim_set_resolver(clshim_resolver resolver, void* user_data) {
  return core::set_resolver({resolver, user_data});
}

void clshim_set_log_callback(clshim_log_level level, clshim_log_callback callback, void* user_data) {
  set_log_callback(level, callback, user_data);
}

clshim_status clshim_get_status() { return core::status_code(); }

const char* clshim_status_text() { return core::status_sentence(); }

const char* clshim_library_path() { return core::load() ? core::loaded().source.file.c_str() : ""; }

void* clshim_library_symbol(const char* name) {
  void* const library = core::load() ? core::loaded().source.library : nullptr;
  return library != nullptr && name != nullptr ? core::function_in_library(library, name) : nullptr;
}

clshim_support clshim_query_support(cl_device_id device, const char* function, const char** note) {
  const std::optional<Fn> id = find_function(function != nullptr ? function : "");
  core::Support support{CLSHIM_SUPPORT_UNAVAILABLE,
                        id ? "the device is not valid" : "it is not an OpenCL function that clshim knows"};
  if (core::load() && id) {
    if (core::hooks() != nullptr) device = core::hooks()->unwrap_device(device);
    if (const core::RouteTable* driver = core::find_route_table(*id, core::handle_of(device)))
      support = driver->support(*id);
  }
  if (note != nullptr) *note = support.note;
  return support.level;
}
