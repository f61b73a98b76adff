// The entry point for libFuzzer; .ci/run has the command.
#include <cstdio>
#include <cstdlib>
#include <sstream>

#include "photo/png_chunks.hpp"
#include "support/parser_properties.hpp"

namespace {

std::string broken_property_of_png(const std::string& input) {
  const std::string length = {0, 0, 0, static_cast<char>(input.size() / 2)};
  for (const std::string& start : {std::string(), length + "tEXt", length + "zTXt", length + "iTXt"}) {
    std::istringstream file(std::string(8, ' ').append(start).append(input));
    const photo::PngChunks chunks = photo::read_png_chunks(file);
    if (!start.empty() && chunks.texts.empty()) return "a text chunk has a keyword";
    if (chunks.by_type.size() > input.size() / 12 + 2) return "a chunk takes twelve bytes";
  }
  return "";
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  const std::string broken = test::broken_property({data, size}) + broken_property_of_png({data, size});
  if (broken.empty()) return 0;
  std::fprintf(stderr, "broken: %s\n", broken.c_str());
  std::abort();
}
