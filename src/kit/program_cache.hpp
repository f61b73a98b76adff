// The program cache.
#pragma once

#include <CL/cl.h>
#include <clshim/kit.h>

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/base.hpp"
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

// ---- Keys ----
// What a built program depends on, apart from the libraries that build it.

// A digest of `inputs`, and of all that the device and its platform say that could change a build.
std::string key_of(cl_device_id device, TextParts inputs);

// The SHA-256 digest of FIPS 180-4, as 64 hexadecimal digits.
std::string sha256(std::string_view bytes);

// ---- Binaries ----
// From a built program to its binary, and back.

// Empty if the driver gives none.
std::string binary_of(cl_program program, cl_device_id device);

// Null if the driver refuses it.
cl_program from_binary(cl_context context, cl_device_id device, const std::string& binary, const char* options);

// Whether any kernel knows the name of its first argument.
bool has_argument_info(cl_program program);

// ---- Storage ----
// Where a request's entries are kept: in a folder, or with the application's callbacks.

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

}  // namespace clshim_impl::cache
