// clshim-photo on a machine that is short of memory or threads.
#include "real/photo.hpp"

namespace test {
namespace {

Strings copies_of(const std::string& file, int count) {
  Strings copies;
  for (int i = 0; i < count; ++i) copies.push_back(write_file(std::to_string(i) + ".jpg", read_file(file)));
  return copies;
}

Ran develop_within(const std::string& limits, const Strings& arguments) {
  return run(Strings{"sh", "-c", limits + R"(; exec "$@")", "sh", TEST_PHOTO, "--jobs=6", "-o", path("results")} +
             arguments);
}

void expect_results_like(const std::string& expected, size_t count) {
  const Strings results = clshim_impl::os::list_folder(path("results"));
  EXPECT_EQ(results.size(), count);
  for (const std::string& result : results) EXPECT_TRUE(read_file(result) == read_file(expected)) << result;
}

// Each picture takes 90 MB with its coefficients, so one fits and six do not.
TEST_F(Photo, WithLittleMemoryItGoesOnWithFewerJobs) {
  const std::string large = make("large.jpg", "xc:tan -interlace JPEG -sampling-factor 1x1", "3000x3000");
  std::string huge = read_file(large);
  huge.replace(huge.find("\xff\xc2") + 5, 4, number(15000, 2) + number(15000, 2));
  const Ran ran =
      develop_within("ulimit -v 250000", Strings{"--device=none", write_file("huge.jpg", huge)} + copies_of(large, 6));
  EXPECT_EQ(ran.status, 1);
  EXPECT_EQ(ran.error, "clshim-photo: " + path("huge.jpg") + ": there is not enough memory for the picture\n");
  expect_results_like(develop(large, "alone.jpg", {}, false), 6);
}

// A thread's stack is as large as the limit on stacks, so these leave room for no thread, for two and for five.
// PoCL would abort without its own.
TEST_F(Photo, WithFewThreadsOrNoneItStillFinishes) {
  const std::string input = make("in.jpg", "", "700x600");
  const std::string expected = develop(input, "alone.jpg", {}, false);
  for (const std::string kilobytes : {"900000", "2900000", "5900000"}) {
    std::filesystem::remove_all(path("results"));
    const Ran ran = develop_within("ulimit -s 1000000; ulimit -v " + kilobytes, copies_of(input, 6));
    EXPECT_EQ(ran.status, 0);
    EXPECT_THAT(ran.error, HasSubstr("using the CPU: the system allows too few threads"));
    expect_results_like(expected, 6);
  }
}

}  // namespace
}  // namespace test
