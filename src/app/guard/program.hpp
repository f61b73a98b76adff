// Recovery keeps its files for each host and each build of a program.
#pragma once

#include <string>
#include <vector>

namespace clshim_impl::guard {

struct Program {
  static Program current();

  // Stands for this build on this host, wherever its bundle is mounted.
  std::string key() const;

  std::string executable;
  std::string library;  // the shared object that holds clshim, or empty. Its update makes a new program too.
};

// The formats of recovery's files, which are also their suffixes.
inline constexpr char kMarkFormat[] = ".mark1";
inline constexpr char kTrialMarkFormat[] = ".trials1";
inline constexpr char kLeftOutFormat[] = ".out2";

// The folder for all programs. `cache_dir` is the setting.
std::string recovery_folder(const std::string& cache_dir);

// What the paths of a program's files start with. Programs are spread over 256 folders, so that a start reads few names
// besides its own.
std::string file_prefix(const std::string& recovery_folder, const Program& program);

// The files with that prefix. It also clears away the old files of all programs in that folder.
std::vector<std::string> files_of_program(const std::string& prefix);

std::vector<std::string> files_of_all_programs(const std::string& recovery_folder);

}  // namespace clshim_impl::guard
