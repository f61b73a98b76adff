// From a built program to its binary, and back.
#pragma once

#include <CL/cl.h>

#include <string>

namespace clshim_impl::cache {

// Empty if the driver gives none.
std::string binary_of(cl_program program, cl_device_id device);

// Null if the driver refuses it.
cl_program from_binary(cl_context context, cl_device_id device, const std::string& binary, const char* options);

// Whether any kernel knows the name of its first argument.
bool has_argument_info(cl_program program);

}  // namespace clshim_impl::cache
