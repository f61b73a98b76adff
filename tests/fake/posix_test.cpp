// What only POSIX systems have: FIFOs, signals, descriptors and fork.
#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <thread>

#include "app/drivers/candidates.hpp"
#include "app/os/processes.hpp"
#include "kit/base.hpp"
#include "support/guarded.hpp"
#include "support/launch.hpp"

// Making a set-group-ID program takes root, so the test answers this one question in the C library's place.
static bool is_set_group_id = false;
extern "C" gid_t getegid() noexcept(noexcept(getgid())) { return getgid() + (is_set_group_id ? 1 : 0); }

namespace test {
namespace {

// The supervisor, the worker and the driver's own child, from a fake's notes.
Strings noted_processes(const std::string& notes) {
  const Strings words = clshim_impl::split(clshim_impl::split(read_file(path(notes)), '\n').at(0), ' ');
  return {words.begin() + 1, words.end()};
}

TEST(Registrations, AFifoBlocksNothing) {
  ASSERT_EQ(mkfifo(path("vendors/fifo.icd").c_str(), 0600) | mkfifo(path("fifo.so").c_str(), 0600), 0);
  const std::string naming = write_file("vendors/naming.icd", path("fifo.so"));
  Fake::registered("Good");
  const Seen seen = report();
  EXPECT_THAT(seen.platforms, ElementsAre("Good"));
  EXPECT_EQ(seen.about(path("vendors/fifo.icd")).verdict, "special-file");
  EXPECT_EQ(seen.about(naming).verdict, "special-file");
}

TEST(Registrations, ALinkToARegisteredDriverIsADuplicate) {
  set_variable("CLSHIM_DRIVERS", path("vendors"));
  std::filesystem::create_symlink(Fake::registered("A").file, path("link.so"));
  const std::string link = write_file("vendors/link.icd", path("link.so"));
  EXPECT_EQ(report().about(link).verdict, "duplicate");
}

TEST(Privileged, VariablesThatNameCodeAreIgnoredAndOptionsAreNot) {
  const Fake planted = Fake::registered("Planted", {{"marker", path("marker")}});
  for (const char* name : {"CLSHIM_LIBRARY", "CLSHIM_DRIVERS", "CLSHIM_GUARD_HELPER", "OCL_ICD_FILENAMES"}) {
    set_variable(name, planted.file);
  }
  is_set_group_id = true;
  capture_log(CLSHIM_LOG_OFF);
  clshim_set_option("drivers", Fake::registered("Own").icd.c_str());
  EXPECT_THAT(report().platforms, ElementsAre("Own"));
  EXPECT_EQ(report().about("CLSHIM_DRIVERS").verdict, "ignored");
  EXPECT_FALSE(exists(path("marker")));

  clshim_impl::Observer ignoring;
  for (const clshim_impl::Subject& driver : clshim_impl::drivers::registered_drivers(ignoring).drivers) {
    EXPECT_NE(driver.library, planted.file);
  }
  EXPECT_EQ(clshim_impl::os::cache_home(), "");
  set_variable(clshim_impl::os::kJobVariable, "any");
  EXPECT_EXIT(clshim_run_helper(), testing::ExitedWithCode(EXIT_FAILURE), "");
}

TEST(Privileged, TheOptionNamesAFolderForFilesAndTheVariableDoesNot) {
  Fake::registered("Own");
  set_variable("CLSHIM_CACHE_DIR", path("planted"));
  is_set_group_id = true;
  capture_log(CLSHIM_LOG_OFF);
  clshim_set_option("drivers", path("vendors").c_str());
  clshim_set_option("cache_dir", path("own").c_str());
  EXPECT_EQ(report().about("CLSHIM_CACHE_DIR").verdict, "ignored");
  EXPECT_TRUE(exists(path("own/recovery")));
  EXPECT_FALSE(exists(path("planted")) || exists(path("cache")));
}

TEST(CacheFolder, NothingIsMadeInTheHomeOfAnotherUser) {
  Fake::registered("Good");
  const std::string home = path("home");
  std::filesystem::create_directory(home);
  if (chown(home.c_str(), getuid() + 1, getgid()) != 0) GTEST_SKIP() << "only root can give a folder away";
  set_variable("CLSHIM_GUARD", "1");
  for (const Config& variables : {Config{{"HOME", home}}, Config{{"XDG_CACHE_HOME", home + "/.cache"}},
                                  Config{{"HOME", home}, {"CLSHIM_CACHE_DIR", home + "/own"}}}) {
    for (const char* name : {"HOME", "XDG_CACHE_HOME"}) set_variable(name, "");
    for (const auto& [name, value] : variables) set_variable(name, value);
    EXPECT_EQ(start(), "[Good]");
    EXPECT_TRUE(std::filesystem::is_empty(home));
  }
}

TEST(Fork, UseAfterItIsReported) {
  Fake::chosen();
  EXPECT_EQ(report().with("forked").verdict, "none");
  EXPECT_EXIT(std::_Exit(report().with("forked").verdict == "forked" ? 7 : 0), testing::ExitedWithCode(7), "");
}

TEST_F(Guard, LeavesNoProcessAndPassesNoDescriptor) {
  const int secret = open(write_file("secret", "").c_str(), O_RDONLY);
  ASSERT_GE(fcntl(secret, F_DUPFD, 200), 200);
  set_variable("CLSHIM_GUARD_HELPER", TEST_CLOCKED_HELPER);
  Fake::registered("Spawner", {{"fault", "spawn"}, {"at", "clBuildProgram"}, {"notes", path("spawner")}});
  Fake::registered("Hanger", {{"fault", "hang"}, {"at", "clBuildProgram"}, {"notes", path("hanger")}});
  EXPECT_THAT(report().platforms, ElementsAre("Spawner"));
  for (const char* notes : {"spawner", "hanger"}) {
    EXPECT_THAT(read_file(path(notes)), testing::AllOf(HasSubstr("/dev/null"), Not(HasSubstr("secret"))));
    for (const std::string& pid : noted_processes(notes)) wait_until([&] { return !exists("/proc/" + pid); });
  }
  EXPECT_EQ(waitpid(-1, nullptr, WNOHANG), -1);
}

// A driver notes its processes just before it hangs, so all notes exist only if all hung at once.
TEST_F(Guard, TriesDriversSideBySideAndDiesWithTheApplication) {
  const Strings names = {"a", "b", "c"};
  for (const std::string& name : names) {
    Fake::registered(name, {{"fault", "hang"}, {"at", "load"}, {"notes", path(name)}});
  }
  Child application([] { return clshim_get_status(); });
  for (const std::string& name : names) wait_until([&] { return !read_file(path(name)).empty(); });
  EXPECT_TRUE(application.end_with(SIGKILL));
  for (const std::string& name : names) {
    // Reaping the supervisor is now up to init, so it may stay in /proc, without descriptors.
    for (const std::string& pid : noted_processes(name)) wait_until([&] { return !exists("/proc/" + pid + "/fd/0"); });
  }
}

TEST_F(Guard, WorksInAThreadedHostThatIgnoresChildrenAndClosedItsInput) {
  std::signal(SIGCHLD, SIG_IGN);
  close(STDIN_FILENO);
  const Fake crashing = Fake::registered("Crashing", {{"fault", "crash"}, {"at", "load"}});
  const Fake exiting = Fake::registered("Exiting", {{"fault", "exit"}, {"at", "load"}});
  Fake::registered("Good");
  std::thread other([] { EXPECT_EQ(clshim_get_status(), CLSHIM_STATUS_READY); });
  const Seen seen = report();
  other.join();
  EXPECT_THAT(seen.about(crashing.icd).detail, HasSubstr("SIGSEGV"));
  EXPECT_THAT(seen.about(exiting.icd).detail, HasSubstr("status 0"));
}

#if TEST_HAS_SYSTEM_LOADER && !defined(__clang__)  // emulators and sanitizers need more memory themselves
TEST(Background, NothingIsLoadingIfItsThreadCannotStart) {
  rlimit usual{};
  getrlimit(RLIMIT_AS, &usual);
  const rlimit no_room_for_a_stack{1 << 20, usual.rlim_max};
  setrlimit(RLIMIT_AS, &no_room_for_a_stack);
  const cl_int status = clshim_start_in_background(nullptr, nullptr);
  setrlimit(RLIMIT_AS, &usual);
  EXPECT_NE(status, CL_SUCCESS);
  EXPECT_EQ(clshim_peek_status(), CLSHIM_STATUS_UNKNOWN);
}
#endif

}  // namespace
}  // namespace test
