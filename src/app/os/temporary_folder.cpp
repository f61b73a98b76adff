#include "app/os/temporary_folder.hpp"

#include "kit/os/files.hpp"

#ifndef _WIN32
#include <ftw.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#endif

namespace clshim_impl::os {

#ifdef _WIN32
TemporaryFolder::TemporaryFolder(const std::string& /*parent*/) {}
TemporaryFolder::~TemporaryFolder() { path_.clear(); }
#else
TemporaryFolder::TemporaryFolder(const std::string& parent) : path_(parent + "/XXXXXX") {
  make_folders(parent);
  if (mkdtemp(path_.data()) == nullptr) path_.clear();
}

TemporaryFolder::~TemporaryFolder() {
  constexpr int kMostOpenFolders = 16;
  const auto remove_one = [](const char* path, const struct stat*, int, FTW*) { return std::remove(path); };
  if (!path_.empty()) nftw(path_.c_str(), remove_one, kMostOpenFolders, FTW_DEPTH | FTW_PHYS);
}
#endif

}  // namespace clshim_impl::os
