// The program cache in the C API.
#include <algorithm>
#include <cstddef>
#include <cstring>

#include "kit/base.hpp"
#include "kit/program_cache.hpp"

using namespace clshim_impl;

namespace {

// A program that was built with an earlier header lacks our last members. One with a later header may have more, which
// it must leave unset.
std::optional<clshim_build_request> read_request(const clshim_build_request* given) {
  std::size_t known = 0;
  for (const std::size_t size_in_a_release :
       {offsetof(clshim_build_request, key), offsetof(clshim_build_request, load), sizeof(clshim_build_request)}) {
    if (given != nullptr && given->size >= size_in_a_release) known = size_in_a_release;
  }
  if (known == 0) return std::nullopt;
  clshim_build_request request{};
  std::memcpy(&request, given, known);
  const auto* const bytes = reinterpret_cast<const char*>(given);
  const auto is_set = [](char byte) { return byte != 0; };
  const bool sets_more = given->size > sizeof request && std::any_of(bytes + known, bytes + given->size, is_set);
  return sets_more ? std::nullopt : std::optional(request);
}

void build_as_requested(cl_context context, cl_device_id device, const clshim_build_request& request,
                        cache::Built& built) try {
  if (request.why_not_stored != nullptr) *request.why_not_stored = nullptr;
  cache::build_program(context, device, request, built);
  if (request.why_not_stored != nullptr && built.uncached) {
    *request.why_not_stored = text_for_caller(cache::sentence_of(*built.uncached));
  }
} catch (const std::exception&) {
  note_caught_exception();
  if (built.program == nullptr) built.status = CL_OUT_OF_HOST_MEMORY;
}

}  // namespace

cl_program clshim_build_program(cl_context context, cl_device_id device, const clshim_build_request* request,
                                cl_bool* from_cache, cl_int* errcode_ret) {
  cache::Built built;
  if (const std::optional<clshim_build_request> understood = read_request(request)) {
    build_as_requested(context, device, *understood, built);
  } else {
    built.status = CL_INVALID_VALUE;
  }
  if (from_cache != nullptr) *from_cache = built.is_from_cache ? CL_TRUE : CL_FALSE;
  if (errcode_ret != nullptr) *errcode_ret = built.status;
  return built.program;
}

cl_program clshim_build_cached(cl_context context, cl_device_id device, const char* source, const char* options,
                               const char* folder, cl_ulong max_bytes, cl_bool* from_cache, cl_int* errcode_ret) {
  clshim_build_request request{};
  request.size = sizeof request;
  request.source_count = 1;
  request.sources = &source;
  request.options = options;
  request.folder = folder;
  request.max_bytes = max_bytes;
  return clshim_build_program(context, device, &request, from_cache, errcode_ret);
}
