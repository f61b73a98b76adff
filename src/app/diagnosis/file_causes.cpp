// Causes that lie in the files which a driver needs.
#include <algorithm>

#include "app/diagnosis/new_files.hpp"
#include "app/diagnosis/remedies.hpp"
#include "app/diagnosis/shell_word.hpp"
#include "app/diagnosis/situation.hpp"
#include "kit/os/files.hpp"
#include "kit/strings.hpp"

namespace clshim_impl::diagnosis {
namespace {

// Their names, the latest first.
std::vector<std::string> missed_libraries(const Evidence& evidence) {
  std::vector<std::string> names;
  for (const Refusal& refusal : evidence.refusals) {
    const std::string name = os::file_name(refusal.path);
    if (is_missing(refusal) && (ends_with(name, ".so") || contains(name, ".so."))) names.push_back(name);
  }
  return names;
}

}  // namespace

Found missing_compiler(const Situation& now) {
  for (const std::string& name : missed_libraries(now.evidence)) {
    for (const std::string& pattern : split_list(now.vendor != nullptr ? now.vendor->compilers : "", ' ')) {
      if (!matches_pattern(pattern, name)) continue;
      return Cause{"missing-file", Link::driver, ", because it cannot find " + name,
                   advice_to_supply(name, now.finding.subject)};
    }
  }
  return std::nullopt;
}

// Clang says: unable to execute command: Executable "ld" doesn't exist!
Found missing_program(const Situation& now) {
  const std::string words = now.evidence.last_words + now.finding.fact("build_log");
  const std::string_view after = text_after(words, "Executable \"");
  const std::string program = os::file_name(std::string(after.substr(0, after.find('"'))));
  if (program.empty()) return std::nullopt;
  const bool is_linker = program == "ld" || ends_with(program, "-ld");
  return Cause{"missing-file", Link::driver, concat({", because it cannot find the program ", program}),
               is_linker ? "Install the linker ld, from the package binutils, and keep its folder in PATH."
                         : concat({"Install ", program, ", and keep its folder in PATH."})};
}

Found damaged_cache(const Situation& now) {
  if (!now.evidence.works_with_empty_cache) return std::nullopt;
  const DriverCache& cache = now.evidence.cache;
  Cause cause{"damaged-cache", Link::driver, ", because its own cache is damaged"};
  if (!cache.variable.empty()) {
    // That folder may hold more than the cache.
    cause.remedy = concat({"Point ", cache.variable, " at an empty cache folder."});
  } else if (cache.folder.empty()) {
    cause.remedy = "Move the driver's folder out of your cache folder, which is usually ~/.cache.";
  } else {
    cause.remedy = concat({"To move that cache aside, run: mv -n ", shell_word(cache.folder), " ",
                           shell_word(free_file_name(cache.folder, ".damaged"))});
  }
  return cause;
}

std::string advice_on_missing_files(const Situation& now) {
  constexpr std::size_t kMostNamed = 3;
  const std::vector<Refusal>& refusals = now.evidence.refusals;
  std::vector<std::string> names = missed_libraries(now.evidence);
  if (names.size() == 1) return "It looked for a library in vain. " + advice_to_supply(names[0], now.finding.subject);
  if (names.empty()) {
    for (const Refusal& refusal : refusals) {
      const bool is_of_kernel = starts_with(refusal.path, "/proc/") || starts_with(refusal.path, "/sys/");
      if (is_missing(refusal) && !is_of_kernel) names.push_back(refusal.path);
    }
  }
  if (names.empty() || names.size() > kMostNamed) return {};
  return concat({"It looked in vain for ", join(names, " and "), ". Install the package that provides what it needs."});
}

}  // namespace clshim_impl::diagnosis
