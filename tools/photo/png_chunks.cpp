#include "photo/png_chunks.hpp"

#include <zlib.h>

namespace photo {
namespace {

constexpr std::size_t kMostText = 65536;

std::string next_bytes(std::istream& file, std::size_t count) {
  std::string bytes(count, '\0');
  bytes.resize(file.read(bytes.data(), static_cast<std::streamsize>(count)).gcount());
  return bytes;
}

// Removes and returns what comes before the first zero byte.
std::string take_field(std::string& data) {
  std::string field = data.substr(0, data.find('\0'));
  data.erase(0, field.size() + 1);
  return field;
}

std::string inflated(const std::string& data) {
  std::string text(kMostText, '\0');
  uLongf size = text.size();
  uncompress(reinterpret_cast<Bytef*>(text.data()), &size, reinterpret_cast<const Bytef*>(data.data()), data.size());
  return text.substr(0, size);
}

// `data` is what follows the keyword.
std::string text_in(const std::string& type, std::string data) {
  if (type == "tEXt") return data;
  if (type == "zTXt") return inflated(data.erase(0, 1));
  const bool is_compressed = data[0] != 0;
  take_field(data.erase(0, 2));  // the language
  take_field(data);              // the keyword in that language
  return is_compressed ? inflated(data) : data;
}

}  // namespace

std::string deflated(const std::string& data) {
  uLongf size = compressBound(data.size());
  std::string packed(size, '\0');
  if (compress(reinterpret_cast<Bytef*>(packed.data()), &size, reinterpret_cast<const Bytef*>(data.data()),
               data.size()) != Z_OK)
    throw std::bad_alloc();
  return packed.substr(0, size);
}

std::size_t big_endian(const std::string& bytes, std::size_t at) {
  std::size_t number = 0;
  for (std::size_t i = at; i < at + 4 && at + 4 <= bytes.size(); ++i)
    number = number << 8 | static_cast<unsigned char>(bytes[i]);
  return number;
}

std::string png_chunk(const std::string& type, const std::string& data) {
  const auto bytes_of = [](std::size_t number) {
    return std::string{static_cast<char>(number >> 24), static_cast<char>(number >> 16), static_cast<char>(number >> 8),
                       static_cast<char>(number)};
  };
  const std::string body = type + data;
  return bytes_of(data.size()) + body + bytes_of(crc32_z(0, reinterpret_cast<const Bytef*>(body.data()), body.size()));
}

PngChunks read_png_chunks(std::istream& file) {
  constexpr std::size_t kMostTexts = 1000;
  PngChunks chunks;
  for (std::streamoff at = 8; chunks.by_type.count("IEND") == 0;) {
    const std::string head = next_bytes(file.seekg(at), 8);
    if (head.size() < 8) break;
    const std::string type = head.substr(4);
    const std::size_t size = big_endian(head, 0);
    const bool is_text = (type == "tEXt" || type == "zTXt" || type == "iTXt") && chunks.texts.size() < kMostTexts;
    std::string data = next_bytes(file, std::min<std::size_t>(size, is_text ? kMostText : 32));
    chunks.by_type.emplace(type, data);
    if (is_text) {
      const std::string keyword = take_field(data);
      chunks.texts.emplace(keyword, text_in(type, data));
    }
    at += static_cast<std::streamoff>(size) + 12;
  }
  return chunks;
}

}  // namespace photo
