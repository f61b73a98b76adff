// How much memory clshim-photo takes.
#include <sched.h>

#include "real/photo.hpp"

namespace test {
namespace {

// In a container that states a limit of 400 MiB. Memory that stays behind with a thread shows best on one core.
int peak_mebibytes(const Strings& inputs) {
  const char* script =
      R"(mount -t tmpfs none /sys/fs/cgroup && echo 419430400 >/sys/fs/cgroup/memory.max && exec "$@")";
  const Ran ran = run(Strings{"unshare", "--map-root-user", "--mount", "sh", "-c", script, "sh", "taskset", "-c",
                              std::to_string(sched_getcpu()), "time", "-f", "%M", TEST_PHOTO, "--device=none",
                              "--jobs=6", "-o", path("results")} +
                      inputs);
  EXPECT_EQ(ran.status, 0) << ran.error;
  return std::stoi(ran.error) / 1024;
}

std::string black(const std::string& name, const std::string& options, const std::string& side) {
  EXPECT_EQ(run({"vips", "black", path(name) + options, side, side, "--bands=3"}).status, 0);
  return path(name);
}

TEST_F(Photo, APictureOf300MegabytesIsNeverInMemoryWhole) {
  EXPECT_LT(peak_mebibytes({black("large.jpg", "", "10000")}), 150);
}

// The coefficients of each take 96 MB.
TEST_F(Photo, PicturesThatAreDecodedWholeTakeTurnsInAContainer) {
  const std::string progressive = read_file(black("progressive.jpg", "[interlace,Q=95]", "4000"));
  Strings copies;
  for (char name = 'a'; name <= 'l'; ++name) copies.push_back(write_file(name + ".jpg"s, progressive));
  EXPECT_LT(peak_mebibytes(copies), 300);
}

}  // namespace
}  // namespace test
