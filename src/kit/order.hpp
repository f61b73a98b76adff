#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <vector>

namespace clshim_impl {

// The positions of `keys`, from that of the lowest to that of the highest. Equal keys keep their order.
inline std::vector<std::size_t> ascending_order(const std::vector<std::int64_t>& keys) {
  std::vector<std::size_t> positions(keys.size());
  std::iota(positions.begin(), positions.end(), 0);
  std::sort(positions.begin(), positions.end(),
            [&](std::size_t a, std::size_t b) { return keys[a] != keys[b] ? keys[a] < keys[b] : a < b; });
  return positions;
}

}  // namespace clshim_impl
