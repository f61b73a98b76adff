#include "kit/choice/comparison.hpp"

#include <algorithm>

#include "kit/choice/product.hpp"
#include "kit/strings.hpp"

namespace clshim_impl::choice {
namespace {

constexpr char kSigns[] = "<>=!";

// How what the device has stands to what is wanted.
enum class Order { less, equal, greater, unknown, malformed };

Order order_of(std::uint64_t has, std::uint64_t wanted) {
  return has < wanted ? Order::less : has > wanted ? Order::greater : Order::equal;
}

// Takes a number off `version`, with the dot after it or the p of Mali's r32p1. Where its numbers have ended, that is
// 0.
std::uint64_t next_number(std::string_view& version) {
  const std::uint64_t number = parse_number(take_leading(version, kDigits)).value_or(0);
  if (take_leading(version, ".p").size() != 1) version = {};
  return number;
}

// Over as many numbers as `wanted` has.
Order compare_versions(std::string_view version, std::string_view wanted) {
  if (wanted.empty() || !is_digit(wanted[0]) || wanted.find_first_not_of(".p0123456789") != std::string_view::npos) {
    return Order::malformed;
  }
  version.remove_prefix(std::min(version.find_first_of(kDigits), version.size()));
  Order order = version.empty() ? Order::unknown : Order::equal;
  while (!wanted.empty() && order == Order::equal) order = order_of(next_number(version), next_number(wanted));
  return order;
}

// `wanted` is such as 512m or 1.5 gib.
Order compare_sizes(std::uint64_t bytes, std::string_view wanted) {
  const std::optional<std::uint64_t> whole = parse_number(take_leading(wanted, kDigits));
  const std::string_view decimals = take_leading(wanted, ".").empty() ? "" : take_leading(wanted, kDigits);
  take_leading(wanted, " ");
  const std::size_t power = wanted.empty() ? 0 : std::string_view("kmgt").find(wanted[0]) + 1;
  const std::string_view rest = wanted.substr(power == 0 ? 0 : 1);
  const std::uint64_t unit = std::uint64_t{1} << (10 * power);
  if (!whole || *whole >= UINT64_MAX / unit || !(rest.empty() || rest == "b" || rest == "ib")) return Order::malformed;
  // Whoever writes memory>=512 does not mean bytes.
  if (wanted.empty() && *whole != 0 && *whole < (1U << 20U)) return Order::malformed;

  std::uint64_t fraction = 0;
  for (auto digit = decimals.rbegin(); digit != decimals.rend(); ++digit)
    fraction = ((*digit - '0') * unit + fraction) / 10;
  return order_of(bytes, *whole * unit + fraction);
}

Order compare(std::string_view property, std::string_view wanted, const DeviceReport& device) {
  if (property == "memory") return compare_sizes(device.memory, wanted);
  if (property == "version") return compare_versions(version_text(device.api_version), wanted);
  if (property != "driver") return Order::malformed;
  const bool names_its_numbering = wanted[0] == 'e' || wanted[0] == 'r';
  return compare_versions(release_of(device, wanted), wanted.substr(names_its_numbering ? 1 : 0));
}

}  // namespace

std::optional<bool> comparison_holds(std::string_view comparison, const DeviceReport& device) {
  const std::size_t first_sign = comparison.find_first_of(kSigns);
  const std::string_view property = trim(comparison.substr(0, first_sign));
  comparison.remove_prefix(first_sign);
  const std::string_view relation = take_leading(comparison, kSigns);
  const std::string_view wanted = trim(comparison);
  if (wanted.empty() || !has_token("< <= = == != >= >", relation)) return std::nullopt;

  if (property == "has" && relation[0] == '=' && !contains(wanted, " ")) {
    return wanted == "images" ? device.has_images : has_token(lower_case(device.extensions), wanted);
  }
  switch (compare(property, wanted, device)) {
    case Order::less:
      return relation[0] == '<' || relation == "!=";
    case Order::equal:
      return relation.back() == '=' && relation != "!=";
    case Order::greater:
      return relation[0] == '>' || relation == "!=";
    case Order::unknown:
      return false;
    default:
      return std::nullopt;
  }
}

std::string own_value(std::string_view comparison, const DeviceReport& device) {
  if (starts_with(comparison, "memory")) return decimal(device.memory >> 20U) + " MiB";
  if (starts_with(comparison, "version")) return version_text(device.api_version);
  if (!starts_with(comparison, "driver")) return {};
  const std::string_view release = release_of(device, trim(comparison.substr(comparison.find_last_of(kSigns) + 1)));
  return release.empty() ? device.driver_version : std::string(release);
}

}  // namespace clshim_impl::choice
