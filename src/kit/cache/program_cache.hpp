// Built programs, kept for the next start.
#pragma once

#include <clshim/kit.h>

#include <optional>
#include <string>

#include "kit/cache/uncached.hpp"

namespace clshim_impl::cache {

struct Built {
  cl_program program = nullptr;  // also after a failed build, for its log
  cl_int status = CL_SUCCESS;
  bool is_from_cache = false;
  std::optional<Uncached> uncached = Uncached{Uncached::Cause::not_built};
};

// It may throw for lack of memory, and `built` then holds what has been made.
void build_program(cl_context context, cl_device_id device, const clshim_build_request& request, Built& built);

}  // namespace clshim_impl::cache
