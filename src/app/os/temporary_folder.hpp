#pragma once

#include <string>

namespace clshim_impl::os {

// A new folder, which goes again with all that is in it.
class TemporaryFolder {
 public:
  explicit TemporaryFolder(const std::string& parent);
  ~TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;

  // Empty if it could not be made, and always on Windows.
  const std::string& path() const { return path_; }

 private:
  std::string path_;
};

}  // namespace clshim_impl::os
