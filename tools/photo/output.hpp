// Output files. Each appears whole or not at all, and never replaces an input.
#pragma once

#include "photo/temporary_file.hpp"

namespace photo {

// What a name's suffix stands for.
enum class Format { none, jpeg, png, other_picture };
Format format_of(const std::filesystem::path& path);

// From now on no output replaces this file.
void protect_input(const std::string& path);

class Output {
 public:
  // These throw std::runtime_error with the cause.
  Output(const std::string& path, bool may_replace);

  bool is_jpeg() const { return is_jpeg_; }
  const TemporaryFile& file() const { return file_; }

  // Gives the file its final name.
  void commit() const;

 private:
  bool is_jpeg_;
  bool may_replace_;
  std::filesystem::path target_;
  TemporaryFile file_;
};

}  // namespace photo
