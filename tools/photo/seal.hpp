// Our files end in a comment with their checksum. So one that another program has edited is not taken for ours.
#pragma once

#include <cstdio>
#include <string>

namespace photo {

// `file` is whole, and open for reading too.
void seal(std::FILE* file, bool is_jpeg);

bool is_sealed(const std::string& path, bool is_jpeg);

}  // namespace photo
