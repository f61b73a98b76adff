#include "kit/cache/program_cache.hpp"

#include <cstring>

#include "core/log.hpp"
#include "core/owner.hpp"
#include "kit/cache/binaries.hpp"
#include "kit/cache/driver_variables.hpp"
#include "kit/cache/includes.hpp"
#include "kit/cache/key.hpp"
#include "kit/cache/library_stamps.hpp"
#include "kit/cache/sha256.hpp"
#include "kit/cache/storage.hpp"
#include "kit/opencl.hpp"
#include "kit/os/files.hpp"
#include "kit/queries.hpp"
#include "kit/strings.hpp"

namespace clshim_impl::cache {
namespace {

using Cause = Uncached::Cause;

// Nothing if a string is missing.
std::optional<std::string> joined_sources(const clshim_build_request& request) {
  if (request.source_count == 0 || request.sources == nullptr) return std::nullopt;
  std::string source;
  for (cl_uint i = 0; i < request.source_count; ++i) {
    if (request.sources[i] == nullptr) return std::nullopt;
    const bool has_length = request.lengths != nullptr && request.lengths[i] != 0;
    source.append(request.sources[i], has_length ? request.lengths[i] : std::strlen(request.sources[i]));
  }
  return source;
}

// A layer has settings of its own, so there is no telling what it does to a build.
bool is_behind_layer(cl_device_id device) {
  const core::Platform* const platform =
      core::find_platform(query_value<cl_platform_id>(opencl().clGetDeviceInfo, device, CL_DEVICE_PLATFORM));
  return core::has_layers() || (platform != nullptr && platform->source.is_behind_layer);
}

constexpr char kArgumentInfo[] = "-cl-kernel-arg-info";

std::string options_of(const clshim_build_request& request, cl_device_id device) {
  const bool adds_info = (request.flags & CLSHIM_CACHE_ARG_INFO) != 0 &&
                         clshim_query_support(device, "clGetKernelArgInfo", nullptr) == CLSHIM_SUPPORT_NATIVE;
  return concat(
      {request.options != nullptr ? request.options : "", adds_info ? " " : "", adds_info ? kArgumentInfo : ""});
}

// An entry's content is the stamps of the libraries that built it, a zero byte, and the binary.
class CachedBuild {
 public:
  CachedBuild(cl_context context, cl_device_id device, const clshim_build_request& request, std::string source)
      : context_(context),
        device_(device),
        request_(request),
        source_(std::move(source)),
        options_(options_of(request, device)),
        variables_(read_driver_variables()),
        includes_(current_includes()),
        doubt_(is_behind_layer(device) ? Uncached{Cause::behind_layer} : includes_.doubt),
        key_(key_of(device,
                    {os::file_name(clshim_library_path()), variables_.all, options_, source_, includes_.contents})),
        storage_(request) {}

  // Null unless there is a sound entry.
  cl_program from_cache() const {
    const bool must_build = doubt_ || (request_.flags & (CLSHIM_CACHE_REBUILD | CLSHIM_CACHE_BYPASS)) != 0;
    const std::string content = must_build ? "" : storage_.read(key_).value_or("");
    const std::size_t stamps_end = content.find('\0');
    if (stamps_end == std::string::npos || !are_libraries_unchanged(content.c_str())) return nullptr;
    return from_binary(context_, device_, content.substr(stamps_end + 1), options_.c_str());
  }

  cl_program from_source(cl_int& status) const {
    // A driver's own cache may know the source and the options alone.
    const std::string options =
        includes_.contents.empty() ? options_ : concat({options_, " -DCLSHIM_INCLUDES_", sha256(includes_.contents)});
    cl_program program = opencl().clCreateProgramWithSource(
        context_, request_.source_count, const_cast<const char**>(request_.sources), request_.lengths, &status);
    if (status != CL_SUCCESS) return program;
    if (request_.before_compiling != nullptr) request_.before_compiling(request_.user_data);
    status = opencl().clBuildProgram(program, 1, &device_, options.c_str(), nullptr, nullptr);
    return program;
  }

  std::optional<Uncached> keep(cl_program program) const {
    if ((request_.flags & CLSHIM_CACHE_BYPASS) != 0) return {{Cause::bypassed}};
    if (auto reason = storage_.why_read_only()) return reason;
    if (doubt_) return doubt_;
    if (current_includes().contents != includes_.contents) return {{Cause::changed}};
    const std::string binary = binary_of(program, device_);
    if (binary.empty()) return {{Cause::no_binary}};
    if (contains(source_, "kernel") && contains(binary, source_)) return {{Cause::binary_holds_source}};
    if (loses_argument_info(program, binary)) return {{Cause::loses_argument_info}};
    return storage_.write(key_, stamp_loaded_libraries() + '\0' + binary);
  }

 private:
  Includes current_includes() const {
    const bool has_key = request_.key != nullptr && *request_.key != '\0';
    return has_key ? Includes{concat({"key ", request_.key}), std::nullopt}
                   : read_includes(source_, options_ + variables_.options);
  }

  // OpenCL promises it only for a program from source. Some drivers' binaries keep it all the same, so this one is
  // tried.
  bool loses_argument_info(cl_program program, const std::string& binary) const {
    const std::string own_options = concat({request_.options != nullptr ? request_.options : "", variables_.options});
    if (!contains(own_options, kArgumentInfo) || !has_argument_info(program)) return false;
    cl_program copy = from_binary(context_, device_, binary, options_.c_str());
    const bool is_lost = copy == nullptr || !has_argument_info(copy);
    if (copy != nullptr) opencl().clReleaseProgram(copy);
    return is_lost;
  }

  cl_context context_;
  cl_device_id device_;
  const clshim_build_request& request_;
  std::string source_;
  std::string options_;
  DriverVariables variables_;
  Includes includes_;
  std::optional<Uncached> doubt_;
  std::string key_;
  Storage storage_;
};

}  // namespace

void build_program(cl_context context, cl_device_id device, const clshim_build_request& request, Built& built) {
  constexpr cl_bitfield kKnownFlags = CLSHIM_CACHE_REBUILD | CLSHIM_CACHE_BYPASS | CLSHIM_CACHE_ARG_INFO;
  std::optional<std::string> source = (request.flags & ~kKnownFlags) == 0 ? joined_sources(request) : std::nullopt;
  if (!source || device == nullptr) {
    built.status = source ? CL_INVALID_DEVICE : CL_INVALID_VALUE;
    return;
  }
  const CachedBuild build(context, device, request, std::move(*source));
  built.program = build.from_cache();
  built.is_from_cache = built.program != nullptr;
  if (built.is_from_cache) {
    built.uncached.reset();
    return;
  }
  built.program = build.from_source(built.status);
  if (built.status != CL_SUCCESS) return;
  built.uncached = build.keep(built.program);
  if (built.uncached && !built.uncached->is_asked_for()) {
    log(CLSHIM_LOG_WARN, {"the program is not cached: ", sentence_of(*built.uncached)});
  }
}

}  // namespace clshim_impl::cache
