// clshim-photo with pictures that are not sRGB.
#include "real/photo.hpp"

namespace test {
namespace {

const Strings kOneStop = kNeutral + Strings{"--exposure=1"};

// The sRGB levels of the first pixel in a viewer that follows the profile.
std::vector<int> shown(const std::string& file) {
  const Ran ran = run({"vips", "icc_transform", file, path("shown.png"), "srgb", "--embedded", "--input-profile=srgb"});
  EXPECT_EQ(ran.status, 0) << ran.error;
  std::vector<int> levels = pixels(path("shown.png"));
  levels.resize(3);
  return levels;
}

auto is_near(int level) { return AllOf(testing::Ge(level - 2), testing::Le(level + 2)); }

std::string gamma_chunk(double gamma) { return chunk("gAMA", number(std::lround(1e5 / gamma))); }

// 118 is middle grey in sRGB, and 162 has twice its light.
TEST_F(Photo, OneStopDoublesTheLightWhateverTheCurve) {
  const std::string prophoto = chunk("cHRM", number(34570) + number(35850) + number(73470) + number(26530) +
                                                 number(15960) + number(84040) + number(3660) + number(10));
  const std::vector<Strings> greys = {{"xc:#2e2e2e", gamma_chunk(1), "PNG24"},
                                      {"xc:#2e2e2e", gamma_chunk(1), "PNG"},
                                      {"xc:#2e2e2e", gamma_chunk(1), "PNG64"},
                                      {"xc:#636363", gamma_chunk(1.8) + prophoto, "PNG24"},
                                      {"xc:#2e2e2e", chunk("cICP", "\x09\x08\0\x01"s) + gamma_chunk(1.8), "PNG24"},
                                      {"xc:#767676", chunk("sRGB", "\0"s) + gamma_chunk(1), "PNG24"}};
  for (const Strings& grey : greys) {
    const std::string input = png_with(grey[1], grey[0], grey[2]);
    EXPECT_THAT(shown(develop(input, "same.jpg", kNeutral, false)), Each(is_near(118))) << grey[0] << grey[2];
    // This one has a profile in place of the chunks.
    const std::string tagged = develop(input, "tagged-again.png", kNeutral, false);
    EXPECT_EQ(difference(tagged, develop(tagged, "unchanged.png", kNeutral, false)), 0);
    EXPECT_THAT(shown(develop(tagged, "brighter.png", kOneStop, false)), Each(is_near(162))) << grey[0] << grey[2];
  }
}

TEST_F(Photo, AWideGamutIsNotClipped) {
  const std::string green = png_with(chunk("cICP", "\x09\x0d\0\x01"s), "xc:#00ff00");
  EXPECT_THAT(pixels(develop(green, "out.png", kNeutral, false)), ElementsAre(0, 255, 0, 255));
  // The green of Rec. 2020 has 0.675 of the luminance, and that of sRGB 0.715, which would give 220.
  EXPECT_THAT(pixels(develop(green, "out.png", {"--contrast=1", "--saturation=0"}, false)),
              ElementsAre(214, 214, 214, 255));
}

TEST_F(Photo, ACamerasAdobeRgbGetsItsProfile) {
  const std::string input = make("camera.jpg", "xc:#40a040 -quality 100");
  ASSERT_EQ(run({"exiftool", "-InteropIndex#=R03", "-ColorSpace#=65535", input}).status, 0);
  EXPECT_THAT(shown(develop(input, "out.png", kNeutral, false)), ElementsAre(is_near(0), is_near(161), is_near(52)));
}

TEST_F(Photo, AProfileThatLibpngDislikesIsKeptInAPngFile) {
  std::string jpeg = read_file(develop(png_with(gamma_chunk(1)), "linear.jpg", kNeutral, false));
  // The common ProPhoto profile rounds its header's illuminant like this.
  jpeg.replace(jpeg.find("\0\0\xd3\x2d"s, jpeg.find("acsp")), 4, "\0\0\xd3\x2b"s);
  const std::string input = write_file("in.jpg", jpeg);
  const auto profile_of = [](const std::string& file) { return run({"exiftool", "-b", "-ICC_Profile", file}).out; };
  EXPECT_EQ(warnings_for(input, "out.png"), "");
  EXPECT_EQ(warnings_for(path("out.png"), "again.png"), "");
  EXPECT_THAT(profile_of(path("again.png")), AllOf(Not(IsEmpty()), profile_of(input)));
}

TEST_F(Photo, ThePrimariesOfTelevisionAreDeveloped) {
  for (const std::string& code : {"\x05\x01\0\x01"s, "\x06\x06\0\x01"s}) {
    const std::string input = png_with(chunk("cICP", code), "xc:#646464");
    EXPECT_THAT(shown(develop(input, "out.jpg", kNeutral, false)), Each(is_near(100)));
  }
}

TEST_F(Photo, CmykLooksAsItDid) {
  ASSERT_EQ(
      run({"vips", "icc_transform", make("PNG24:tan.png", "xc:tan"), path("ink.jpg"), "cmyk", "--input-profile=srgb"})
          .status,
      0);
  const std::vector<int> before = shown(path("ink.jpg"));
  EXPECT_THAT(shown(develop(path("ink.jpg"), "out.jpg", kNeutral, false)),
              ElementsAre(is_near(before[0]), is_near(before[1]), is_near(before[2])));
}

TEST_F(Photo, ColoursThatItCannotDevelopAreRefused) {
  const Config causes = {
      {"\x09\x10\0\x01"s, "HDR"}, {"\x16\x0d\0\x01"s, "cICP 22/13"}, {"\x01\x0d\0\0"s, "narrow-range"}};
  for (const auto& [code, cause] : causes) {
    const Ran ran = run({TEST_PHOTO, "--device=none", png_with(chunk("cICP", code)), path("out.png")});
    EXPECT_EQ(ran.status, 1);
    EXPECT_THAT(ran.error, HasSubstr(cause));
  }
}

TEST_F(Photo, ADamagedProfileIsDroppedWithAWarning) {
  const std::string jpeg =
      read_file(make("plain.jpg")).insert(2, segment('\xe2', "ICC_PROFILE\0\x01\x01"s + std::string(200, 'x')));
  for (const std::string& input : {write_file("in.jpg", jpeg), png_with(chunk("iCCP", "name\0\0garbage"s))}) {
    EXPECT_THAT(warnings_for(input), HasSubstr("profile is damaged"));
    EXPECT_THAT(read_file(path("out.jpg")), Not(HasSubstr("ICC_PROFILE")));
  }
}

}  // namespace
}  // namespace test
