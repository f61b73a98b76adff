#include "kit/cache/program_cache.hpp"

#include <cstring>

#include "core/log.hpp"
#include "kit/cache/binaries.hpp"
#include "kit/cache/cache_file.hpp"
#include "kit/cache/includes.hpp"
#include "kit/cache/key.hpp"
#include "kit/opencl.hpp"
#include "kit/os/files.hpp"
#include "kit/strings.hpp"

namespace clshim_impl::cache {
namespace {

constexpr cl_ulong kDefaultMaxBytes = cl_ulong{256} << 20;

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

class CachedBuild {
 public:
  CachedBuild(cl_context context, cl_device_id device, const clshim_build_request& request, std::string source)
      : context_(context),
        device_(device),
        request_(request),
        source_(std::move(source)),
        options_(request.options != nullptr ? request.options : ""),
        folder_(request.folder != nullptr ? request.folder : store::own_folder(store::chosen_cache_dir(), "programs")),
        max_bytes_(request.max_bytes != 0 ? request.max_bytes : kDefaultMaxBytes),
        cache_(folder_, "program3", max_bytes_),
        includes_(current_includes()),
        key_(key_of(device, source_, options_, includes_.contents)) {}

  // Null unless there is a sound entry.
  cl_program from_cache() const {
    const auto binary = includes_.doubt || request_.flags != 0 ? std::nullopt : cache_.read(key_);
    if (binary) cache_.mark_used(key_);
    return binary ? from_binary(context_, device_, *binary, options_.c_str()) : nullptr;
  }

  cl_program from_source(cl_int& status) const {
    // A driver's own cache may know the source and the options alone.
    const std::string options = includes_.contents.empty()
                                    ? options_
                                    : concat({options_, " -DCLSHIM_INCLUDES_", hex(checksum(includes_.contents))});
    cl_program program = opencl().clCreateProgramWithSource(
        context_, request_.source_count, const_cast<const char**>(request_.sources), request_.lengths, &status);
    if (status == CL_SUCCESS) status = opencl().clBuildProgram(program, 1, &device_, options.c_str(), nullptr, nullptr);
    return program;
  }

  std::optional<Uncached> keep(cl_program program) const {
    using Cause = Uncached::Cause;
    if ((request_.flags & CLSHIM_CACHE_BYPASS) != 0) return {{Cause::bypassed}};
    if (includes_.doubt) return includes_.doubt;
    if (folder_.empty()) return {{Cause::no_folder}};
    if (current_includes().contents != includes_.contents) return {{Cause::changed}};
    const std::string binary = binary_of(program, device_);
    if (binary.empty()) return {{Cause::no_binary}};
    if (loses_argument_info(program, binary)) return {{Cause::loses_argument_info}};
    if (cache_.write(key_, binary)) return std::nullopt;
    if (!cache_.has_room_for(key_, binary)) return {{Cause::too_large, decimal(max_bytes_)}};
    const std::string nearest = store::nearest_existing(folder_);
    if (os::file_info(nearest).kind == os::FileKind::regular) return {{Cause::not_a_folder, nearest}};
    return {{Cause::unwritable, folder_}};
  }

 private:
  Includes current_includes() const {
    const bool has_key = request_.key != nullptr && *request_.key != '\0';
    return has_key ? Includes{concat({"key ", request_.key}), std::nullopt}
                   : read_includes(source_, all_options(options_));
  }

  // OpenCL promises it only for a program from source. Some drivers' binaries keep it all the same, so this one is
  // tried.
  bool loses_argument_info(cl_program program, const std::string& binary) const {
    if (!contains(all_options(options_), "-cl-kernel-arg-info") || !has_argument_info(program)) return false;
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
  std::string folder_;
  cl_ulong max_bytes_;
  store::CacheFolder cache_;
  Includes includes_;
  std::string key_;
};

}  // namespace

void build_program(cl_context context, cl_device_id device, const clshim_build_request& request, Built& built) {
  constexpr cl_bitfield kKnownFlags = CLSHIM_CACHE_REBUILD | CLSHIM_CACHE_BYPASS;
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
  if (built.uncached && built.uncached->cause != Uncached::Cause::bypassed) {
    log(CLSHIM_LOG_WARN, {"the program is not cached: ", sentence_of(*built.uncached)});
  }
}

}  // namespace clshim_impl::cache
