#include <algorithm>
#include <atomic>
#include <system_error>
#include <thread>

#include "photo/engine.hpp"

namespace photo {

void for_each_row(std::size_t rows, const std::function<void(std::size_t)>& work) {
  // Starting a thread costs about as much as copying a few dozen rows.
  constexpr std::size_t kLeastRowsPerThread = 128;
  constexpr std::size_t kRowsAtOnce = 16;
  std::atomic<std::size_t> next{0};
  const auto take_rows = [&] {
    for (std::size_t first = 0; (first = next.fetch_add(kRowsAtOnce)) < rows;) {
      for (std::size_t y = first; y < std::min(rows, first + kRowsAtOnce); ++y) work(y);
    }
  };
  std::vector<std::thread> helpers;
  try {
    const std::size_t count = std::min<std::size_t>(std::thread::hardware_concurrency(), rows / kLeastRowsPerThread);
    while (helpers.size() + 1 < count) helpers.emplace_back(take_rows);
  } catch (const std::system_error&) {  // fewer threads do the same work
  }
  take_rows();
  for (std::thread& helper : helpers) helper.join();
}

}  // namespace photo
