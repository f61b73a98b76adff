// Which libraries a driver compiles with, and whether they are still the same.
#include <algorithm>
#include <chrono>
#include <map>

#include "kit/base.hpp"
#include "kit/program_cache.hpp"

namespace clshim_impl::cache {
namespace {

using os::LoadedLibrary;
using Libraries = std::vector<LoadedLibrary>;

// ---- What this process has found out ----

enum class Fact { opened_by_build, stamps, changed_library };

os::Lock lock_of_facts;  // never held during a call of the dynamic linker, whose own lock a caller may hold

std::map<std::string, std::string>& facts() {
  static auto* const kept = new std::map<std::string, std::string>;  // never freed, for calls at exit
  return *kept;
}

std::optional<std::string> recall(Fact fact, std::string_view subject) {
  const os::Locked locked(lock_of_facts);
  const auto found = facts().find(concat({decimal(static_cast<int>(fact)), subject}));
  return found != facts().end() ? std::optional(found->second) : std::nullopt;
}

std::string remember(Fact fact, std::string_view subject, const std::string& text) {
  const os::Locked locked(lock_of_facts);
  return facts()[concat({decimal(static_cast<int>(fact)), subject})] = text;
}

// ---- Which libraries count ----

// The library at `file`, or else one of the same name. Null if there is neither.
const LoadedLibrary* find_loaded(const Libraries& loaded, const std::string& file) {
  const std::string name = os::file_name(file);
  const LoadedLibrary* namesake = nullptr;
  for (const LoadedLibrary& library : loaded) {
    if (library.file == file) return &library;
    if (ends_with(library.file, name) && os::file_name(library.file) == name) namesake = &library;
  }
  return namesake;
}

bool has_any_name(const LoadedLibrary& library, TextParts patterns) {
  const std::string name = lower_case(os::file_name(library.file));
  return std::any_of(patterns.begin(), patterns.end(),
                     [&](std::string_view one) { return matches_pattern(one, name); });
}

// A known compiler counts even if the host has loaded it.
bool is_known_compiler(const LoadedLibrary& library) {
  return has_any_name(library, {"*llvm*", "*clang*", "*compiler*", "*spirv*", "*clspv*", "*comgr*", "libigc.*",
                                "igc??.dll", "*igdfcl*", "libnvidia-*", "libcuda.*", "nvcuda*", "nvvm*"});
}

bool is_runtime_of_language(const LoadedLibrary& library) {
  return has_any_name(library, {"ld-*", "libc.so*", "libm.so*", "libgcc*", "libstdc++*", "libc++*"});
}

// PoCL makes a library of each kernel, in a cache folder. A folder that also holds the driver is not such a cache.
bool is_written_by_driver(const LoadedLibrary& library, const std::string& driver) {
  const std::string& file = library.file;
  const auto is_in = [](const std::string& path, const std::string& folder) {
    return !folder.empty() && starts_with(path, folder.back() == '/' ? folder : folder + '/');
  };
  const auto holds_only_it = [&](const std::string& folder) { return is_in(file, folder) && !is_in(driver, folder); };
  return contains(file, "/pocl/kcache/") || contains(file, "/pocl/uncached/") ||
         holds_only_it(os::variable("POCL_CACHE_DIR")) ||
         (holds_only_it(os::cache_home()) && !is_known_compiler(library));
}

bool is_in_library_word(char letter) { return is_digit(letter) || (letter >= 'a' && letter <= 'z'); }

// Chooses among the loaded libraries, starting from the driver's.
class Choice {
 public:
  Choice(const Libraries& all, const LoadedLibrary* driver) : all_(all), driver_(driver), counts_(all.size()) {
    for (const LoadedLibrary& library : all) add_words_for(library);
    for (const LoadedLibrary& library : all) {
      const bool was_opened = recall(Fact::opened_by_build, library.file).has_value();
      if (driver == nullptr || &library == driver || was_opened || is_known_compiler(library)) count(library);
    }
    for (const std::string& variable : driver_environment()) {
      if (!starts_with(variable, "LD_") && !starts_with(variable, "DYLD_")) count_those_named_in(variable);
    }
  }

  bool counts(const LoadedLibrary& library) const { return counts_[&library - all_.data()] != 0; }

 private:
  // A driver may put a name together, as Mesa does with "pipe_%s.so". So for a library that came after the driver, the
  // first word of its name is enough. One that came before is the host's, unless the driver has its whole name.
  void add_words_for(const LoadedLibrary& library) {
    constexpr std::size_t kShortestBareWord = 4;
    const std::string name = lower_case(os::file_name(library.file));
    const std::string word(name.begin(), std::find_if_not(name.begin(), name.end(), is_in_library_word));
    const bool came_later = driver_ != nullptr && &library > driver_;
    by_word_.emplace(word, Naming{&library, came_later ? word : name.substr(0, name.find('.') + 3)});
    if (came_later && starts_with(word, "lib") && word.size() >= 3 + kShortestBareWord)
      by_word_.emplace(word.substr(3), Naming{&library, word.substr(3)});
  }

  void count(const LoadedLibrary& library) {
    constexpr std::size_t kMostBytesRead = std::size_t{16} << 20;
    if (std::exchange(counts_[&library - all_.data()], 1) != 0) return;
    for (const std::string& needed : library.needs) {
      const std::string ending = '/' + os::file_name(needed);
      for (const LoadedLibrary& other : all_) {
        if (other.own_name == needed || ends_with(other.file, ending)) count(other);
      }
    }
    // Search its file for the names of libraries that it may open. Large dependencies would take too long to read.
    const bool is_large = os::file_info(library.file).size > kMostBytesRead;
    if (driver_ == nullptr || is_known_compiler(library) || is_runtime_of_language(library) ||
        (is_large && &library != driver_))
      return;
    if (const auto bytes = os::read_file(library.file, 16 * kMostBytesRead)) return count_those_named_in(*bytes);
    if (&library != driver_) return;
    for (const LoadedLibrary& other : all_) count(other);  // the driver's file is unreadable, so any may be its own
  }

  void count_those_named_in(std::string_view bytes) {
    constexpr std::size_t kShortestWord = 3;
    const std::string lower = lower_case(bytes);
    const std::string_view text = lower;
    for (std::size_t start = 0, end = 0; start < text.size(); start = ++end) {
      while (end < text.size() && is_in_library_word(text[end])) ++end;
      if (end - start < kShortestWord) continue;
      const auto [first, last] = by_word_.equal_range(text.substr(start, end - start));
      for (auto found = first; found != last; ++found) {
        if (starts_with(text.substr(start), found->second.text)) count(*found->second.library);
      }
    }
  }

  struct Naming {
    const LoadedLibrary* library;
    std::string text;  // what names it, in lower case
  };

  const Libraries& all_;
  const LoadedLibrary* driver_;
  std::vector<char> counts_;
  std::multimap<std::string, Naming, std::less<>> by_word_;  // by the first word of that text
};

// ---- Their stamps ----
// A line has a library's stamp, a digest of its namesakes, and its file. The driver's line comes first.

// A digest of the files that have a library's name. It changes when their contents do, and not when they move.
std::string digest_of(const std::vector<std::string>& namesakes) {
  std::string contents;
  for (const std::string& file : namesakes) {
    const std::string content = store::content_stamp_of(file);
    if (!contains(contents, content)) contents += content;
  }
  return hex(checksum(contents));
}

std::string line_for(const LoadedLibrary& library, const std::string& driver) {
  return concat({store::stamp_of(library.file, library.head), " ", digest_of(os::namesakes(library.file, driver)), " ",
                 library.file, "\n"});
}

struct Line {
  explicit Line(std::string_view text) {
    const std::string_view rest = text_after(text, " ");
    stamp = text.substr(0, text.find(' '));
    namesakes = rest.substr(0, rest.find(' '));
    file = text_after(rest, " ");
  }

  std::string stamp;
  std::string namesakes;
  std::string file;
};

// One that has moved may have kept only its content.
bool is_same_file(const Line& line, const std::string& file, std::string_view head = {}) {
  using store::Likeness;
  const Likeness needed = file != line.file ? Likeness::same_content : Likeness::same_content_and_time;
  return store::compare_with_stamp(file, line.stamp, head) >= needed;
}

// For one that is not loaded yet. If it is gone, it may have moved with the driver or along the search path.
bool would_load_the_same(const Line& line, const std::string& earlier_driver, const std::string& driver) {
  std::vector<std::string> places = os::namesakes(line.file, driver);
  if (digest_of(places) != line.namesakes) return false;
  const std::string earlier_folder = os::parent_folder(earlier_driver) + '/';
  const std::string folder = os::parent_folder(driver) + '/';
  places.insert(places.begin(), line.file);
  if (starts_with(line.file, earlier_folder))
    places.insert(places.begin(), folder + line.file.substr(earlier_folder.size()));
  const auto found = std::find_if(places.begin(), places.end(), os::is_file);
  return is_same_file(line, found != places.end() ? *found : line.file);
}

std::string first_changed(const std::string& driver, const std::string& stamps) {
  const Libraries loaded = os::loaded_libraries();
  const std::vector<std::string> lines = split_list(stamps, '\n');
  for (const std::string& text : lines) {
    const Line line(text);
    const bool is_driver = &text == lines.data() && find_loaded(loaded, driver) != nullptr;
    const LoadedLibrary* const library = find_loaded(loaded, is_driver ? driver : line.file);
    const bool is_same = library != nullptr ? is_same_file(line, library->file, library->head)
                                            : would_load_the_same(line, Line(lines[0]).file, driver);
    if (!is_same) return line.file;
  }
  return {};
}

}  // namespace

BeforeBuild::BeforeBuild()
    : libraries(os::loaded_libraries()),
      time_ns(std::chrono::system_clock::now().time_since_epoch() / std::chrono::nanoseconds(1)) {}

std::string stamp_libraries(const std::string& driver, const BeforeBuild& before) {
  Libraries all;
  std::string situation = driver;
  for (LoadedLibrary& library : os::loaded_libraries()) {
    if (is_written_by_driver(library, driver)) continue;
    if (find_loaded(before.libraries, library.file) == nullptr) {
      const os::FileInfo info = os::file_info(library.file);
      const bool is_written_now = info.kind == os::FileKind::missing || info.modified_ns >= before.time_ns;
      if (is_written_now && !is_known_compiler(library)) continue;
      remember(Fact::opened_by_build, library.file, "");
    }
    situation += '\n' + library.file;
    all.push_back(std::move(library));
  }
  situation = sha256(situation);
  if (const auto known = recall(Fact::stamps, situation)) return *known;

  const LoadedLibrary* const own = driver.empty() ? nullptr : find_loaded(all, driver);
  const Choice choice(all, own);
  std::string lines = own != nullptr ? line_for(*own, driver) : "";
  for (const LoadedLibrary& library : all) {
    if (&library != own && choice.counts(library)) lines += line_for(library, driver);
  }
  return remember(Fact::stamps, situation, lines);
}

std::string find_changed_library(const std::string& driver, const std::string& stamps) {
  const std::string subject = concat({driver, "\n", stamps});
  const auto known = recall(Fact::changed_library, subject);
  return known ? *known : remember(Fact::changed_library, subject, first_changed(driver, stamps));
}

}  // namespace clshim_impl::cache
