#pragma once

#include <optional>
#include <string_view>

namespace clshim_impl {

// As CL_TARGET_OPENCL_VERSION writes it: 120 is OpenCL 1.2.
using Version = unsigned;
inline constexpr Version kOldestVersion = 100;
inline constexpr Version kAnyVersion = 9990;

// The settings max_version and assume_version.
struct VersionSettings {
  Version max = kAnyVersion;
  Version assumed = 0;  // none
};

// "1.2", and nothing else around it.
std::optional<Version> parse_version(std::string_view text);

// "OpenCL 1.2 and the vendor's words", as platforms and devices report it.
std::optional<Version> parse_reported_version(std::string_view text);

}  // namespace clshim_impl
