// clshim-photo as a user runs it. ImageMagick makes the inputs and reads the results, so neither rests on our codecs.
#include <cmath>

#include "base/text.hpp"
#include "os/files.hpp"
#include "real/real.hpp"

namespace test {
namespace {

using namespace std::string_literals;
using testing::AllOf;

const Strings kNeutral = {"--contrast=1", "--saturation=1", "--sharpen=0"};
const Strings kStrong = {
    "--exposure=0.4", "--white-balance=1.3,1,0.7", "--contrast=1.3", "--saturation=1.5", "--sharpen=2", "--radius=2"};

Strings operator+(Strings a, const Strings& b) {
  a.insert(a.end(), b.begin(), b.end());
  return a;
}

// `name` may start with a format, as in "PNG8:a.png".
std::string make(const std::string& name, const std::string& recipe = "", const std::string& size = "70x50") {
  const size_t colon = name.find(':') + 1;
  const Ran ran =
      run(Strings{"convert", "-seed", "1", "-size", size} +
          clshim_core::split_list(recipe.rfind("xc:", 0) == 0 ? recipe : "plasma: -depth 8 " + recipe, ' ') +
          Strings{name.substr(0, colon) + path(name.substr(colon))});
  EXPECT_EQ(ran.status, 0) << ran.error;
  return path(name.substr(colon));
}

// As 8-bit RGBA.
std::vector<int> pixels(const std::string& file) {
  const std::string deep = run({"convert", file, "-depth", "16", "-endian", "MSB", "rgba:-"}).out;
  std::vector<int> levels;
  for (size_t i = 0; i + 1 < deep.size(); i += 2) {
    levels.push_back((static_cast<unsigned char>(deep[i]) * 256 + static_cast<unsigned char>(deep[i + 1]) + 128) / 257);
  }
  return levels;
}

int difference(const std::string& a, const std::string& b) {
  const std::vector<int> first = pixels(a);
  const std::vector<int> second = pixels(b);
  int largest = first.empty() || first.size() != second.size() ? 256 : 0;
  for (size_t i = 0; i < std::min(first.size(), second.size()); ++i) {
    largest = std::max(largest, std::abs(first[i] - second[i]));
  }
  return largest;
}

class Photo : public testing::Test {
 protected:
  void SetUp() override { register_pocl(); }

  // Checks where the work was done.
  static std::string develop(const std::string& input, const std::string& name, const Strings& options,
                             bool on_opencl) {
    const Ran ran = run(Strings{TEST_PHOTO, input, path(name), on_opencl ? "--device=cpu" : "--device=none"} + options);
    EXPECT_EQ(ran.status, 0) << ran.error;
    EXPECT_THAT(ran.out, HasSubstr(on_opencl ? "(OpenCL)" : "on the CPU")) << ran.error;
    return path(name);
  }
};

TEST_F(Photo, EveryKindOfFileSurvivesNeutralSettings) {
  const std::vector<Strings> kinds = {{"PNG24:rgb.png", ""},
                                      {"PNG8:palette.png", "-colors 20"},
                                      {"grey.png", "-colorspace gray"},
                                      {"bilevel.png", "-monochrome"},
                                      {"interlaced.png", "-interlace PNG"},
                                      {"PNG32:alpha.png", "-alpha set -channel A -fx i/w"},
                                      {"PNG8:keyed.png", "-alpha set -channel A -fx i>9"},
                                      {"PNG64:deep.png", "-depth 16 -blur 2 -alpha set -channel A -fx j/h"},
                                      {"deep-grey.png", "-colorspace gray -depth 16 -blur 2"},
                                      {"plain.jpg", ""},
                                      {"progressive.jpg", "-interlace JPEG"},
                                      {"grey.jpg", "-colorspace gray"}};
  for (const Strings& kind : kinds) {
    const std::string input = make(kind[0], kind[1]);
    const std::string output = develop(input, "out.png", kNeutral, false);
    EXPECT_EQ(difference(input, output), 0) << kind[0];
    const auto layout = [](const std::string& file) {
      return run({"identify", "-format", "%[channels] %[fx:z>8]", file}).out;
    };
    EXPECT_EQ(layout(output), layout(input)) << kind[0];
  }
  EXPECT_LE(difference(path("deep-grey.png"),
                       develop(path("deep-grey.png"), "out.jpg", kNeutral + Strings{"--quality=100"}, false)),
            2);
}

// The expected levels are worked out from the sRGB curve: 128 is 0.2159 in linear light.
TEST_F(Photo, AdjustmentsWorkInLinearLight) {
  const std::string grey = make("PNG24:grey.png", "xc:#808080", "1x1");
  const std::string red = make("PNG24:red.png", "xc:#ff0000", "1x1");
  const std::string edge = make("PNG24:edge.png", "xc:#404040 xc:#808080 +append", "8x1");
  for (const bool on_opencl : {false, true}) {
    const auto result = [&](const std::string& input, const Strings& options) {
      return pixels(develop(input, "out.png", options, on_opencl));
    };
    EXPECT_THAT(result(grey, kNeutral + Strings{"--exposure=1", "--white-balance=1,0.5,0.25"}),
                ElementsAre(176, 128, 92, 255));
    EXPECT_THAT(result(grey, {"--contrast=2"}), ElementsAre(139, 139, 139, 255));
    EXPECT_THAT(result(red, {"--contrast=1", "--saturation=0"}), ElementsAre(127, 127, 127, 255));
    const std::vector<int> row = result(edge, {"--contrast=1", "--sharpen=1"});
    EXPECT_THAT(std::vector({row.at(0), row.at(28), row.at(32), row.at(60)}), ElementsAre(64, 6, 141, 128));
  }
}

TEST_F(Photo, BothPathsAgreeAndTilesLeaveNoSeams) {
  for (const std::string& input :
       {make("a.jpg"), make("PNG64:b.png", "-depth 16 -blur 1 -alpha set -channel A -fx (i%9)/8", "67x35")}) {
    const std::string whole = develop(input, "cpu.png", kStrong, false);
    const std::string on_device = develop(input, "opencl.png", kStrong, true);
    EXPECT_GT(difference(input, whole), 20);
    EXPECT_LE(difference(whole, on_device), 1);
    EXPECT_EQ(read_file(develop(input, "tiled.png", kStrong + Strings{"--tile=16"}, false)), read_file(whole));
    EXPECT_EQ(read_file(develop(input, "tiled.png", kStrong + Strings{"--tile=33"}, true)), read_file(on_device));
    EXPECT_EQ(read_file(develop(input, "a.png", {"--radius=9", "--tile=16"}, false)),
              read_file(develop(input, "b2.png", {"--radius=9"}, false)));
    set_variable("CLSHIM_MAX_VERSION", "1.1");
    EXPECT_EQ(read_file(develop(input, "old.png", kStrong, true)), read_file(on_device));
    set_variable("CLSHIM_MAX_VERSION", "");
  }
}

TEST_F(Photo, APictureWiderThanTheDevicesImagesIsTiled) {
  set_variable("POCL_MEMORY_LIMIT", "1");
  size_t limit = 0;
  clGetDeviceInfo(Objects().device, CL_DEVICE_IMAGE2D_MAX_WIDTH, sizeof limit, &limit, nullptr);
  ASSERT_LT(limit, 9000U);
  const std::string input = make("wide.png", "", "9000x4");
  EXPECT_LE(difference(develop(input, "cpu.png", kStrong, false),
                       develop(input, "opencl.png", kStrong + Strings{"--tile=16384"}, true)),
            1);
}

TEST_F(Photo, FinishesOnTheCpuWhereverTheDeviceFailsAndSaysWhy) {
  const std::string input = make("in.png");
  const std::string expected = develop(input, "cpu.png", kStrong, false);
  const auto expect_rescued = [&](const std::string& reason) {
    const Ran ran = run(Strings{TEST_PHOTO, input, path("out.png"), "--tile=20"} + kStrong);
    EXPECT_EQ(ran.status, 0);
    EXPECT_THAT(ran.error, AllOf(HasSubstr("using the CPU: "), HasSubstr(reason)));
    EXPECT_LE(difference(expected, path("out.png")), 1) << reason;
  };
  for (const std::string call : {"clCreateContext:1", "clCreateImage:3", "clEnqueueMapBuffer:1",
                                 "clEnqueueNDRangeKernel:17", "clEnqueueReadImage:7"}) {
    set_variable("CLSHIM_FAIL", call + ":CL_OUT_OF_RESOURCES");
    expect_rescued(call.substr(0, call.find(':')) + ": CL_OUT_OF_RESOURCES");
  }
  clshim_core::os::remove_file(path("vendors/pocl.icd"));
  Fake::registered("Bad", {{"fault", "crash"}, {"at", "load"}});
  expect_rescued("Bad.icd crashed");
}

TEST_F(Photo, OrientationAndProfileSurvive) {
  // Orientation 6, and a display profile that is long enough for libpng.
  const std::string exif = "Exif\0\0MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0"s;
  std::string profile = "\0\0\x01\0none\x02\0\0\0mntrRGB XYZ "s + std::string(12, '\0') + "acsp" +
                        std::string(28, '\0') + "\0\0\xf6\xd6\0\x01\0\0\0\0\xd3\x2d"s + std::string(52, '\0');
  while (profile.size() < 256) profile += static_cast<char>(profile.size() * 37);
  const auto segment = [](char marker, const std::string& data) {
    return "\xff"s + marker + static_cast<char>((data.size() + 2) >> 8) + static_cast<char>(data.size() + 2) + data;
  };
  const std::string input = write_file(
      "tagged.jpg", read_file(make("plain.jpg"))
                        .insert(2, segment('\xe1', exif) + segment('\xe2', "ICC_PROFILE\0\x01\x01"s + profile)));
  for (const std::string& output : {develop(input, "direct.jpg", {}, false),
                                    develop(develop(input, "between.png", {}, false), "back.jpg", {}, false)}) {
    EXPECT_EQ(run({"identify", "-format", "%[orientation] %wx%h", output}).out, "RightTop 70x50");
    EXPECT_THAT(read_file(output), HasSubstr(profile));
  }
}

TEST_F(Photo, BadInputGetsItsCauseAndDamagesNothing) {
  const std::string jpeg = read_file(make("good.jpg"));
  const std::string png = read_file(make("good.png"));
  std::string huge = jpeg;
  huge.replace(huge.find("\xff\xc0") + 5, 4, "\xf0\0\xf0\0"s);
  const std::string existing = write_file("results/existing.jpg", "precious");
  const Config causes = {{write_file("cut.jpg", jpeg.substr(0, jpeg.size() / 2)), "truncated"},
                         {write_file("cut.png", png.substr(0, png.size() / 2)), "truncated"},
                         {write_file("huge.jpg", huge), "61440 x 61440 pixels is beyond the limit of 400 megapixels"},
                         {write_file("empty.png", ""), "empty"},
                         {make("other.gif"), "neither a JPEG nor a PNG"},
                         {make("cmyk.jpg", "-colorspace cmyk"), "CMYK"},
                         {path("absent.png"), "No such file"},
                         {path("vendors"), "directory"},
                         {make("PNG32:alpha.png", "-alpha set"), "transparency"}};
  for (const auto& [input, cause] : causes) {
    const Ran ran = run({TEST_PHOTO, "--device=none", input, existing});
    EXPECT_EQ(ran.status, 1);
    EXPECT_THAT(ran.error, HasSubstr(cause));
  }
  // A disk that fills up midway.
  EXPECT_EQ(run({"sh", "-c", "trap '' XFSZ; ulimit -f 1; exec \"$@\"", "sh", TEST_PHOTO, "--device=none",
                 path("good.jpg"), existing})
                .status,
            1);
  EXPECT_EQ(read_file(existing), "precious");
  EXPECT_THAT(clshim_core::os::list_folder(path("results")), ElementsAre(existing));

  EXPECT_THAT(run({TEST_PHOTO, path("good.jpg"), path("good.jpg")}).error, HasSubstr("it is an input"));
  EXPECT_EQ(read_file(path("good.jpg")), jpeg);
  for (const char* option : {"--radius=nan", "--exposure=99", "--white-balance=1,2"}) {
    EXPECT_EQ(run({TEST_PHOTO, path("good.jpg"), existing, option}).status, 2) << option;
  }
}

TEST_F(Photo, OneBadFileDoesNotStopABatch) {
  std::filesystem::create_directory(path("results"));
  const Strings command = {TEST_PHOTO,
                           "--timings",
                           make("a.png"),
                           write_file("bad\x1b.png", "?"),
                           make("b.jpg", "", "90x20"),
                           write_file("other/a.png", read_file(path("b.jpg"))),
                           path("results")};
  const Ran ran = run(command);
  EXPECT_EQ(ran.status, 1);
  EXPECT_THAT(ran.error, AllOf(HasSubstr("bad\\x1b.png: it is neither"), HasSubstr("same name"), Not(HasSubstr("%"))));
  EXPECT_THAT(ran.out, AllOf(HasSubstr("a.png: 70 x 50"), HasSubstr("b.jpg: 90 x 20"),
                             testing::ContainsRegex("upload +[0-9.]+ ms")));
  EXPECT_THAT(clshim_core::os::list_folder(path("results")), ElementsAre(path("results/a.png"), path("results/b.jpg")));
  EXPECT_THAT(
      run({"script", "-qc",
           clshim_core::join({clshim_core::shell_word(TEST_PHOTO), path("a.png"), path("b.jpg"), path("results")}, " "),
           "/dev/null"})
          .out,
      AllOf(HasSubstr(" 50%"), HasSubstr("####] 100%")));
}

}  // namespace
}  // namespace test
