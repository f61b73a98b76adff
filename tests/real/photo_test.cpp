// The pixels that clshim-photo makes, and where it makes them.
#include "real/photo.hpp"

#include <sys/stat.h>

#include <fstream>
#include <future>

namespace test {
namespace {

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
                                      {"deep.tif", "-depth 16 -blur 2"},
                                      {"lossless.webp", "-define webp:lossless=true"},
                                      {"grey-alpha.png", "-colorspace gray -alpha set -channel A -fx i/w"},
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
    EXPECT_THAT(result(grey, {"--contrast=2"}), ElementsAre(137, 137, 137, 255));
    EXPECT_THAT(result(red, {"--contrast=1", "--saturation=0"}), ElementsAre(127, 127, 127, 255));
    const std::vector<int> row = result(edge, {"--contrast=1", "--sharpen=1"});
    EXPECT_THAT(std::vector({row.at(0), row.at(28), row.at(32), row.at(60)}), ElementsAre(64, 52, 143, 128));
  }
}

TEST_F(Photo, ContrastKeepsBlackAndWhiteAndTheHighlightsApart) {
  const std::string ramp = make("PNG24:ramp.png", "-fx i/255", "256x1");
  for (const char* contrast : {"--contrast=0.25", "--contrast=1.1", "--contrast=4"}) {
    const std::vector<int> levels = pixels(develop(ramp, "out.png", {contrast}, false));
    EXPECT_EQ(levels.at(0), 0);
    EXPECT_EQ(levels.at(4 * 255), 255);
  }
  const std::vector<int> usual = pixels(develop(ramp, "out.png", {}, false));
  for (size_t level = 200; level < 255; level += 2) EXPECT_LT(usual.at(4 * level - 8), usual.at(4 * level)) << level;
}

TEST_F(Photo, ALowContrastTearsNoNeighbouringLevelsApart) {
  const std::string ramp = make("PNG24:ramp.png", "-fx i/255", "256x1");
  const std::vector<int> flat = pixels(develop(ramp, "out.png", {"--contrast=0.5", "--sharpen=0"}, false));
  EXPECT_THAT(std::vector({flat.at(0), flat.at(4), flat.at(4 * 254), flat.at(4 * 255)}), ElementsAre(0, 2, 253, 255));
  const std::vector<int> flattest = pixels(develop(ramp, "out.png", {"--contrast=0.25", "--sharpen=0"}, false));
  for (size_t level = 1; level < 256; ++level) {
    EXPECT_THAT(flattest.at(4 * level) - flattest.at(4 * level - 4), AllOf(testing::Ge(0), testing::Le(4))) << level;
  }
}

TEST_F(Photo, TheDefaultSaturationEmptiesNoChannelOfAStrongColour) {
  EXPECT_GT(pixels(develop(make("PNG24:green.png", "xc:#3cc83c", "1x1"), "out.png", {}, false)).at(0), 35);
}

TEST_F(Photo, SharpeningDrawsNoBlackOrWhiteOutline) {
  const std::string edge = make("PNG24:edge.png", "xc:#1e1e1e xc:#e6e6e6 +append", "8x1");
  const std::vector<int> row = pixels(develop(edge, "out.png", {"--contrast=1", "--sharpen=5"}, false));
  EXPECT_THAT(row.at(28), AllOf(testing::Ge(15), testing::Lt(30)));
  EXPECT_THAT(row.at(32), AllOf(testing::Gt(230), testing::Le(243)));
}

// The driver is a GPU whose start goes on until the file "starting" is gone.
class PhotoWithSlowGpu : public testing::Test {
 protected:
  void SetUp() override {
    Fake::registered("Card", {{"type", "gpu"},
                              {"fault", "wait"},
                              {"at", "clCreateContext"},
                              {"only", "application"},
                              {"while", write_file("starting", "")},
                              {"marker", path("loaded")},
                              {"reached", path("inside")}});
  }
};

TEST_F(PhotoWithSlowGpu, ASmallJobDoesNotStartIt) {
  const Ran ran = run({TEST_PHOTO, make("a.png"), make("b.png"), "--jobs=1", "-o", path("out")});
  EXPECT_THAT(ran.out, HasSubstr("b.png: 70 x 50, on the CPU"));
  EXPECT_EQ(ran.error, "");
  EXPECT_FALSE(exists(path("loaded")));
}

TEST_F(PhotoWithSlowGpu, ALargeJobGoesOnWhileItStartsAndJoinsTheStartAtTheEnd) {
  // The job is judged by its first picture, and the inputs that do not exist make it look large.
  Strings command = {TEST_PHOTO, "--jobs=1",  "--radius=20",
                     "-o",       path("out"), make("first.jpg", "xc:tan", "1000x1000")};
  for (unsigned i = 0; i < 20 * std::thread::hardware_concurrency(); ++i) command.push_back(std::to_string(i) + ".jpg");
  const std::string last = path("last.png");
  ASSERT_EQ(mkfifo(last.c_str(), 0600), 0);
  command.push_back(last);
  std::future<Ran> ran = std::async(std::launch::async, run, command);
  wait_until([] { return exists(path("out/first.jpg")) && exists(path("inside")); });
  std::ofstream(last) << read_file(make("small.png"));
  wait_until([] { return exists(path("out/last.png")); });
  EXPECT_EQ(ran.wait_for(std::chrono::milliseconds(100)), std::future_status::timeout);
  std::filesystem::remove(path("starting"));
  EXPECT_THAT(ran.get().out, HasSubstr("last.png: 70 x 50, on the CPU"));
}

TEST_F(Photo, ADeviceThatIsAskedForAndMissingIsExplained) {
  const Ran ran = run({TEST_PHOTO, "--device=gpu", make("in.png"), path("out.png")});
  EXPECT_THAT(ran.out, HasSubstr("on the CPU"));
  EXPECT_THAT(ran.error, HasSubstr("no device matches \"gpu\""));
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

TEST_F(Photo, AWidePictureIsTiled) {
  const std::string input = make("wide.png", "xc: +noise Random -depth 8", "9000x4");
  EXPECT_LE(difference(develop(input, "cpu.png", kStrong, false), develop(input, "opencl.png", kStrong, true)), 1);
}

TEST_F(Photo, FinishesOnTheCpuWhereverTheDeviceFailsAndSaysWhy) {
  const std::string input = make("in.png");
  const std::string expected = develop(input, "cpu.png", kStrong, false);
  const auto expect_rescued = [&](const std::string& reason) {
    const Ran ran = run(Strings{TEST_PHOTO, input, path("out.png"), "--force", "--tile=20", "--device=cpu"} + kStrong);
    EXPECT_EQ(ran.status, 0);
    EXPECT_THAT(ran.error, AllOf(HasSubstr("using the CPU: "), HasSubstr(reason)));
    EXPECT_LE(difference(expected, path("out.png")), 1) << reason;
    const Ran strict = run({TEST_PHOTO, input, path("strict.png"), "--tile=20", "--device=cpu", "--require-device"});
    EXPECT_EQ(strict.status, 1);
    EXPECT_THAT(strict.error, HasSubstr(reason));
    EXPECT_FALSE(exists(path("strict.png")));
  };
  for (const std::string call : {"clCreateContext:1", "clCreateBuffer:1", "clCreateBuffer:3", "clEnqueueMapBuffer:1",
                                 "clEnqueueWriteBuffer:2", "clEnqueueNDRangeKernel:5", "clEnqueueReadBuffer:3"}) {
    set_variable("CLSHIM_FAIL", call + ":CL_OUT_OF_RESOURCES");
    expect_rescued(call.substr(0, call.find(':')) + ": CL_OUT_OF_RESOURCES");
  }
  clshim_impl::os::remove_file(path("vendors/pocl.icd"));
  Fake::registered("Bad", {{"fault", "crash"}, {"at", "load"}});
  expect_rescued("Bad.icd crashed");
}

TEST_F(Photo, PicturesOfAllKindsShareTheDeviceAndKeepTheirOrder) {
  const Strings inputs = {
      make("0.png", "", "300x400"), make("1.png", "-colorspace gray"), make("PNG48:2.png", "-depth 16", "9x9"),
      make("3.png", "", "1x90"),    make("4.png", "", "90x1"),         make("5.png", "", "130x70")};
  const Ran ran =
      run(Strings{TEST_PHOTO, "--device=cpu", "--require-device", "--jobs=6", "--tile=32", "-o", path("new/folder")} +
          inputs + kStrong);
  const Strings lines = clshim_impl::split_list(ran.out, '\n');
  ASSERT_EQ(lines.size(), inputs.size()) << ran.error;
  for (size_t i = 0; i < inputs.size(); ++i) {
    const std::string output = path("new/folder/" + std::to_string(i) + ".png");
    EXPECT_THAT(lines[i], StartsWith(output));
    EXPECT_LE(difference(output, develop(inputs[i], "alone.png", kStrong, false)), 1) << i;
  }
}

}  // namespace
}  // namespace test
