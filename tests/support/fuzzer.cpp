// The entry point for libFuzzer; .ci/run has the command.
#include <cstdio>
#include <cstdlib>

#include "support/parser_properties.hpp"

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  const std::string broken = test::broken_property({data, size});
  if (broken.empty()) return 0;
  std::fprintf(stderr, "broken: %s\n", broken.c_str());
  std::abort();
}
