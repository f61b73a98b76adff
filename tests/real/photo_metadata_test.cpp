// What clshim-photo keeps of a file besides its pixels. ExifTool writes and reads the metadata.
#include "real/photo.hpp"

namespace test {
namespace {

std::string tagged(const std::string& file, const Strings& tags) {
  const Ran ran = run(Strings{"exiftool", "-overwrite_original", file} + tags);
  EXPECT_EQ(ran.status, 0) << ran.error;
  return file;
}

std::string tags_of(const std::string& file) { return run({"exiftool", "-a", "-G0", "-S", "-n", file}).out; }

TEST_F(Photo, TheCamerasDataSurvivesFromEveryFormat) {
  const Strings tags = {"-Orientation#=6",       "-Model=Box",
                        "-LensModel=Pinhole",    "-ExposureTime=0.25",
                        "-GPSLatitude=10.5",     "-EXIF:Copyright=© Example",
                        "-XMP:Rating=5",         "-EXIF:XResolution=300",
                        "-EXIF:YResolution=150", "-EXIF:ResolutionUnit=inches",
                        "-XMP-cc:License=cc-by"};
  const std::string plain = make("plain.png", "-units PixelsPerInch -density 300x150");
  for (const std::string suffix : {"jpg", "png", "tif", "webp", "heic", "avif"}) {
    ASSERT_EQ(run({"vips", "copy", plain, path("in." + suffix)}).status, 0);
    const std::string input = tagged(path("in." + suffix), tags);
    const bool is_turned_by_decoder = suffix == "heic" || suffix == "avif";
    for (const char* output : {"out.jpg", "out.png"}) {
      EXPECT_EQ(warnings_for(input, output), "");
      EXPECT_THAT(
          tags_of(path(output)),
          AllOf(HasSubstr(is_turned_by_decoder ? "Orientation: 1" : "Orientation: 6"), HasSubstr("Model: Box"),
                HasSubstr("LensModel: Pinhole"), HasSubstr("ExposureTime: 0.25"), HasSubstr("GPSLatitude: 10.5"),
                HasSubstr("Copyright: © Example"), HasSubstr("Rating: 5"), HasSubstr("License: cc-by"),
                Not(HasSubstr("Warning")), testing::ContainsRegex("YResolution: (150|149.9)|PixelsPerUnitY: 590[56]")))
          << suffix;
    }
  }
}

TEST_F(Photo, RightsAndCaptionsSurviveInEveryForm) {
  const std::string iptc =
      tagged(make("iptc.jpg"), {"-IPTC:CopyrightNotice=© notice", "-IPTC:By-line=author", "-Comment=caption"});
  // ImageMagick puts text after the pixels.
  const std::string late = make("late.png", "-set Copyright ©_notice -set Author author -set Comment caption");
  const std::string early =
      tagged(make("early.png"), {"-z", "-PNG:Copyright=© notice", "-PNG:Author=author", "-PNG:Description=caption"});
  for (const std::string& input : {iptc, late, early}) {
    for (const char* output : {"out.jpg", "out.png"}) {
      EXPECT_EQ(warnings_for(input, output), "");
      EXPECT_THAT(tags_of(path(output)),
                  AllOf(HasSubstr("Rights: ©"), HasSubstr("Creator: author"), HasSubstr(": caption")))
          << input;
    }
  }
  EXPECT_THAT(tags_of(path("out.png")), HasSubstr("[PNG] Author: author"));
  warnings_for(iptc);
  EXPECT_THAT(tags_of(path("out.jpg")), HasSubstr("[IPTC] By-line: author"));
}

TEST_F(Photo, NothingOfTheOldPixelsStaysInside) {
  const std::string thumbnail =
      write_file("thumbnail.jpg", read_file(make("small.jpg", "", "8x8")).insert(2, segment('\xfe', "old pixels")));
  const std::string input = tagged(
      make("in.jpg"), {"-ThumbnailImage<=" + thumbnail, "-PhotoshopThumbnail<=" + thumbnail,
                       "-XMP-GImage:ImageData<=" + thumbnail, "-XMP-GCamera:MicroVideo=1", "-XMP-dc:Creator=author"});
  write_file("in.jpg", read_file(input) + "old pixels of a video");
  for (const char* output : {"out.jpg", "out.png"}) {
    warnings_for(input, output);
    EXPECT_THAT(read_file(path(output)), Not(HasSubstr("old pixels")));
    EXPECT_THAT(tags_of(path(output)),
                AllOf(HasSubstr("author"), Not(testing::ContainsRegex("Thumbnail|ImageData|Video"))));
  }
}

TEST_F(Photo, DamagedMetadataAndFurtherFramesGetAWarning) {
  const auto jpeg_with = [](const std::string& data) {
    return write_file("in.jpg", read_file(make("plain.jpg")).insert(2, segment('\xe1', data)));
  };
  EXPECT_THAT(warnings_for(jpeg_with("Exif\0\0nonsense"s)), HasSubstr("metadata is damaged"));
  EXPECT_THAT(warnings_for(jpeg_with("http://ns.adobe.com/xap/1.0/\0<rdf:Description <"s)),
              HasSubstr("XMP data is damaged"));
  EXPECT_THAT(warnings_for(png_with(chunk("acTL", number(2) + number(0)))), HasSubstr("further frames"));
  EXPECT_THAT(warnings_for(make("pages.tif", "plasma:")), HasSubstr("further frames"));
}

}  // namespace
}  // namespace test
