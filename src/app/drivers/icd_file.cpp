#include "app/drivers/icd_file.hpp"

#include <algorithm>

#include "kit/os/files.hpp"
#include "kit/strings.hpp"

namespace clshim_impl::drivers {
namespace {

constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";

void append_utf8(std::string& text, std::uint32_t code) {
  const unsigned trailing = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  constexpr std::uint32_t kLead[] = {0, 0xc0, 0xe0, 0xf0};
  text += static_cast<char>(kLead[trailing] | code >> (6 * trailing));
  for (unsigned left = trailing; left-- > 0;) text += static_cast<char>(0x80 | (code >> (6 * left) & 0x3f));
}

std::string from_utf16(std::string_view bytes, bool big_endian) {
  const auto unit = [&](std::size_t at) -> std::uint32_t {
    const auto first = static_cast<unsigned char>(bytes[at]);
    const auto second = static_cast<unsigned char>(bytes[at + 1]);
    return big_endian ? first * 256U + second : second * 256U + first;
  };
  std::string text;
  for (std::size_t at = 0; at + 1 < bytes.size(); at += 2) {
    std::uint32_t code = unit(at);
    if ((code & 0xfc00) == 0xd800 && at + 3 < bytes.size() && (unit(at + 2) & 0xfc00) == 0xdc00) {
      at += 2;
      code = 0x10000 + ((code & 0x3ff) << 10 | (unit(at) & 0x3ff));
    }
    append_utf8(text, code);
  }
  return text;
}

// Names copied from web pages bring no-break and zero-width spaces along.
std::string_view trim_invisible(std::string_view line) {
  for (std::size_t before = 0; before != line.size();) {
    before = line.size();
    line = trim(line);
    for (const std::string_view blank :
         {kByteOrderMark, std::string_view("\xc2\xa0"), std::string_view("\xe2\x80\x8b")}) {
      if (starts_with(line, blank)) line.remove_prefix(blank.size());
      if (ends_with(line, blank)) line.remove_suffix(blank.size());
    }
  }
  return line;
}

std::string first_name(std::string text) {
  std::replace(text.begin(), text.end(), '\r', '\n');
  for (const std::string& line : split(text, '\n')) {
    std::string_view name = trim_invisible(line);
    if (name.size() >= 2 && name.front() == '"' && name.back() == '"') name = trim(name.substr(1, name.size() - 2));
    if (!name.empty() && name.front() != '#') return std::string(name);
  }
  return {};
}

}  // namespace

IcdFile parse_icd_file(std::string_view bytes) {
  // Without a mark, UTF-16 shows in the zero half of the first character.
  const bool wide = bytes.size() >= 4 && bytes.size() % 2 == 0;
  const bool big_endian = starts_with(bytes, "\xfe\xff") || (wide && bytes[0] == 0 && bytes[1] != 0);
  const bool utf16 = big_endian || starts_with(bytes, "\xff\xfe") || (wide && bytes[0] != 0 && bytes[1] == 0);
  std::string text = utf16 ? from_utf16(bytes, big_endian) : std::string(bytes);

  // A program that writes a C string leaves a zero at the end, and DOS tools leave Ctrl-Z.
  while (!text.empty() && (text.back() == '\0' || text.back() == '\x1a')) text.pop_back();
  const auto is_control = [](unsigned char byte) { return byte < '\t' || (byte > '\r' && byte < ' ') || byte == 0x7f; };

  const std::string library = first_name(text);  // ocl-icd does not mind what follows it
  if (std::any_of(library.begin(), library.end(), is_control)) return {"", Verdict::registration_is_binary};
  if (library.empty()) return {"", Verdict::registration_is_empty};
  if (bytes == library || bytes == library + '\n') return {library, Verdict::ok};
  return {library, utf16                                ? Verdict::saved_as_utf16
                   : starts_with(bytes, kByteOrderMark) ? Verdict::saved_with_mark
                   : contains(bytes, "\r")              ? Verdict::saved_with_carriage_return
                                                        : Verdict::saved_with_more};
}

IcdFile read_icd_file(const std::string& path) {
  const os::FileInfo info = os::file_info(path);
  if (info.kind == os::FileKind::missing) return {"", Verdict::registration_missing};
  if (info.kind == os::FileKind::folder) return {"", Verdict::registration_is_folder};
  if (info.kind == os::FileKind::special) return {"", Verdict::registration_is_special};
  const auto bytes = os::read_file(path, kMaxIcdFileBytes);
  if (!bytes) return {"", Verdict::registration_unreadable};
  const bool is_cut = info.size > kMaxIcdFileBytes;
  IcdFile file = parse_icd_file(is_cut ? bytes->substr(0, bytes->rfind('\n') + 1) : *bytes);
  if (is_cut && file.library.empty()) file.verdict = Verdict::registration_too_large;
  return file;
}

}  // namespace clshim_impl::drivers
