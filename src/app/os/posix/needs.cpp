// Reads the dynamic section of an ELF file of this process's own kind.
#include <fcntl.h>
#include <sys/mman.h>

#include <cstring>
#include <memory>

#include "app/os/libraries.hpp"
#include "kit/os/posix/descriptor.hpp"
#include "kit/strings.hpp"

#ifdef __ELF__
#include <link.h>
#endif

namespace clshim_impl::os {

#ifdef __ELF__
namespace {

// All zeros if it does not lie within the bytes.
template <class Struct>
Struct struct_at(std::string_view bytes, std::uint64_t offset) {
  Struct value{};
  if (offset <= bytes.size() && sizeof value <= bytes.size() - offset) {
    std::memcpy(&value, bytes.data() + offset, sizeof value);
  }
  return value;
}

std::string text_at(std::string_view bytes, std::uint64_t offset) {
  constexpr std::size_t kMostBytes = 4096;
  const std::string_view rest = offset < bytes.size() ? bytes.substr(static_cast<std::size_t>(offset), kMostBytes) : "";
  return std::string(rest.substr(0, rest.find('\0')));
}

}  // namespace

Needs parse_needs(std::string_view bytes) {
  constexpr std::size_t kMostEntries = 1024;
  if (!starts_with(bytes, ELFMAG)) return {};
  const auto header = struct_at<ElfW(Ehdr)>(bytes, 0);
  std::vector<ElfW(Phdr)> segments;
  std::vector<ElfW(Dyn)> entries;
  for (std::size_t i = 0; i < header.e_phnum; ++i) {
    const auto segment = struct_at<ElfW(Phdr)>(bytes, header.e_phoff + i * sizeof(ElfW(Phdr)));
    if (segment.p_type == PT_LOAD) segments.push_back(segment);
    while (segment.p_type == PT_DYNAMIC && entries.size() < kMostEntries &&
           (entries.empty() || entries.back().d_tag != DT_NULL)) {
      entries.push_back(struct_at<ElfW(Dyn)>(bytes, segment.p_offset + entries.size() * sizeof(ElfW(Dyn))));
    }
  }

  std::uint64_t texts = bytes.size();
  for (const auto& entry : entries) {
    for (const auto& segment : segments) {
      const std::uint64_t within = entry.d_un.d_ptr - segment.p_vaddr;
      if (entry.d_tag == DT_STRTAB && within < segment.p_filesz) texts = segment.p_offset + within;
    }
  }
  Needs needs;
  for (const auto& entry : entries) {
    if (entry.d_tag == DT_NEEDED) needs.libraries.push_back(text_at(bytes, texts + entry.d_un.d_val));
    if (entry.d_tag == DT_RUNPATH || (entry.d_tag == DT_RPATH && needs.run_path.empty())) {
      needs.run_path = split_list(text_at(bytes, texts + entry.d_un.d_val), ':');
      needs.hands_run_path_down = entry.d_tag == DT_RPATH;
    }
  }
  return needs;
}
#else
Needs parse_needs(std::string_view /*bytes*/) { return {}; }
#endif

// The file is mapped, since it may have hundreds of megabytes of which little is read.
Needs needs_of(const std::string& file) {
  const FileInfo info = file_info(file);
  if (info.kind != FileKind::regular) return {};
  const auto size = static_cast<std::size_t>(info.size);
  void* const start =
      mmap(nullptr, size, PROT_READ, MAP_PRIVATE, Descriptor(open(file.c_str(), O_RDONLY | O_CLOEXEC)).get(), 0);
  if (start == MAP_FAILED) return {};
  const auto unmap = [size](void* mapping) { munmap(mapping, size); };
  const std::unique_ptr<void, decltype(unmap)> mapping(start, unmap);
  Needs needs = parse_needs({static_cast<const char*>(start), size});
  for (std::string& folder : needs.run_path) {
    for (const char* origin : {"$ORIGIN", "${ORIGIN}"}) folder = replace_all(folder, origin, parent_folder(file));
  }
  return needs;
}

}  // namespace clshim_impl::os
