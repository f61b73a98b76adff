// What clshim-photo does with files and their names.
#include <sys/stat.h>

#include <csignal>

#include "real/photo.hpp"
#include "support/child.hpp"

namespace test {
namespace {

Ran photo(const Strings& arguments) { return run(Strings{TEST_PHOTO, "--device=none"} + arguments); }

TEST_F(Photo, OnlyForceReplacesAFileAndNeverAnInput) {
  const std::string input = make("in.jpg");
  const std::string other = write_file("other.jpg", "precious");
  for (const Ran& ran : {photo({input, other}), photo({"--no-clobber", input, other})}) {
    EXPECT_EQ(ran.status, 1);
    EXPECT_THAT(ran.error, HasSubstr("give --force"));
  }
  EXPECT_EQ(read_file(other), "precious");
  EXPECT_EQ(photo({"--force", input, other}).status, 0);
  EXPECT_LT(difference(input, other), 100);

  const std::string before = read_file(input);
  std::filesystem::create_hard_link(input, path("twin.jpg"));
  EXPECT_THAT(photo({"--force", input, input}).error, HasSubstr("it is an input"));
  EXPECT_THAT(photo({"--force", input, path("twin.jpg")}).error, HasSubstr("it is an input"));
  EXPECT_EQ(read_file(input), before);
}

TEST_F(Photo, ReadsFromAPipeAndFromAnOddName) {
  const std::string input = write_file("http:in[1].tif", read_file(make("in.tif")));
  const char* script = R"(cat "$1" | "$0" --device=none /dev/stdin "$2")";
  EXPECT_EQ(run({"sh", "-c", script, TEST_PHOTO, input, path("piped.png")}).error, "");
  EXPECT_EQ(photo({input, "-o", path("folder")}).error, "");
  EXPECT_EQ(read_file(path("folder/http:in[1].png")), read_file(path("piped.png")));
}

TEST_F(Photo, StrayBytesMeanDamageInTheDataButNotBetweenTheHeaders) {
  const std::string jpeg = read_file(make("good.jpg"));
  EXPECT_THAT(warnings_for(write_file("in.jpg", std::string(jpeg).insert(jpeg.size() - 2, std::string(40, 'x')))),
              HasSubstr("damaged"));
  EXPECT_EQ(warnings_for(write_file("in.jpg", std::string(jpeg).insert(jpeg.find("\xff\xdb"), "xx"))), "");
}

TEST_F(Photo, ANameIsTakenAsItWasMeant) {
  const std::string input = make("in.jpg");
  for (const char* name : {"out.tif", "out.WEBP"}) {
    const Ran ran = photo({input, "-o", path(name)});
    EXPECT_EQ(ran.status, 2);
    EXPECT_THAT(ran.error, HasSubstr("only .png, .jpg and .jpeg"));
    EXPECT_FALSE(exists(path(name)));
  }
  for (const Strings& folder : {Strings{path("new") + '/'},
                                {path("a.jpg") + '/'},
                                {"-o", path("b.tif") + '/'},
                                {"-f", "-o", path("b.tif")},
                                {"-o", path("2026.rome")}}) {
    EXPECT_EQ(photo(Strings{input} + folder).status, 0) << folder.back();
    EXPECT_TRUE(exists(folder.back() + "/in.jpg")) << folder.back();
  }
}

TEST_F(Photo, ALinkIsWrittenThroughAndNeverReplaced) {
  namespace fs = std::filesystem;
  const std::string input = make("in.jpg");
  fs::create_symlink("elsewhere.jpg", path("broken.jpg"));
  fs::create_symlink("circle.jpg", path("circle.jpg"));
  EXPECT_THAT(photo({input, path("broken.jpg")}).error, HasSubstr("it exists"));
  EXPECT_FALSE(exists(path("elsewhere.jpg")));
  EXPECT_EQ(photo({"--force", input, path("broken.jpg")}).status, 0);
  EXPECT_TRUE(fs::is_symlink(path("broken.jpg")) && exists(path("elsewhere.jpg")));
  EXPECT_THAT(photo({"--force", input, path("circle.jpg")}).error, HasSubstr("circle"));
  EXPECT_TRUE(fs::is_symlink(path("circle.jpg")));
}

// A run whose input never comes, so that it is certain to have a file open in the folder "results".
class StalledRun {
 public:
  StalledRun() : tool_({TEST_PHOTO, make_fifo(), path("results/stalled.jpg")}, "output") {
    wait_until([] { return !results().empty(); });
  }

  bool end_with(int signal) { return tool_.end_with(signal); }

  static Strings results() {
    Strings names = clshim_impl::os::list_folder(path("results"));
    std::transform(names.begin(), names.end(), names.begin(), clshim_impl::os::file_name);
    return names;
  }

 private:
  static std::string make_fifo() {
    std::filesystem::create_directory(path("results"));
    std::filesystem::remove(path("fifo"));
    EXPECT_EQ(mkfifo(path("fifo").c_str(), 0600), 0);
    return path("fifo");
  }

  Child tool_;
};

TEST_F(Photo, TheNextRunRemovesAKilledRunsFileButNotALiveOnes) {
  const Strings another_run = {TEST_PHOTO, "--device=none", "--force", make("in.jpg"), path("results/a.jpg")};
  StalledRun stalled;
  run(another_run);
  EXPECT_THAT(StalledRun::results(), testing::UnorderedElementsAre(StartsWith(".clshim-photo-"), "a.jpg"));
  EXPECT_TRUE(stalled.end_with(SIGKILL));
  run(another_run);
  EXPECT_THAT(StalledRun::results(), ElementsAre("a.jpg"));
}

TEST_F(Photo, AnInterruptLeavesNoFile) {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    EXPECT_TRUE(StalledRun().end_with(signal));
    EXPECT_THAT(StalledRun::results(), IsEmpty());
  }
}

TEST_F(Photo, AFullDiskIsNamed) {
  const char* script =
      R"(mkdir -p "$1"; mount -t tmpfs -o size=8k none "$1"; "$0" --device=none "$2" "$1/$3"; ls -A "$1")";
  for (const char* name : {"out.jpg", "out.png"}) {
    const Ran ran = run({"unshare", "--map-root-user", "--mount", "sh", "-c", script, TEST_PHOTO, path("small"),
                         make("in.png", "", "300x300"), name});
    EXPECT_THAT(ran.error, HasSubstr(name + ": cannot write it: No space left"s));
    EXPECT_EQ(ran.out, "");
  }
}

TEST_F(Photo, AResultWithoutRoomForItsLastBytesIsNotLeftInPlace) {
  const std::string input = make("in.jpg");
  ASSERT_EQ(run({"exiftool", "-IPTC:Caption-Abstract=" + std::string(900, 'x'), "-Comment=a comment", input}).status,
            0);
  for (const std::string suffix : {".jpg", ".png"}) {
    const size_t size = read_file(develop(input, "whole" + suffix, {}, false)).size();
    for (const size_t lacking : {1, 500, 1500}) {
      const Ran ran =
          run({"prlimit", "--fsize=" + std::to_string(size - lacking), TEST_PHOTO, input, path("out" + suffix)});
      EXPECT_THAT(ran.error, HasSubstr("cannot write it")) << suffix << lacking;
      EXPECT_FALSE(exists(path("out" + suffix)));
    }
  }
}

TEST_F(Photo, APreviewInATiffFileIsPassedOverOrRefused) {
  const auto with_preview_first = [](const std::string& file) {
    EXPECT_EQ(run({"exiftool", "-IFD0:SubfileType#=1", file}).status, 0);
    return file;
  };
  const std::string both = with_preview_first(make("both.tif", "-resize 10% ( xc:tan )"));
  EXPECT_EQ(warnings_for(both, "out.png"), "");
  EXPECT_EQ(pixels(path("out.png")).size(), 4U * 70 * 50);
  EXPECT_THAT(photo({with_preview_first(make("raw.tif")), path("raw.png")}).error, HasSubstr("only its preview"));
  std::string canon = "II*\0\x10\0\0\0CR\x02\0\0\0\0\0\x04\0"s;
  for (const char tag : {'\0', '\1', '\21', '\27'})
    canon += tag + "\x01\x03\0\x01\0\0\0\x01\0\0\0"s;  // sizes and places, all 1
  EXPECT_THAT(photo({write_file("raw.cr2", canon + number(0)), path("raw.png")}).error, HasSubstr("raw file"));
  EXPECT_THAT(warnings_for(make("pages.tif", "( xc:tan )")), HasSubstr("further frames"));
}

TEST_F(Photo, AChannelThatIsNotAlphaMakesNoHoles) {
  const std::string input =
      make("mask.tif", "xc:tan -type TrueColorAlpha -channel A -evaluate set 0 -define tiff:alpha=unspecified", "1x1");
  EXPECT_THAT(warnings_for(input, "out.png"), HasSubstr("neither colour nor alpha"));
  EXPECT_EQ(pixels(path("out.png")).at(3), 255);
}

TEST_F(Photo, ALibrarysWarningOfALossIsPassedOnWithItsFile) {
  // The author's name lies beyond the end of the EXIF data.
  const std::string exif = "Exif\0\0MM\0*\0\0\0\x08\0\x01\x01\x3b\0\x02"s + number(20) + number(5000) + number(0);
  const std::string input = write_file("in.jpg", read_file(make("good.jpg")).insert(2, segment('\xe1', exif)));
  EXPECT_THAT(warnings_for(input), HasSubstr("in.jpg: warning: Exiv2 says: "));
  // Its decoder fills in what the end of the data cuts off.
  std::string tiff = read_file(make("jpeg.tif", "-compress jpeg"));
  EXPECT_THAT(warnings_for(write_file("in.tif", tiff.replace(600, 2, "\xff\xd9"))),
              HasSubstr("in.tif: warning: libvips says: "));
}

TEST_F(Photo, AFilesNameIsNotTakenForTheCause) {
  ASSERT_EQ(run({"vips", "copy", make("good.png"), path("good.avif")}).status, 0);
  const std::string avif = read_file(path("good.avif"));
  for (const char* name : {"memory-card/cut.avif", "unsupported.avif"}) {
    const std::string input = write_file(name, avif.substr(0, avif.size() / 2));
    const Ran ran = run({TEST_PHOTO, "--device=none", input, path("out.png")});
    EXPECT_EQ(ran.status, 1);
    EXPECT_THAT(ran.error, HasSubstr("it is truncated or damaged"));
  }
}

TEST_F(Photo, BadInputGetsItsCauseAndDamagesNothing) {
  const std::string jpeg = read_file(make("good.jpg"));
  const std::string png = read_file(make("good.png"));
  std::string huge = jpeg;
  huge.replace(huge.find("\xff\xc0") + 5, 4, "\xf0\0\xf0\0"s);
  const std::string existing = write_file("results/existing.jpg", "precious");
  ASSERT_EQ(run({"vips", "black", path("panorama.png"), "70000", "2"}).status, 0);
  const Config causes = {
      {write_file("cut.jpg", jpeg.substr(0, jpeg.size() / 2)), "truncated"},
      {write_file("cut.png", png.substr(0, png.size() / 2)), "truncated"},
      {write_file("huge.jpg", huge), "61440 x 61440 pixels is beyond the limit of 400 megapixels"},
      {write_file("empty.png", ""), "empty"},
      {make("other.gif"), "is not a JPEG, PNG"},
      {make("float.tif", "-define quantum:format=floating-point -depth 32 -compress zip"), "8 or 16 bits"},
      {path("absent.png"), "No such file"},
      {path("vendors") + '/', "it is a folder"},
      {make("twelve.tif", "-depth 12"), "its samples have 12 bits"},
      {write_file("twelve.jpg", std::string(jpeg).replace(jpeg.find("\xff\xc0") + 4, 1, "\x0c")),
       "it is not supported"},
      {path("panorama.png"), "more than 65500 pixels on a side"},
      {make("PNG32:alpha.png", "-alpha set -channel A -fx i>0"), "transparency"},
      {write_file("wide.png", png.substr(0, 8) + chunk("IHDR", "\0\x20\0\0\0\0\0\x01\x10\x06\0\0\0"s) +
                                  png.substr(png.find("IDAT") - 4)),
       "2097152 x 1 pixels is beyond"}};
  for (const auto& [input, cause] : causes) {
    const Ran ran = run({TEST_PHOTO, "--device=none", "--force", input, existing});
    EXPECT_EQ(ran.status, 1);
    EXPECT_THAT(ran.error, HasSubstr(cause));
  }
  // A disk that fills up midway.
  EXPECT_EQ(
      run({"sh", "-c", "ulimit -f 1; exec \"$@\"", "sh", TEST_PHOTO, "--device=none", "-f", path("good.jpg"), existing})
          .status,
      1);
  EXPECT_EQ(read_file(existing), "precious");
  EXPECT_THAT(clshim_impl::os::list_folder(path("results")), ElementsAre(existing));

  for (const char* option : {"--radius=nan", "--exposure=99", "--white-balance=1,2"}) {
    EXPECT_EQ(run({TEST_PHOTO, path("good.jpg"), existing, option}).status, 2) << option;
  }
}

TEST_F(Photo, OneBadFileDoesNotStopABatch) {
  std::filesystem::create_directory(path("results"));
  const Strings command = {TEST_PHOTO,
                           "--timings",
                           "--device=cpu",
                           make("a.png"),
                           write_file("bad\x1b.png", "?"),
                           make("b.jpg", "", "90x20"),
                           write_file("other/a.png", read_file(path("b.jpg"))),
                           path("results")};
  const Ran ran = run(command);
  EXPECT_EQ(ran.status, 1);
  EXPECT_THAT(ran.error, AllOf(HasSubstr("bad\\x1b.png: it is damaged"), HasSubstr("same name")));
  EXPECT_THAT(ran.out, AllOf(HasSubstr("a.png: 70 x 50"), HasSubstr("b.jpg: 90 x 20"),
                             testing::ContainsRegex("upload +[0-9.]+ ms")));
  EXPECT_THAT(clshim_impl::os::list_folder(path("results")),
              testing::UnorderedElementsAre(path("results/a.png"), path("results/b.jpg")));
}

}  // namespace
}  // namespace test
