// What libvips leaves out of a PNG file: the chunks on colour, and text that follows the pixels.
#pragma once

#include <istream>
#include <map>
#include <string>

namespace photo {

struct PngChunks {
  std::map<std::string, std::string> by_type;  // the start of the first chunk of each type
  std::map<std::string, std::string> texts;    // by keyword, as the file encodes them
};

// It stops quietly at damage, which is for the decoder to report.
PngChunks read_png_chunks(std::istream& file);

std::string png_chunk(const std::string& type, const std::string& data);

// As PNG compresses the data of a chunk.
std::string deflated(const std::string& data);

// The number in the four bytes from `at` on, or 0 if they are not there.
std::size_t big_endian(const std::string& bytes, std::size_t at);

}  // namespace photo
