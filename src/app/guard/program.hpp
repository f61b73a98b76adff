// Recovery keeps its files for each host and each build of a program.
#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <vector>

namespace clshim_impl::guard {

struct Program {
  static Program current();

  // Stands for this build on this host, wherever its bundle is mounted.
  std::string key() const;

  // Stands for the variables of drivers in this process, likewise.
  std::string variables() const;

  std::string executable;
  std::string library;  // the shared object that holds clshim, or empty. Its update makes a new program too.
};

// The formats of recovery's files, which are also their suffixes.
inline constexpr char kMarkFormat[] = ".mark2";
inline constexpr char kTrialMarkFormat[] = ".trials2";
inline constexpr char kPassesFormat[] = ".passed1";
inline constexpr char kLeftOutFormat[] = ".out3";

// A file that has not changed for this long is probably that of a program which has been replaced or removed.
inline constexpr std::chrono::hours kAbandonedAfter{90 * 24};

// How long a record holds at most, even if nothing changes.
using Lifetime = std::chrono::minutes;
inline constexpr Lifetime kUntilChanged{0};
inline constexpr Lifetime kOneDay = std::chrono::hours(24);

// For what only so many ended starts in a row speak for: a day after two, and twice as long with each further one.
Lifetime lifetime_after(unsigned streak);

// Of a time in milliseconds since 1970. It is never negative, though the clock may have been put back.
std::chrono::milliseconds age_of(std::int64_t time);
std::chrono::milliseconds age_of_file(const std::string& file);

// The folder for all programs. `cache_dir` is the setting.
std::string recovery_folder(const std::string& cache_dir);

// What the paths of a program's files start with. Programs are spread over 256 folders, so that a start reads few names
// besides its own.
std::string file_prefix(const std::string& recovery_folder, const Program& program);

// The files with that prefix. It also clears away the old files of all programs in that folder.
std::vector<std::string> files_of_program(const std::string& prefix);

std::vector<std::string> files_of_all_programs(const std::string& recovery_folder);

}  // namespace clshim_impl::guard
