#include "base/text.hpp"
#include "discovery/source.hpp"

namespace clshim::discovery {

Finding explain_failure(Finding about, const std::string& name, const std::string& error, const os::Host& host) {
  const bool is_named = about.subject != name;
  const auto judged = [&](const char* verdict, const std::string& fault, const std::string& remedy) {
    return about.judged(verdict, "load", is_named ? "names " + name + ", which " + fault : fault, remedy);
  };
  const std::string reinstall =
      is_named ? "Reinstall the driver, or remove this registration." : "Reinstall it, or correct the name.";

  const std::vector<std::string> files = host.files(name);
  if (files.empty()) {
    if (!os::is_bare_name(name)) return judged("stale-path", "does not exist", reinstall);
    return judged("stale-path", "is not on the library search path",
                  "Give its full path, add its folder to the search path, or remove the entry.");
  }
  const auto is_native = [](const std::string& file) { return os::foreign_architecture(file).empty(); };
  const auto native = std::find_if(files.begin(), files.end(), is_native);
  about.file = native != files.end() ? *native : files.front();

  if (native == files.end()) {
    return judged("wrong-architecture", "is built for " + os::foreign_architecture(about.file),
                  "Install its build for this program's architecture (" + std::to_string(sizeof(void*) * 8) + "-bit).");
  }
  const os::FileKind kind = os::file_info(about.file).kind;
  if (kind == os::FileKind::folder) return judged("folder", "is a folder", reinstall);
  if (kind == os::FileKind::special) return judged("special-file", "is a FIFO, socket or device", reinstall);
  if (host.family == os::Family::android) {
    const std::string file_name = name.substr(name.rfind('/') + 1);
    return judged(
        "refused", "is present but was refused: " + error,
        "Add <uses-native-library android:name=\"" + file_name + "\" android:required=\"false\"/> to the manifest.");
  }
  if (!os::read_file(about.file, 1)) {
    return judged("unreadable", "cannot be read by this user", "Give this user read access to it and its folder.");
  }
  if (const std::string dependency = os::missing_dependency(about.file, error); !dependency.empty()) {
    return judged("missing-dependency", "needs the missing library " + dependency,
                  "Install the package that provides " + dependency + '.');
  }
  return judged("refused", "cannot be loaded: " + error, reinstall);
}

}  // namespace clshim::discovery
