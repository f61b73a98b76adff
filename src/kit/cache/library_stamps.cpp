#include "kit/cache/library_stamps.hpp"

#include <algorithm>

#include "kit/os/environment.hpp"
#include "kit/os/files.hpp"
#include "kit/os/loaded_libraries.hpp"
#include "kit/strings.hpp"

namespace clshim_impl::cache {
namespace {

using os::LoadedLibrary;

// A stamp is one line of these, separated by spaces.
enum Field { kContent, kTime, kContentOnSearchPath, kFile, kFieldCount };

std::string content_stamp(const LoadedLibrary& library) {
  const std::string head =
      library.head.empty() ? os::read_file(library.file, os::kLibraryHeadBytes).value_or("") : library.head;
  return concat({decimal(os::file_info(library.file).size), "-", hex(checksum(head))});
}

std::string time_stamp(const std::string& file) { return decimal(os::file_info(file).modified_ns); }

// The stamp of what the user's search path has under the name of `file`.
std::string stamp_on_search_path(const std::string& file) {
  const char* const variable = os::kFamily == os::Family::windows ? "PATH"
                               : os::kFamily == os::Family::apple ? "DYLD_LIBRARY_PATH"
                                                                  : "LD_LIBRARY_PATH";
  for (const std::string& folder : split_list(os::variable(variable), os::kListSeparator)) {
    const std::string found = concat({folder, "/", os::file_name(file)});
    if (os::file_info(found).kind == os::FileKind::regular) return content_stamp({found});
  }
  return "none";
}

// The library at `file`, or else one of the same name. Null if there is neither.
const LoadedLibrary* find_loaded(const std::vector<LoadedLibrary>& loaded, const std::string& file) {
  const std::string name = os::file_name(file);
  const LoadedLibrary* namesake = nullptr;
  for (const LoadedLibrary& library : loaded) {
    if (library.file == file) return &library;
    if (ends_with(library.file, name) && os::file_name(library.file) == name) namesake = &library;
  }
  return namesake;
}

bool is_unchanged(std::string_view stamp, const std::vector<LoadedLibrary>& loaded) {
  const std::vector<std::string> fields = split(stamp, ' ');
  if (fields.size() < kFieldCount) return false;
  const std::string file = join({fields.begin() + kFile, fields.end()}, " ");
  const LoadedLibrary* const library = find_loaded(loaded, file);
  if (library == nullptr) {
    return fields[kContent] == content_stamp({file}) && fields[kTime] == time_stamp(file) &&
           fields[kContentOnSearchPath] == stamp_on_search_path(file);
  }
  // A bundle that is unpacked at every start gives its files a new time.
  const bool has_moved = library->file != file;
  return fields[kContent] == content_stamp(*library) && (has_moved || fields[kTime] == time_stamp(file));
}

}  // namespace

std::string stamp_loaded_libraries() {
  std::string stamps;
  for (const LoadedLibrary& library : os::loaded_libraries()) {
    const std::string& file = library.file;
    stamps += concat({content_stamp(library), " ", time_stamp(file), " ", stamp_on_search_path(file), " ", file, "\n"});
  }
  return stamps;
}

bool are_libraries_unchanged(std::string_view stamps) {
  const std::vector<LoadedLibrary> loaded = os::loaded_libraries();
  const std::vector<std::string> lines = split_list(stamps, '\n');
  return std::all_of(lines.begin(), lines.end(), [&](const std::string& line) { return is_unchanged(line, loaded); });
}

}  // namespace clshim_impl::cache
