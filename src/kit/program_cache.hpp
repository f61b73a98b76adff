// The program cache.
#pragma once

#include <CL/cl.h>
#include <clshim/kit.h>

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/base.hpp"
#include "kit/os.hpp"
#include "kit/store.hpp"

namespace clshim_impl::cache {

// ---- Reasons not to store ----
// Why a program is not in the cache after it was built.

struct Uncached {
  enum class Cause {
    construct,
    option,
    unresolved,
    unreadable,
    changed,
    bypassed,
    read_only,
    behind_layer,
    not_built,
    no_binary,
    binary_holds_source,
    loses_argument_info,
    no_folder,
    not_a_folder,
    too_large,
    store_failed,
    unwritable
  };
  bool is_asked_for() const { return cause == Cause::bypassed || cause == Cause::read_only; }

  Cause cause;
  std::string subject = {};
};

std::string sentence_of(const Uncached& why);

// ---- Building ----
// Built programs, kept for the next start.

struct Built {
  cl_program program = nullptr;  // also after a failed build, for its log
  cl_int status = CL_SUCCESS;
  bool is_from_cache = false;
  std::optional<Uncached> uncached = Uncached{Uncached::Cause::not_built};
};

// It may throw for lack of memory, and `built` then holds what has been made.
void build_program(cl_context context, cl_device_id device, const clshim_build_request& request, Built& built);

// ---- Included files ----
// The files that an OpenCL source may include.

inline constexpr std::size_t kMostIncludedBytes = std::size_t{64} << 20;

struct Directives {
  std::vector<std::string> names;  // of every #include, active or not
  std::string obscure;             // a construct whose effect cannot be told without a compiler, or empty
};
Directives find_directives(std::string_view source);

struct Includes {
  std::string contents;  // empty without includes
  std::optional<Uncached> doubt;
};

// Drivers search the folders in different orders. So this notes, for every place where one could look, whether a file
// is there and what it holds.
Includes read_includes(std::string_view source, std::string_view options);

// ---- The libraries of a build ----
// A driver's compiler is often a library of its own, which an update can replace while every version text stays.

struct BeforeBuild {
  BeforeBuild();

  std::vector<os::LoadedLibrary> libraries;
  std::int64_t time_ns;  // since 1970
};

// Those that a driver needs in order to compile, and not those of the host. `driver` is its file, or empty if unknown.
// The text holds no zero byte.
std::string stamp_libraries(const std::string& driver, const BeforeBuild& before);

// The first of them that is not the same now, or would not be once it is loaded; or empty. It looks once in a process.
std::string find_changed_library(const std::string& driver, const std::string& stamps);

// ---- Keys ----
// What a built program depends on, apart from the libraries that build it.

// The SHA-256 digest of FIPS 180-4, as 64 hexadecimal digits.
std::string sha256(std::string_view bytes);

}  // namespace clshim_impl::cache
