// clshim-photo as a user runs it. ImageMagick makes the inputs and reads the results, so neither rests on our codecs.
#pragma once

#include <zlib.h>

#include <cmath>

#include "kit/base.hpp"
#include "kit/os.hpp"
#include "real/real.hpp"

namespace test {

using namespace std::string_literals;
using testing::AllOf;

inline const Strings kNeutral = {"--contrast=1", "--saturation=1", "--sharpen=0"};
inline const Strings kStrong = {
    "--exposure=0.4", "--white-balance=1.3,1,0.7", "--contrast=1.3", "--saturation=1.5", "--sharpen=2", "--radius=2"};

inline Strings operator+(Strings a, const Strings& b) {
  a.insert(a.end(), b.begin(), b.end());
  return a;
}

// `name` may start with a format, as in "PNG8:a.png".
inline std::string make(const std::string& name, const std::string& recipe = "", const std::string& size = "70x50") {
  const size_t colon = name.find(':') + 1;
  const Ran ran =
      run(Strings{"convert", "-seed", "1", "-size", size} +
          clshim_impl::split_list(recipe.rfind("xc:", 0) == 0 ? recipe : "plasma: -depth 8 " + recipe, ' ') +
          Strings{name.substr(0, colon) + path(name.substr(colon))});
  EXPECT_EQ(ran.status, 0) << ran.error;
  return path(name.substr(colon));
}

// As 8-bit RGBA.
inline std::vector<int> pixels(const std::string& file) {
  const std::string deep = run({"convert", file, "-depth", "16", "-endian", "MSB", "rgba:-"}).out;
  std::vector<int> levels;
  for (size_t i = 0; i + 1 < deep.size(); i += 2) {
    levels.push_back((static_cast<unsigned char>(deep[i]) * 256 + static_cast<unsigned char>(deep[i + 1]) + 128) / 257);
  }
  return levels;
}

inline int difference(const std::string& a, const std::string& b) {
  const std::vector<int> first = pixels(a);
  const std::vector<int> second = pixels(b);
  int largest = first.empty() || first.size() != second.size() ? 256 : 0;
  for (size_t i = 0; i < std::min(first.size(), second.size()); ++i) {
    largest = std::max(largest, std::abs(first[i] - second[i]));
  }
  return largest;
}

// The bytes of a number, of a JPEG segment and of a PNG chunk.
inline std::string number(size_t value, size_t size = 4) {
  std::string bytes;
  while (size-- > 0) bytes += static_cast<char>(value >> (8 * size));
  return bytes;
}

inline std::string segment(char marker, const std::string& data) {
  return "\xff"s + marker + number(data.size() + 2, 2) + data;
}

inline std::string chunk(const std::string& type, const std::string& data) {
  const std::string body = type + data;
  return number(data.size()) + body +
         number(crc32(0, reinterpret_cast<const Bytef*>(body.data()), static_cast<uInt>(body.size())));
}

inline std::string png_with(const std::string& chunks, const std::string& colour = "xc:tan",
                            const std::string& type = "PNG24") {
  return write_file("tagged.png", read_file(make(type + ":plain.png", colour + " -strip", "1x1")).insert(33, chunks));
}

// What it says, after it has succeeded in writing a new file.
inline std::string warnings_for(const std::string& input, const std::string& output = "out.jpg") {
  std::filesystem::remove(path(output));
  const Ran ran = run({TEST_PHOTO, "--device=none", input, path(output)});
  EXPECT_EQ(ran.status, 0) << ran.error;
  return ran.error;
}

class Photo : public testing::Test {
 protected:
  void SetUp() override { register_pocl(); }

  // Checks where the work was done.
  static std::string develop(const std::string& input, const std::string& name, const Strings& options,
                             bool on_opencl) {
    const Ran ran =
        run(Strings{TEST_PHOTO, input, path(name), "--force", on_opencl ? "--device=cpu" : "--device=none"} + options);
    EXPECT_EQ(ran.status, 0) << ran.error;
    EXPECT_THAT(ran.out, HasSubstr(on_opencl ? "(OpenCL)" : "on the CPU")) << ran.error;
    return path(name);
  }
};

}  // namespace test
