#include "app/drivers/open_failure.hpp"

#include <algorithm>

namespace clshim_impl::drivers {
namespace {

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
