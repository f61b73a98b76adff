// Building a program, from a stored binary where one still holds.
#include "kit/program_cache.hpp"

#include <cstring>

#include "kit/base.hpp"
#include "kit/os.hpp"

namespace clshim_impl::cache {
namespace {

// ---- Keys ----

// A digest of `inputs`, and of all that the device and its platform say that could change a build.
std::string key_of(cl_device_id device, TextParts inputs) {
  std::string all = decimal(sizeof(void*));
  const auto add = [&](std::string_view part) { all += concat({" ", decimal(part.size()), ":", part}); };
  auto* const platform = query_value<cl_platform_id>(opencl().clGetDeviceInfo, device, CL_DEVICE_PLATFORM);
  for (const cl_platform_info name : {CL_PLATFORM_NAME, CL_PLATFORM_VERSION}) {
    add(query_text(opencl().clGetPlatformInfo, platform, name));
  }
  for (const cl_device_info name : {CL_DEVICE_VENDOR, CL_DEVICE_NAME, CL_DEVICE_VERSION, CL_DRIVER_VERSION,
                                    CL_DEVICE_OPENCL_C_VERSION, CL_DEVICE_EXTENSIONS}) {
    add(query_text(opencl().clGetDeviceInfo, device, name));
  }
  // It defines __IMAGE_SUPPORT__.
  add(decimal(query_value<cl_bool>(opencl().clGetDeviceInfo, device, CL_DEVICE_IMAGE_SUPPORT)));
  for (const std::string_view input : inputs) add(input);
  return sha256(all);
}

// ---- Binaries ----

// Empty if the driver gives none.
std::string binary_of(cl_program program, cl_device_id device) {
  const auto devices = query_list<cl_device_id>(opencl().clGetProgramInfo, program, CL_PROGRAM_DEVICES);
  std::vector<size_t> sizes = query_list<size_t>(opencl().clGetProgramInfo, program, CL_PROGRAM_BINARY_SIZES);
  // PoCL 3.1 lists every device of the context, but only the binary that was built.
  const auto index =
      sizes.size() == 1 ? 0 : static_cast<size_t>(std::find(devices.begin(), devices.end(), device) - devices.begin());
  if (index >= sizes.size()) return {};
  // Room for every device's binary, as some drivers write through null entries.
  sizes.resize(std::max(sizes.size(), devices.size()));
  std::vector<std::string> binaries(sizes.size());
  std::vector<char*> targets(sizes.size());
  for (size_t i = 0; i < sizes.size(); ++i) targets[i] = binaries[i].assign(sizes[i], '\0').data();
  const cl_int status =
      opencl().clGetProgramInfo(program, CL_PROGRAM_BINARIES, targets.size() * sizeof(char*), targets.data(), nullptr);
  return status == CL_SUCCESS ? binaries[index] : std::string();
}

// Null if the driver refuses it.
cl_program from_binary(cl_context context, cl_device_id device, const std::string& binary, const char* options) {
  const auto* bytes = reinterpret_cast<const unsigned char*>(binary.data());
  const size_t size = binary.size();
  cl_program program = opencl().clCreateProgramWithBinary(context, 1, &device, &size, &bytes, nullptr, nullptr);
  if (program == nullptr || opencl().clBuildProgram(program, 1, &device, options, nullptr, nullptr) == CL_SUCCESS) {
    return program;
  }
  opencl().clReleaseProgram(program);
  return nullptr;
}

// Whether any kernel knows the name of its first argument.
bool has_argument_info(cl_program program) {
  bool has_info = false;
  for (cl_kernel kernel : query_handles<cl_kernel>(opencl().clCreateKernelsInProgram, program)) {
    std::size_t size = 0;
    has_info =
        has_info ||
        (opencl().clGetKernelArgInfo(kernel, 0, CL_KERNEL_ARG_NAME, 0, nullptr, &size) == CL_SUCCESS && size > 1);
    opencl().clReleaseKernel(kernel);
  }
  return has_info;
}

// ---- Storage ----

class Storage {
 public:
  explicit Storage(const clshim_build_request& request);

  std::optional<std::string> read(std::string_view key) const;

  // Nothing if entries can be written.
  std::optional<Uncached> why_read_only() const;

  // Nothing on success.
  std::optional<Uncached> write(std::string_view key, std::string_view content) const;

 private:
  const clshim_build_request& request_;
  bool has_callbacks_;
  std::string folder_;
  cl_ulong max_bytes_;
  store::CacheFolder cache_;
};

using Cause = Uncached::Cause;

constexpr char kFormat[] = "program5";
constexpr cl_ulong kDefaultMaxBytes = cl_ulong{256} << 20;

// A program with a limit of its own gets a folder of its own, so that the limit removes nobody else's entries.
std::string folder_of(const clshim_build_request& request) {
  if (request.folder != nullptr) return request.folder;
  const std::string shared = store::own_folder(store::chosen_cache_dir(), "programs");
  const bool is_shared = shared.empty() || request.max_bytes == 0 || request.max_bytes == kDefaultMaxBytes;
  return is_shared ? shared : concat({shared, "/of-", os::file_name(os::executable_path())});
}

Storage::Storage(const clshim_build_request& request)
    : request_(request),
      has_callbacks_(request.load != nullptr || request.store != nullptr),
      folder_(has_callbacks_ ? "" : folder_of(request)),
      max_bytes_(request.max_bytes != 0 ? request.max_bytes : kDefaultMaxBytes),
      cache_(folder_, kFormat, max_bytes_) {}

std::optional<std::string> Storage::read(std::string_view key) const {
  if (request_.load == nullptr) {
    std::optional<std::string> content = cache_.read(key);
    if (content) cache_.mark_used(key);
    return content;
  }
  const std::string name = store::name_of_entry(key, kFormat);
  std::string entry;
  const std::size_t size = request_.load(name.c_str(), entry.data(), 0, request_.user_data);
  if (size == 0 || size > max_bytes_) return std::nullopt;
  entry.resize(size);
  request_.load(name.c_str(), entry.data(), size, request_.user_data);
  return store::content_of_entry(entry, key);
}

std::optional<Uncached> Storage::why_read_only() const {
  if (has_callbacks_ && request_.store == nullptr) return {{Cause::read_only}};
  if (!has_callbacks_ && folder_.empty()) return {{Cause::no_folder}};
  return std::nullopt;
}

std::optional<Uncached> Storage::write(std::string_view key, std::string_view content) const {
  if (!has_callbacks_ && cache_.write(key, content)) return std::nullopt;
  const std::string entry = store::make_entry(key, content);
  if (entry.size() > max_bytes_) return {{Cause::too_large, decimal(max_bytes_)}};
  if (has_callbacks_) {
    const std::string name = store::name_of_entry(key, kFormat);
    if (request_.store(name.c_str(), entry.data(), entry.size(), request_.user_data) != CL_FALSE) return std::nullopt;
    return {{Cause::store_failed}};
  }
  const std::string nearest = store::nearest_existing(folder_);
  if (os::is_file(nearest)) return {{Cause::not_a_folder, nearest}};
  return {{Cause::unwritable, folder_}};
}

// ---- Building ----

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

const core::Platform* platform_of(cl_device_id device) {
  return core::find_platform(query_value<cl_platform_id>(opencl().clGetDeviceInfo, device, CL_DEVICE_PLATFORM));
}

// A layer has settings of its own, so there is no telling what it does to a build.
bool is_behind_layer(cl_device_id device) {
  const core::Platform* const platform = platform_of(device);
  static const bool has_layers = core::has_layers();  // loaders look only once too
  return has_layers || (platform != nullptr && platform->source.is_behind_layer);
}

std::string driver_of(cl_device_id device) {
  const core::Platform* const platform = platform_of(device);
  return platform != nullptr ? core::file_of_driver(*platform).c_str() : "";
}

cl_program pass_over(TextParts why) {
  if (is_logged(CLSHIM_LOG_INFO)) log(CLSHIM_LOG_INFO, {"the program is compiled, because ", concat(why)});
  return nullptr;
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
    if (doubt_ || (request_.flags & (CLSHIM_CACHE_REBUILD | CLSHIM_CACHE_BYPASS)) != 0) return nullptr;
    const std::string content = storage_.read(key_).value_or("");
    const std::size_t stamps_end = content.find('\0');
    if (stamps_end == std::string::npos)
      return pass_over({"the cache has no entry for this source, device, options and variables"});
    const std::string changed = find_changed_library(driver_of(device_), content.substr(0, stamps_end));
    if (!changed.empty()) return pass_over({changed, " has changed, or another file would be opened in its place"});
    cl_program program = from_binary(context_, device_, content.substr(stamps_end + 1), options_.c_str());
    return program != nullptr ? program : pass_over({"the driver refuses the stored binary"});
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

  std::optional<Uncached> keep(cl_program program, const BeforeBuild& before) const {
    if ((request_.flags & CLSHIM_CACHE_BYPASS) != 0) return {{Cause::bypassed}};
    if (auto reason = storage_.why_read_only()) return reason;
    if (doubt_) return doubt_;
    if (current_includes().contents != includes_.contents) return {{Cause::changed}};
    const std::string binary = binary_of(program, device_);
    if (binary.empty()) return {{Cause::no_binary}};
    if (contains(source_, "kernel") && contains(binary, source_)) return {{Cause::binary_holds_source}};
    if (loses_argument_info(program, binary)) return {{Cause::loses_argument_info}};
    return storage_.write(key_, stamp_libraries(driver_of(device_), before) + '\0' + binary);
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
  const BeforeBuild before;
  built.program = build.from_source(built.status);
  if (built.status != CL_SUCCESS) return;
  built.uncached = build.keep(built.program, before);
  if (built.uncached && !built.uncached->is_asked_for()) {
    log(CLSHIM_LOG_WARN, {"the program is not cached: ", sentence_of(*built.uncached)});
  }
}

namespace {

// ---- Reasons not to store ----

const char* sentence_for(Uncached::Cause cause) {
  switch (cause) {
    case Uncached::Cause::construct:
      return "only a compiler can tell the effect of {}";
    case Uncached::Cause::option:
      return "the option {} leaves it unclear which files are read";
    case Uncached::Cause::unresolved:
      return "the included file {} is in none of the folders that -I names";
    case Uncached::Cause::unreadable:
      return "the included file {} cannot be read, or takes the includes beyond 64 MiB";
    case Uncached::Cause::changed:
      return "an included file changed during the build";
    case Uncached::Cause::bypassed:
      return "the request bypasses the cache";
    case Uncached::Cause::read_only:
      return "the request has no store callback";
    case Uncached::Cause::store_failed:
      return "the request's store callback failed";
    case Uncached::Cause::behind_layer:
      return "a layer or a preloaded library may change what is built";
    case Uncached::Cause::binary_holds_source:
      return "the driver's binary holds the source";
    case Uncached::Cause::not_built:
      return "it did not build";
    case Uncached::Cause::loses_argument_info:
      return "this driver's binaries lose what -cl-kernel-arg-info asks for";
    case Uncached::Cause::not_a_folder:
      return "{} is a file and not a folder";
    case Uncached::Cause::no_binary:
      return "the driver gives no binary";
    case Uncached::Cause::no_folder:
      return "this process has no cache folder";
    case Uncached::Cause::too_large:
      return "it is larger than the cache's {} bytes";
    default:
      return "the folder {} cannot be written, or its disk is full";
  }
}

}  // namespace

std::string sentence_of(const Uncached& why) {
  return printable(replace_all(sentence_for(why.cause), "{}", why.subject));
}

}  // namespace clshim_impl::cache
