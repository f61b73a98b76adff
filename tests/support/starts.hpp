// Starts of another program, which shares the test's cache.
#pragma once

#include "kit/base.hpp"
#include "kit/os.hpp"
#include "support/sandbox.hpp"

namespace test {

inline constexpr char kDied[] = "died";

// The platforms that it used, in alphabetical order, such as "[A][B]".
inline std::string outcome_of(const std::string& output) {
  if (!clshim_impl::contains(output, "Done.")) return kDied;
  Strings names = clshim_impl::split_list(output.substr(0, output.find(' ')), ']');
  std::sort(names.begin(), names.end());
  return names.empty() ? "" : clshim_impl::join(names, "]") + ']';
}

inline std::string start(const Strings& command = {TEST_START_CLIENT}) { return outcome_of(run(command).out); }

inline Strings starts(size_t count, const Strings& command = {TEST_START_CLIENT}) {
  Strings outcomes(count);
  for (std::string& outcome : outcomes) outcome = start(command);
  return outcomes;
}

inline size_t loads(const std::string& marker = "marker") {
  return clshim_impl::split_list(read_file(path(marker)), '\n').size();
}

// Recovery's marks, and its records of drivers that are left out.
inline Strings records(const std::string& cache = "cache/clshim") {
  Strings files;
  for (const std::string& folder : clshim_impl::os::list_folder(path(cache + "/recovery"))) {
    for (const std::string& file : clshim_impl::os::list_folder(folder)) {
      if (!clshim_impl::contains(file, ".passed")) files.push_back(file);
    }
  }
  return files;
}

inline void remove_file(const std::string& name) { std::filesystem::remove(std::filesystem::u8path(path(name))); }

inline Fake bad_driver(const std::string& at = "clGetPlatformIDs", Config config = {},
                       const std::string& name = "Bad") {
  config.insert({{"fault", "crash"}, {"at", at}});
  return Fake::registered(name, config);
}

// It waits in the program, and not in trials, for as long as the file "waiting" exists.
inline Fake waiting_driver(const std::string& at = "clGetPlatformIDs") {
  return Fake::registered("Waiting", {{"fault", "wait"},
                                      {"at", at},
                                      {"only", "application"},
                                      {"while", write_file("waiting", "")},
                                      {"reached", path("reached")},
                                      {"marker", path("marker")}});
}

inline void take_helper_away() { set_variable("CLSHIM_GUARD_HELPER", path("absent")); }

// For tests in which only other processes may load drivers.
class Starts : public OnEachRoute {
 protected:
  Starts() { set_variable("CLSHIM_GUARD_HELPER", TEST_HELPER); }
  void TearDown() override {}

  Fake good = Fake::registered("Good");
};
#define TEST_STARTS_ON_EACH_ROUTE(Suite) \
  INSTANTIATE_TEST_SUITE_P(Routes, Suite, testing::ValuesIn(routes()), route_name)

// As if the files had been written that long ago.
inline void age(const Strings& files, std::chrono::minutes by) {
  for (const std::string& file : files) {
    const std::filesystem::path native = std::filesystem::u8path(file);
    std::filesystem::last_write_time(native, std::filesystem::last_write_time(native) - by);
  }
}

// With a file time that is kept, as package managers keep it.
inline std::string copy_of(const std::string& file, const std::string& name) {
  std::string copy = write_file(name, read_file(file));
  std::filesystem::permissions(std::filesystem::u8path(copy), std::filesystem::perms::owner_all);
  std::filesystem::last_write_time(std::filesystem::u8path(copy),
                                   std::filesystem::last_write_time(std::filesystem::u8path(file)));
  return copy;
}

}  // namespace test
