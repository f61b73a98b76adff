// Reading registrations and settings, to learn what may be loaded. Nothing here loads code.
#include "app/drivers/candidates.hpp"

#include <algorithm>

#include "app/drivers/open.hpp"

namespace clshim_impl::drivers {
namespace {

// ---- Files of registrations ----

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

namespace {

// ---- Registrations ----

using NamedBy = Subject::NamedBy;

#if defined(__x86_64__)
#define CLSHIM_FLATPAK_LIBRARIES "/usr/lib/x86_64-linux-gnu"
#elif defined(__i386__)
#define CLSHIM_FLATPAK_LIBRARIES "/usr/lib/i386-linux-gnu"
#else
#define CLSHIM_FLATPAK_LIBRARIES "/usr/lib/aarch64-linux-gnu"
#endif

// Where the loaders of most systems, NixOS, Flatpak, openSUSE and FreeBSD look.
constexpr char kOtherPrefixes[] =
    "/etc\0/run/opengl-driver/etc\0" CLSHIM_FLATPAK_LIBRARIES "/GL\0/usr/share\0/usr/local/etc\0";

bool has_icd_suffix(const std::string& path) { return ends_with(lower_case(path), ".icd"); }

std::string vendor_folder() {
  const std::string chosen = os::trusted_variable("OPENCL_VENDOR_PATH");
  return chosen.empty() ? kSystemVendorFolder : chosen;
}

class Collector {
 public:
  explicit Collector(Observer& observer) : observer_(observer) {}

  void add_registered() {
    named_by = NamedBy::filenames;
    for (const std::string& library : split_list(os::trusted_variable("OCL_ICD_FILENAMES"), os::kListSeparator)) {
      add(library, library);
    }
    if (const std::string vendors = os::trusted_variable("OCL_ICD_VENDORS"); !vendors.empty()) {
      named_by = NamedBy::vendors;
      add_item(vendors);
    } else if (os::kFamily != os::Family::windows && !os::trusted_variable("OPENCL_VENDOR_PATH").empty()) {
      named_by = NamedBy::vendor_path;
      add_folder(vendor_folder());
    } else {
      add_system();
    }
  }

  void add_system() {
    if (os::kFamily == os::Family::windows) {
      named_by = NamedBy::registry;
      for (const auto source : {os::adapter_drivers, os::packaged_drivers, os::registry_drivers}) {
        for (const os::RegistryEntry& entry : source()) add(entry.key, entry.library);
      }
      return;
    }
    const std::size_t first = registrations.drivers.size();
    named_by = NamedBy::file;
    add_folder(kSystemVendorFolder);
    for (std::size_t i = first; i < registrations.drivers.size(); ++i) {
      if (os::is_file(registrations.drivers[i].file)) return;
    }
    named_by = NamedBy::other_folder;
    const auto add_below = [&](std::string_view prefix) {
      const std::string folder = concat({prefix, "/OpenCL/vendors"});
      if (folder != kSystemVendorFolder) add_folder(folder);
    };
    for (const char* prefix = kOtherPrefixes; *prefix != '\0'; prefix = next_packed(prefix)) add_below(prefix);
    if (const std::string conda = os::trusted_variable("CONDA_PREFIX"); !conda.empty()) add_below(conda + "/etc");
  }

  void add_item(const std::string& item) {
    if (os::file_info(item).kind == os::FileKind::folder) {
      add_folder(item);
    } else if (has_icd_suffix(item)) {
      const std::string in_vendor_folder = vendor_folder() + '/' + item;
      const bool is_there = os::is_bare_name(item) && os::file_info(in_vendor_folder).kind != os::FileKind::missing;
      add_icd_file(is_there ? in_vendor_folder : item);
    } else {
      add(item, item);
    }
  }

  Registrations registrations;
  NamedBy named_by = NamedBy::nothing;

 private:
  void add(std::string_view name, std::string_view library) {
    Subject& driver = registrations.drivers.emplace_back(Subject::Kind::driver, name, library);
    driver.named_by = named_by;
    driver.file = os::locate_library(driver.library);
  }

  void add_folder(const std::string& folder) {
    // The reference loaders take a folder as it is stored, and ties between platforms keep that order.
    std::vector<std::string> paths = os::list_folder(folder);
    if (named_by == NamedBy::drivers_setting) paths = sorted(paths);
    for (const std::string& path : paths) {
      if (has_icd_suffix(path)) {
        add_icd_file(path);
      } else {
        registrations.passed_over.push_back(path);
      }
    }
  }

  void add_icd_file(const std::string& path) {
    IcdFile file = read_icd_file(path);
    if (file.verdict == Verdict::ok && !ends_with(path, ".icd")) file.verdict = Verdict::suffix_in_capitals;
    if (file.verdict != Verdict::ok) {
      Subject subject(Subject::Kind::driver, path, file.library);
      subject.named_by = named_by;
      observer_.found(subject, file.verdict, Step::read);
    }
    if (file.library.empty()) {
      registrations.unusable_files.push_back(path);
    } else {
      add(path, file.library);
      if (file.verdict != Verdict::ok) registrations.untidy_files.push_back(path);
    }
    if (file.verdict == Verdict::registration_is_special) registrations.has_special_file = true;
  }

  Observer& observer_;
};

}  // namespace

const char* const kSystemVendorFolder =
    os::kFamily == os::Family::android ? "/system/vendor/Khronos/OpenCL/vendors" : CLSHIM_VENDOR_FOLDER;

Registrations system_drivers(Observer& observer) {
  Collector collector(observer);
  collector.add_system();
  return std::move(collector.registrations);
}

Registrations registered_drivers(Observer& observer) {
  Collector collector(observer);
  collector.add_registered();
  return std::move(collector.registrations);
}

Registrations chosen_drivers(const std::vector<std::string>& items, Observer& observer) {
  Collector collector(observer);
  for (const std::string& item : items) {
    if (item == "registered") {
      collector.add_registered();
    } else {
      collector.named_by = NamedBy::drivers_setting;
      collector.add_item(item);
    }
  }
  return std::move(collector.registrations);
}

namespace {

// ---- Candidates ----

// ocl-icd opens a FIFO like any other file, whether it is a registration or the library that one names.
bool would_block_a_loader(const Registrations& registered) {
  return registered.has_special_file ||
         std::any_of(registered.drivers.begin(), registered.drivers.end(),
                     [](const Subject& driver) { return os::would_block(driver.library); });
}

// The pattern that fits the file name of the registration or its library, with or without its suffix; or empty.
std::string pattern_for(const Subject& driver, const std::string& patterns) {
  const std::string usual_registration =
      is_unregistered(driver) ? concat({vendor_of(driver)->registration, ".icd"}) : "";
  for (const std::string& pattern : split_typed_list(patterns, os::kFamily == os::Family::windows ? ",;" : ",;:")) {
    for (const std::string* path : {&driver.name, &driver.library, &driver.gone, &usual_registration}) {
      if (path->empty()) continue;
      const std::string name = lower_case(os::is_bare_name(pattern) ? os::file_name(*path) : *path);
      if (matches_pattern(lower_case(pattern), name) || matches_pattern(lower_case(pattern) + ".*", name))
        return pattern;
    }
  }
  return {};
}

void bypass_library(Candidates& candidates, Verdict why, Observer& observer) {
  if (!candidates.libraries.empty()) observer.found(candidates.libraries[0], why);
  candidates.libraries.clear();
}

// If a pattern fits one registration of a driver, its other registrations and its unregistered copies are skipped too.
void skip_drivers(Candidates& candidates, const std::string& patterns, Observer& observer) {
  std::vector<Subject> others;
  bool would_library_load_one = false;
  for (const Subject& driver : candidates.drivers) {
    std::string pattern;
    for (const Subject& twin : candidates.drivers) {
      const std::string fitting = pattern_for(twin, patterns);
      const std::string file = fitting.empty() ? "" : os::real_library_file(twin.library);
      const bool is_same =
          twin.library == driver.library || (!file.empty() && file == os::real_library_file(driver.library));
      const bool stands_in = is_unregistered(driver) && vendor_of(twin) == vendor_of(driver);
      if ((is_same || stands_in) && !fitting.empty()) pattern = fitting;
    }
    if (pattern.empty()) {
      others.push_back(driver);
    } else {
      observer.found(driver, Verdict::skipped, Step::none,
                     {{"setting", setting_in_force("skip_drivers").name}, {"pattern", pattern}});
      would_library_load_one = would_library_load_one || !driver.is_repaired() || only_lacks_a_part(driver);
    }
  }
  if (would_library_load_one) bypass_library(candidates, Verdict::bypassed_for_driver, observer);
  candidates.drivers.swap(others);
}

void set_repairs_aside(Candidates& candidates) {
  std::vector<Subject> plain;
  for (const Subject& driver : candidates.drivers) {
    if (driver.is_repaired()) candidates.repairs.push_back(driver);
    if (!driver.is_repaired() || only_lacks_a_part(driver)) plain.emplace_back(driver).repair = Subject::Repair::none;
  }
  candidates.drivers.swap(plain);
}

// OpenCL.dll keeps the order in which it finds drivers.
bool has_order_of_windows(const Subject& driver) {
  return os::kFamily == os::Family::windows &&
         (driver.named_by == Subject::NamedBy::registry || driver.named_by == Subject::NamedBy::filenames);
}

}  // namespace

std::vector<Subject> as_subjects(const core::List<core::Text>& libraries) {
  std::vector<Subject> subjects;
  for (const core::Text& name : libraries) subjects.emplace_back(Subject::Kind::library, name, name);
  return subjects;
}

bool is_library_in_use(const Candidates& candidates) {
  const auto is_loaded = [](const Subject& library) { return os::loaded_library(library.library.c_str()) != nullptr; };
  return std::any_of(candidates.libraries.begin(), candidates.libraries.end(), is_loaded) ||
         (!candidates.libraries.empty() && !core::preloaded_opencl().is_empty());
}

Candidates find_candidates(const AllSettings& all, Observer& observer) {
  const DriverSettings& settings = all.drivers;
  if (os::is_fully_static()) {
    observer.found({Subject::Kind::process, os::executable_path()}, Verdict::fully_static, Step::load);
    return {};
  }
  if (const core::Text& chosen = all.core.library; !chosen.is_empty())
    return {{{Subject::Kind::library, chosen, chosen}}, {}, true};

  Candidates candidates;
  Registrations found =
      settings.chosen.empty() ? registered_drivers(observer) : chosen_drivers(settings.chosen, observer);
  // For the drop-in, the system's library is by name this very library.
  if (settings.chosen.empty() && kForm != Form::drop_in) candidates.libraries = as_subjects(core::default_libraries());
  if (!settings.chosen.empty() && found.drivers.empty() && found.unusable_files.empty()) {
    observer.found({Subject::Kind::driver_list, join(settings.chosen, ", ")}, Verdict::list_is_empty, Step::read);
  }
  if (platform_listing.was_held_at_fork()) bypass_library(candidates, Verdict::bypassed_after_fork, observer);
  if (!candidates.libraries.empty() && would_block_a_loader(found))
    bypass_library(candidates, Verdict::bypassed_for_fifo, observer);
  SystemLoader loader;
  if (os::kFamily == os::Family::unix_like) find_repairs(found, !settings.chosen.empty(), loader, observer);
  candidates.drivers.swap(found.drivers);
  if (!settings.skipped.empty()) skip_drivers(candidates, settings.skipped, observer);
  set_repairs_aside(candidates);

  const bool has_loader = os::kFamily == os::Family::unix_like && !candidates.libraries.empty();
  candidates.library_breaks_icd2 =
      has_loader && candidates.drivers.size() > 1 && loader.is_ocl_icd_2_3_3() && core::preloaded_opencl().is_empty();
  candidates.keeps_order =
      std::any_of(candidates.drivers.begin(), candidates.drivers.end(), has_order_of_windows) ||
      (has_loader && !candidates.repairs.empty() && loader.knows("Khronos") && !loader.is_ocl_icd());
  return candidates;
}

}  // namespace clshim_impl::drivers
