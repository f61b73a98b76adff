// The program cache in the C API.
#include <algorithm>
#include <cstddef>
#include <cstring>

#include "kit/cache/program_cache.hpp"
#include "kit/exceptions.hpp"
#include "kit/owned_text.hpp"

using namespace clshim_impl;

namespace {

// A program that was built with an earlier header lacks our last members. One with a later header may have more, which
// it must leave unset.
std::optional<clshim_build_request> read_request(const clshim_build_request* given) {
  constexpr std::size_t kFirstSize = offsetof(clshim_build_request, key);
  if (given == nullptr || given->size < kFirstSize) return std::nullopt;
  clshim_build_request request{};
  const std::size_t known = given->size < sizeof request ? kFirstSize : sizeof request;
  std::memcpy(&request, given, known);
  const auto* const bytes = reinterpret_cast<const char*>(given);
  const bool sets_more = std::any_of(bytes + known, bytes + given->size, [](char byte) { return byte != 0; });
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
  const clshim_build_request request = {sizeof request, 1,         &source, nullptr, options,
                                        folder,         max_bytes, nullptr, 0,       nullptr};
  return clshim_build_program(context, device, &request, from_cache, errcode_ret);
}
