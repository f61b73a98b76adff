#pragma once

#include <clshim/cpp/context.hpp>

namespace clshim {

struct Program : Handle<cl_program> {
  using Handle::Handle;

  // Builds for `device`, with the arguments' types where the driver has them. A failed build's Error carries the log.
  static Program build(const Context& context, const Device& device, const std::string& source,
                       const std::string& options = {}) {
    const char* text = source.c_str();
    Program program(adopt, detail::create("clCreateProgramWithSource", clCreateProgramWithSource, context.get(), 1U,
                                          &text, nullptr));
    cl_device_id raw = device.get();
    const bool has_types = device.support("clGetKernelArgInfo") == CLSHIM_SUPPORT_NATIVE;
    const std::string all_options = (has_types ? "-cl-kernel-arg-info " : "") + options;
    program.check_build(clBuildProgram(program.get(), 1, &raw, all_options.c_str(), nullptr, nullptr), device);
    return program;
  }

  template <cl_program_info Name>
  auto info() const {
    if constexpr (Name == CL_PROGRAM_BINARIES) {
      return binaries<typename detail::Info<detail::Asked::program, Name>::Type>();
    } else {
      return detail::info<detail::Asked::program, Name>("clGetProgramInfo", clGetProgramInfo, get());
    }
  }

  template <cl_program_build_info Name>
  auto build_info(const Device& device) const {
    return detail::info<detail::Asked::build, Name>("clGetProgramBuildInfo", clGetProgramBuildInfo, get(),
                                                    device.get());
  }

 private:
  friend struct ProgramCache;

  void check_build(cl_int status, const Device& device) const {
    if (status == CL_SUCCESS) return;
    std::string log;
    try {
      log = build_info<CL_PROGRAM_BUILD_LOG>(device);
    } catch (const Error&) {  // the build's own error matters more
    }
    throw Error(status, "clBuildProgram", log);
  }

  // The one query whose answer the caller must allocate piece by piece.
  template <class Binaries>
  Binaries binaries() const {
    // This depends on the template's type, so that it is compiled only on use.
    constexpr cl_uint kSizes = sizeof(Binaries) != 0 ? CL_PROGRAM_BINARY_SIZES : 0;
    Binaries all;
    std::vector<typename Binaries::value_type::pointer> targets;
    for (const size_t size : info<kSizes>()) targets.push_back(all.emplace_back(size).data());
    check(clGetProgramInfo(get(), CL_PROGRAM_BINARIES, targets.size() * sizeof(void*), targets.data(), nullptr),
          "clGetProgramInfo");
    return all;
  }
};

// Keeps built programs on disk. Any fault in an entry means a build from source.
struct ProgramCache {
  std::string folder = {};  // empty: the user's cache
  cl_ulong max_bytes = 0;   // 0: 256 MiB
  std::string key = {};     // vouches for the included files, as in clshim_build_request
  cl_bitfield flags = 0;    // CLSHIM_CACHE_REBUILD or CLSHIM_CACHE_BYPASS

  // `why_not_stored` is left empty if the cache holds the program.
  Program build(const Context& context, const Device& device, const std::string& source,
                const std::string& options = {}, bool* was_cached = nullptr,
                std::string* why_not_stored = nullptr) const {
    const char* text = source.c_str();
    detail::OwnedText reason;
    clshim_build_request request{};
    request.size = sizeof request;
    request.source_count = 1;
    request.sources = &text;
    request.options = options.c_str();
    request.folder = folder.empty() ? nullptr : folder.c_str();
    request.max_bytes = max_bytes;
    request.key = key.c_str();
    request.flags = flags | CLSHIM_CACHE_ARG_INFO;
    request.why_not_stored = &reason.text;
    cl_bool hit = CL_FALSE;
    cl_int status = CL_SUCCESS;
    Program program(adopt, clshim_build_program(context.get(), device.get(), &request, &hit, &status));
    if (!program) check(status, "clCreateProgramWithSource");
    program.check_build(status, device);
    if (was_cached != nullptr) *was_cached = hit != CL_FALSE;
    if (why_not_stored != nullptr) *why_not_stored = reason.or_else("");
    return program;
  }

  // From a vector or an array of strings, as if they were joined.
  template <class Strings = std::vector<std::string>>
  Program build_sources(const Context& context, const Device& device, const Strings& sources,
                        const std::string& options = {}, bool* was_cached = nullptr,
                        std::string* why_not_stored = nullptr) const {
    std::string source;
    for (const auto& part : sources) source += part;
    return build(context, device, source, options, was_cached, why_not_stored);
  }
};

}  // namespace clshim
