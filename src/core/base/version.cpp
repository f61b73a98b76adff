#include "core/base/version.hpp"

#include "core/base/text.hpp"

namespace clshim_impl {
namespace {

std::optional<Version> take_version(std::string_view& text) {
  const auto major = parse_number(take_leading(text, kDigits));
  const bool has_dot = take_leading(text, ".").size() == 1;
  const auto minor = parse_number(take_leading(text, kDigits));
  if (!major || !has_dot || !minor || *major < 1 || *major > 99) return std::nullopt;
  return static_cast<Version>(*major * 100 + std::min<std::uint64_t>(*minor, 9) * 10);
}

}  // namespace

std::optional<Version> parse_version(std::string_view text) {
  const std::optional<Version> version = take_version(text);
  return text.empty() ? version : std::nullopt;
}

std::optional<Version> parse_reported_version(std::string_view text) {
  std::string_view rest = trim(text_after(text, "OpenCL"));
  return starts_with(trim(text), "OpenCL") ? take_version(rest) : std::nullopt;
}

}  // namespace clshim_impl
