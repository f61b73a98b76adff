// What a driver's work depends on, so that a change can be noticed.
#include <algorithm>

#include "kit/base.hpp"
#include "kit/os.hpp"
#include "kit/store.hpp"

namespace clshim_impl::cache {

// ---- Variables ----

namespace {

// Drivers have hundreds of variables, and gain more with each release. So every name counts that starts with a word
// of theirs. One too many only costs a build.
constexpr char kFirstWords[] =
    "CL OCL OPENCL LLVM CPATH "                                                     // any driver
    "AMD GPU HSA PAL ROC ROCM ROCR "                                                // AMD
    "IGC INTEL NEO VOLCANO ZE "                                                     // Intel
    "CUDA NV "                                                                      // NVIDIA
    "ACO ASAHI CLC CLOVER FD GALLIUM GALLIVM IR3 LIBCLC LP MESA NAK NIR NV50 NVK "  // Mesa
    "PAN R600 RADEON RADV RUSTICL V3D ZINK "                                        // more of Mesa
    "CLI CLVK MALI OCLGRIND POCL PVR VC VIV";                                       // the others

bool belongs_to_a_driver(std::string_view name) {
  take_leading(name, "_");
  return has_token(kFirstWords, name.substr(0, name.find('_')));
}

// These often differ from one start to the next, and only choose devices, drivers and folders.
bool leaves_code_alone(std::string_view name) {
  return starts_with(name, "OCL_ICD_") || ends_with(name, "_VISIBLE_DEVICES") || ends_with(name, "_CACHE_DIR") ||
         name == "CUDA_CACHE_PATH" || name == "ZE_AFFINITY_MASK";
}

// Intel's driver also reads its settings without a prefix, such as InjectApiBuildOptions, once NEOReadDebugKeys is set.
bool has_the_form_of_intels(std::string_view name) {
  const std::string lower = lower_case(name);
  const bool has_small_letter = name.find_first_of("abcdefghijklmnopqrstuvwxyz") != std::string_view::npos;
  return has_small_letter && name[0] != lower[0];
}

bool holds_options(std::string_view name) { return contains(lower_case(name), "options") || ends_with(name, "_FLAGS"); }

bool steers_the_linker(std::string_view name) {
  return has_token("LD_LIBRARY_PATH LD_PRELOAD GLIBC_TUNABLES", name) || starts_with(name, "DYLD_");
}

std::string_view name_in(std::string_view entry) { return entry.substr(0, entry.find('=')); }

}  // namespace

std::vector<std::string> driver_environment() {
  const std::vector<std::string> all = os::environment();
  const auto turns_on_intels = [](const std::string& entry) { return contains(entry, "NEOReadDebugKeys="); };
  const bool has_intels = std::any_of(all.begin(), all.end(), turns_on_intels);
  std::vector<std::string> entries;
  for (const std::string& entry : all) {
    const std::string_view name = name_in(entry);
    if (belongs_to_a_driver(name) || steers_the_linker(name) || (has_intels && has_the_form_of_intels(name)))
      entries.push_back(entry);
  }
  std::sort(entries.begin(), entries.end());
  return entries;
}

DriverVariables read_driver_variables() {
  DriverVariables variables;
  for (const std::string& entry : driver_environment()) {
    if (leaves_code_alone(name_in(entry)) || steers_the_linker(name_in(entry))) continue;
    variables.all += entry + '\0';
    if (holds_options(name_in(entry))) variables.options += concat({" ", text_after(entry, "=")});
  }
  return variables;
}

// ---- Files ----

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
    if (os::is_file(found)) return content_stamp({found});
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
