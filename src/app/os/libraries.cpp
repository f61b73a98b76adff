#include "app/os/libraries.hpp"

#include <cstdint>

namespace clshim_impl::os {
namespace {

struct Architecture {
  std::uint32_t elf;
  std::uint32_t pe;
  const char* name;
};

constexpr Architecture kArchitectures[] = {
    {3, 0x14c, "32-bit x86"}, {62, 0x8664, "64-bit x86"}, {40, 0x1c4, "32-bit Arm"}, {183, 0xaa64, "64-bit Arm"}};

std::uint32_t little_endian(const std::string& bytes, std::size_t offset, std::size_t size) {
  if (offset > bytes.size() || size > bytes.size() - offset) return 0;
  std::uint32_t value = 0;
  while (size-- > 0) value = value << 8 | static_cast<unsigned char>(bytes[offset + size]);
  return value;
}

std::string architecture(const std::string& file) {
  const std::string header = read_file(file, 4096).value_or("");
  const bool elf = header.rfind("\177ELF", 0) == 0;
  if (!elf && header.rfind("MZ", 0) != 0) return {};
  const std::uint32_t code = little_endian(header, elf ? 18 : little_endian(header, 0x3c, 4) + 4, 2);
  for (const Architecture& known : kArchitectures) {
    if (code == (elf ? known.elf : known.pe)) return known.name;
  }
  return "machine type " + std::to_string(code);
}

}  // namespace

std::string foreign_architecture(const std::string& file) {
  const std::string own = architecture(executable_path());
  std::string other = architecture(file);
  return own.empty() || other == own ? std::string() : other;
}

std::string locate_library(const std::string& name) {
  for (const std::string& file : library_files(name)) {
    if (foreign_architecture(file).empty()) return file;
  }
  return {};
}

}  // namespace clshim_impl::os
