// What clshim-photo does with files and their names.
#include <sys/stat.h>

#include <csignal>
#include <fstream>

#include "app/diagnosis/shell_word.hpp"
#include "real/photo.hpp"
#include "support/child.hpp"

namespace test {
namespace {

Ran photo(const Strings& arguments) { return run(Strings{TEST_PHOTO, "--device=none"} + arguments); }

// What it says, after it has succeeded in replacing a file.
std::string warnings_over(const std::string& input, const std::string& output, const Strings& options = {}) {
  const Ran ran = photo(Strings{input, path(output)} + options);
  EXPECT_EQ(ran.status, 0) << ran.error;
  return ran.error;
}

TEST_F(Photo, OnlyAResultOfTheSameInputIsReplacedWithoutABackup) {
  const std::string first = make("first.jpg");
  const std::string second = make("second.jpg", "-negate");
  for (const std::string name : {"out.jpg", "out.png"}) {
    warnings_for(first, name);
    EXPECT_EQ(warnings_over(write_file("moved.jpg", read_file(first)), name, kStrong), "");
    const std::string result = read_file(path(name));
    EXPECT_THAT(warnings_over(second, name), HasSubstr(name + ".~1~"));
    EXPECT_EQ(read_file(path(name + ".~1~")), result);
  }
  // exiftool warns of text that follows the pixels.
  EXPECT_THAT(read_file(path("out.png")), Not(HasSubstr("tEXt")));

  const auto piped = [](const std::string& input) {
    return run({"sh", "-c", R"(cat "$1" | "$0" --device=none /dev/stdin "$2")", TEST_PHOTO, input, path("piped.jpg")});
  };
  ASSERT_EQ(piped(first).status, 0);
  EXPECT_EQ(piped(first).error, "");
  EXPECT_THAT(piped(second).error, HasSubstr("piped.jpg.~1~"));
}

// Version 1.0 noted no input, so such a file is known to be no loss only if its content comes out again.
TEST_F(Photo, TheSealOfTheFirstVersionIsStillKnown) {
  const std::string input = make("in.jpg");
  for (const std::string name : {"old.jpg", "old.png"}) {
    const bool is_jpeg = name == "old.jpg";
    warnings_for(input, name);
    std::string old = read_file(path(name));
    old.resize(old.rfind("clshim-photo input") - (is_jpeg ? 4 : 8));
    char text[32];
    std::snprintf(text, sizeof text, "clshim-photo %08lx",
                  crc32(0, reinterpret_cast<const Bytef*>(old.data()), static_cast<uInt>(old.size())));
    old += is_jpeg ? segment('\xfe', text) + "\xff\xd9" : chunk("tEXt", "Software\0"s + text) + chunk("IEND", "");

    EXPECT_EQ(warnings_for(write_file(name, old)), "");
    EXPECT_EQ(warnings_over(input, name), "");
    write_file(name, old);
    EXPECT_THAT(warnings_over(input, name, kStrong), HasSubstr(name + ".~1~"));
    EXPECT_EQ(read_file(path(name + ".~1~")), old);
  }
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
                                {"-o", path("b.tif")},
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
  EXPECT_THAT(photo({"--no-clobber", input, path("broken.jpg")}).error, HasSubstr("--no-clobber leaves it alone"));
  EXPECT_FALSE(exists(path("elsewhere.jpg")));
  EXPECT_EQ(warnings_over(input, "broken.jpg"), "");
  EXPECT_TRUE(fs::is_symlink(path("broken.jpg")) && exists(path("elsewhere.jpg")));
  EXPECT_THAT(photo({input, path("circle.jpg")}).error, HasSubstr("circle"));
  EXPECT_TRUE(fs::is_symlink(path("circle.jpg")));
}

// A run whose input stops halfway, so that it is certain to be writing into the folder "results".
class StalledRun {
 public:
  StalledRun(const std::string& device, const std::string& input)
      : fifo_(make_fifo()), tool_({TEST_PHOTO, device, "--tile=16", fifo_, path("results/stalled.jpg")}, "output") {
    writer_.open(fifo_, std::ios::binary);
    writer_ << read_file(input).substr(0, 30000) << std::flush;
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

  std::string fifo_;
  std::ofstream writer_;
  Child tool_;
};

TEST_F(Photo, TheNextRunRemovesAKilledRunsFileButNotALiveOnes) {
  const std::string input = make("in.jpg", "-quality 100", "500x500");
  const Strings another_run = {TEST_PHOTO, "--device=none", input, path("results/a.jpg")};
  StalledRun stalled("--device=none", input);
  run(another_run);
  EXPECT_THAT(StalledRun::results(), testing::UnorderedElementsAre(StartsWith(".clshim-photo-"), "a.jpg"));
  EXPECT_TRUE(stalled.end_with(SIGKILL));
  run(another_run);
  EXPECT_THAT(StalledRun::results(), ElementsAre("a.jpg"));
}

TEST_F(Photo, AFileThatItDidNotWriteIsKept) {
  for (const std::string name : {"2.jpg", "2.png"}) {
    const std::string input = make("1.jpg");
    const std::string precious = read_file(make(name, "-negate"));
    EXPECT_THAT(warnings_over(input, name), HasSubstr(path(name + ".~1~")));
    EXPECT_EQ(warnings_over(input, name), "");

    std::string edited = read_file(path(name));
    edited[edited.size() / 2] ^= 1;
    write_file(name, edited);
    EXPECT_EQ(run({TEST_PHOTO, "--device=none", "--no-clobber", input, "-o", path(name)}).status, 1);
    EXPECT_THAT(warnings_over(input, name), HasSubstr(path(name + ".~2~")));
    EXPECT_EQ(read_file(path(name + ".~1~")), precious);
    EXPECT_EQ(read_file(path(name + ".~2~")), edited);
  }
}

TEST_F(Photo, AnInterruptLeavesNoFile) {
  const std::string input = make("in.jpg", "-quality 100", "500x500");
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    EXPECT_TRUE(StalledRun("--device=cpu", input).end_with(signal));
    EXPECT_THAT(StalledRun::results(), IsEmpty());
  }
}

TEST_F(Photo, AFullDiskIsNamed) {
  const char* script =
      R"(mkdir -p "$1"; mount -t tmpfs -o size=8k none "$1"; "$0" --device=none "$2" "$1/$3"; ls -A "$1")";
  for (const char* name : {"out.jpg", "out.png"}) {
    const Ran ran = run({"unshare", "--map-root-user", "--mount", "sh", "-c", script, TEST_PHOTO, path("small"),
                         make("in.png", "", "300x300"), name});
    EXPECT_THAT(ran.error, HasSubstr("the disk is full"));
    EXPECT_EQ(ran.out, "");
  }
}

TEST_F(Photo, BadInputGetsItsCauseAndDamagesNothing) {
  const std::string jpeg = read_file(make("good.jpg"));
  const std::string png = read_file(make("good.png"));
  std::string huge = jpeg;
  huge.replace(huge.find("\xff\xc0") + 5, 4, "\xf0\0\xf0\0"s);
  const std::string existing = write_file("results/existing.jpg", "precious");
  const Config causes = {
      {write_file("cut.jpg", jpeg.substr(0, jpeg.size() / 2)), "truncated"},
      {write_file("cut.png", png.substr(0, png.size() / 2)), "truncated"},
      {write_file("huge.jpg", huge), "61440 x 61440 pixels is beyond the limit of 400 megapixels"},
      {write_file("empty.png", ""), "empty"},
      {make("other.gif"), "neither a JPEG nor a PNG"},
      {make("cmyk.jpg", "-colorspace cmyk"), "CMYK"},
      {path("absent.png"), "No such file"},
      {path("vendors"), "directory"},
      {make("PNG32:alpha.png", "-alpha set -channel A -fx i>0"), "transparency"},
      {write_file("wide.png", png.substr(0, 8) + chunk("IHDR", "\x05\xf5\xe1\0\0\0\0\x01\x10\x06\0\0\0"s) +
                                  png.substr(png.find("IDAT") - 4)),
       "100000000 x 1 pixels is beyond"}};
  for (const auto& [input, cause] : causes) {
    const Ran ran = run({TEST_PHOTO, "--device=none", input, existing});
    EXPECT_EQ(ran.status, 1);
    EXPECT_THAT(ran.error, HasSubstr(cause));
  }
  // A disk that fills up midway.
  EXPECT_EQ(run({"sh", "-c", "ulimit -f 1; exec \"$@\"", "sh", TEST_PHOTO, "--device=none", path("good.jpg"), existing})
                .status,
            1);
  EXPECT_EQ(read_file(existing), "precious");
  EXPECT_THAT(clshim_impl::os::list_folder(path("results")), ElementsAre(existing));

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
                           "--device=cpu",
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
  EXPECT_THAT(clshim_impl::os::list_folder(path("results")),
              testing::UnorderedElementsAre(path("results/a.png"), path("results/b.jpg")));
  EXPECT_THAT(
      run({"script", "-qc",
           clshim_impl::join({clshim_impl::shell_word(TEST_PHOTO), path("a.png"), path("b.jpg"), path("results")}, " "),
           "/dev/null"})
          .out,
      AllOf(HasSubstr(" 50%"), HasSubstr("####] 100%")));
}

}  // namespace
}  // namespace test
