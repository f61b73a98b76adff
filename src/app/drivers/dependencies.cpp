// Opening a driver's file with what it depends on, and saying why that fails.
#include <algorithm>

#include "app/drivers/candidates.hpp"

namespace clshim_impl::drivers {
namespace {

// ---- Dependencies ----

bool is_found_by_linker(const std::string& name, const std::vector<std::string>& run_path) {
  const auto has_it = [&](const std::string& folder) { return os::is_file(concat({folder, "/", name})); };
  return std::any_of(run_path.begin(), run_path.end(), has_it) || !os::locate_library(name).empty();
}

// Follows the libraries that lie in `folder`, starting from the driver's `file`.
bool misses_a_dependency(const std::string& file, const std::string& folder) {
  std::vector<std::string> reached = {file};
  std::vector<std::string> handed_down;
  for (std::size_t next = 0; next < reached.size(); ++next) {
    os::Needs needs = os::needs_of(reached[next]);
    needs.run_path.insert(needs.run_path.end(), handed_down.begin(), handed_down.end());
    if (needs.hands_run_path_down) handed_down = needs.run_path;
    for (const std::string& name : needs.libraries) {
      const std::string beside = concat({folder, "/", name});
      if (!os::is_file(beside) || std::count(reached.begin(), reached.end(), beside) != 0) continue;
      if (!is_found_by_linker(name, needs.run_path)) return os::is_safe_from_other_users(beside);
      reached.push_back(beside);
    }
  }
  return false;
}

// The files of the compilers that the vendor's driver would fail to open at its first build.
std::vector<std::string> missed_compilers(const std::string& file) {
  const Vendor* const vendor = vendor_of({Subject::Kind::driver, "", file});
  if (vendor == nullptr || *vendor->compilers == '\0') return {};
  const std::string real_file = os::real_path(file);
  const std::string folder = os::parent_folder(real_file);
  // Asking for each by name would look, in a watched trial, as if the driver had missed it.
  const std::vector<std::string> neighbours =
      os::is_searched(folder) ? std::vector<std::string>() : os::list_folder(folder);
  std::vector<std::string> compilers;
  for (const std::string& pattern : split_list(vendor->compilers, ' ')) {
    const std::string name = replace_all(pattern, "*", text_after(os::file_name(real_file), ".so."));
    const std::string compiler = concat({folder, "/", name});
    if (std::count(neighbours.begin(), neighbours.end(), compiler) != 0 &&
        !is_found_by_linker(name, os::needs_of(file).run_path) && os::is_safe_from_other_users(compiler)) {
      compilers.push_back(compiler);
    }
  }
  return compilers;
}

// Opens `library`, and before it whatever that misses. `supplied` gains each name once, which ends any circle.
void* open_supplying(const std::string& library, const std::string& driver_library, std::vector<std::string>& supplied,
                     std::string& error) {
  for (;;) {
    void* const opened = os::open_driver(library, error);
    if (opened != nullptr) return opened;
    const std::string name = os::missing_dependency(os::locate_library(library), error);
    const std::string folder = folder_with(name, driver_library);
    const std::string file = concat({folder, "/", name});
    const bool is_new = std::count(supplied.begin(), supplied.end(), name) == 0;
    if (folder.empty() || !is_new || !os::is_safe_from_other_users(file)) return nullptr;
    supplied.push_back(name);
    if (open_supplying(file, driver_library, supplied, error) == nullptr) return nullptr;
  }
}

}  // namespace

std::string folder_with(const std::string& name, const std::string& driver_library) {
  std::string folder = os::parent_folder(os::real_library_file(driver_library));
  return !folder.empty() && os::is_file(concat({folder, "/", name})) ? folder : "";
}

Subject::Repair part_that_linker_misses(const Subject& driver) {
  const std::string folder = os::parent_folder(os::real_path(driver.file));
  if (os::is_searched(folder)) return Subject::Repair::none;
  if (misses_a_dependency(driver.file, folder)) return Subject::Repair::dependency;
  return missed_compilers(driver.file).empty() ? Subject::Repair::none : Subject::Repair::compiler;
}

void* open_with_dependencies(const Subject& driver, Observer& observer) {
  void* library = nullptr;
  std::string error;
  std::vector<std::string> supplied;
  const auto open = [&] {
    library = driver.is_repaired() ? open_supplying(driver.library, driver.library, supplied, error)
                                   : os::open_driver(driver.library, error);
    if (library == nullptr || !driver.is_repaired()) return;
    for (const std::string& compiler : missed_compilers(os::locate_library(driver.library))) {
      if (open_supplying(compiler, driver.library, supplied, error) != nullptr)
        supplied.push_back(os::file_name(compiler));
    }
  };
  if (!observer.survives_step(Step::load, driver, open)) return nullptr;
  if (library == nullptr) {
    observer.on_finding(explain_failure(driver, error, &os::driver_files));
  } else if (!supplied.empty()) {
    observer.found(driver, Verdict::repaired_dependency, Step::load,
                   {{"dependency", join(supplied, ", ")}, {"folder", folder_with(supplied[0], driver.library)}});
  }
  return library;
}

namespace {

// ---- Failures ----

// Of a file that exists, Android says `library "NAME" not found` or `library "PATH" ... is not accessible`.
bool is_withheld_from_the_app(const std::string& error) { return error.find("library \"") != std::string::npos; }

// A manifest can ask only for what the device's maker has listed.
bool is_offered_to_apps(const std::string& library, decltype(&os::library_files) files_for) {
  const std::vector<std::string> lists = files_for("/vendor/etc/public.libraries.txt");
  return lists.empty() || os::read_file(lists[0], 65536).value_or(library).find(library) != std::string::npos;
}

}  // namespace

Finding explain_failure(Subject subject, const std::string& error, decltype(&os::library_files) files_for,
                        os::Family family) {
  const auto judged = [&](Verdict verdict, Facts facts = {}) { return Finding(subject, verdict, Step::load, facts); };
  const std::string& name = subject.library;
  const std::vector<std::string> files = files_for(name);
  if (files.empty()) return judged(os::is_bare_name(name) ? Verdict::not_on_search_path : Verdict::missing_file);

  const auto is_native = [](const std::string& file) { return os::foreign_architecture(file).empty(); };
  const auto native = std::find_if(files.begin(), files.end(), is_native);
  subject.file = native != files.end() ? *native : files.front();
  if (native == files.end())
    return judged(Verdict::wrong_architecture, {{"architecture", os::foreign_architecture(subject.file)}});

  const os::FileKind kind = os::file_info(subject.file).kind;
  if (kind == os::FileKind::folder) return judged(Verdict::folder);
  if (kind == os::FileKind::special) return judged(Verdict::special_file);
  const std::string dependency = os::missing_dependency(subject.file, error);
  if (family == os::Family::android && dependency.empty() && is_withheld_from_the_app(error)) {
    const std::string library(os::file_name(name));
    return judged(is_offered_to_apps(library, files_for) ? Verdict::not_in_manifest : Verdict::private_to_vendor,
                  {{"message", error}, {"library", library}});
  }
  if (!os::read_file(subject.file, 1)) return judged(Verdict::unreadable);
  // glibc: "FILE: version `GLIBCXX_3.4.32' not found (required by ...)"
  constexpr std::string_view kBeforeVersion = ": version `";
  if (const std::size_t at = error.find(kBeforeVersion); at != std::string::npos) {
    const std::string_view version = std::string_view(error).substr(at + kBeforeVersion.size());
    return judged(Verdict::outdated_dependency,
                  {{"dependency", error.substr(0, at)}, {"version", version.substr(0, version.find('\''))}});
  }
  if (dependency.empty()) return judged(Verdict::refused, {{"message", error}});
  return judged(Verdict::missing_dependency, {{"dependency", dependency}});
}

}  // namespace clshim_impl::drivers
