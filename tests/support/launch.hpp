// Starts of another program that run while the test goes on. POSIX only.
#pragma once

#include <list>

#include "support/child.hpp"
#include "support/starts.hpp"

namespace test {

// Starts the program, and ends it once a fake has made the folder "reached".
inline void interrupt_a_start(int signal = SIGKILL, const Strings& command = {TEST_START_CLIENT}) {
  remove_file("reached");
  Child victim(command);
  wait_until([] { return exists(path("reached")); });
  EXPECT_TRUE(victim.end_with(signal));
}

inline Strings start_together(size_t count) {
  std::list<Child> all;
  for (size_t i = 0; i < count; ++i) all.emplace_back(Strings{TEST_START_CLIENT}, "output" + std::to_string(i));
  for (Child& child : all) child.wait();
  Strings outcomes(count);
  for (size_t i = 0; i < count; ++i) outcomes[i] = outcome_of(read_file(path("output" + std::to_string(i))));
  return outcomes;
}

}  // namespace test
