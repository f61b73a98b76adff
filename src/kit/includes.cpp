#include <algorithm>
#include <map>

#include "kit/base.hpp"
#include "kit/os.hpp"
#include "kit/program_cache.hpp"

namespace clshim_impl::cache {
namespace {

bool is_in_name(char letter) {
  return is_digit(letter) || letter == '_' || (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z');
}

// With one kind of line end, and the lines joined that end in a backslash. Compilers allow blanks after that.
std::string spliced(std::string_view source) {
  std::string text;
  for (const char letter : replace_all(source, "\r\n", "\n")) {
    const bool ends_line = letter == '\n' || letter == '\r';
    const std::size_t last = ends_line ? text.find_last_not_of(" \t\f\v") : std::string::npos;
    if (last != std::string::npos && text[last] == '\\') {
      text.erase(last);
    } else {
      text += ends_line ? '\n' : letter == '\0' ? ' ' : letter;
    }
  }
  return text;
}

// Reads as much of C as it takes to tell a directive from a comment or a literal.
class Lexer {
 public:
  explicit Lexer(std::string_view text) : rest_(text) {}

  Directives run() {
    while (skip_blanks(), !rest_.empty()) {
      if (take("#") || take("%:")) {
        directive();
      } else if (rest_[0] == '"' || rest_[0] == '\'') {
        skip_literal();
      } else if (is_in_name(rest_[0])) {
        judge(word());
      } else {
        rest_.remove_prefix(1);
      }
    }
    return found_;
  }

 private:
  bool take(std::string_view start) {
    const bool is_there = starts_with(rest_, start);
    if (is_there) rest_.remove_prefix(start.size());
    return is_there;
  }
  std::string_view take_first(std::size_t count) {
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(taken.size());
    return taken;
  }
  std::string_view word() {
    return take_first(std::find_if_not(rest_.begin(), rest_.end(), is_in_name) - rest_.begin());
  }

  void skip_blanks() {
    while (take_first(rest_.find_first_not_of(" \t\f\v")), take("/*")) {
      take_first(rest_.find("*/"));
      take("*/");
    }
    if (take("//")) take_first(rest_.find('\n'));
  }

  // One that is not closed, such as an apostrophe in #error, ends with its line.
  void skip_literal() {
    const std::string_view quote = take_first(1);
    while (!rest_.empty() && !take(quote) && !take("\n")) take_first(rest_[0] == '\\' ? 2 : 1);
  }

  void judge(std::string_view name) {
    const bool is_raw_string = has_token("R LR uR UR u8R", name) && starts_with(rest_, "\"");
    if (is_raw_string ||
        has_token("__has_include __has_include_next __has_embed __DATE__ __TIME__ __TIMESTAMP__", name)) {
      found_.obscure = name;
    }
  }

  void directive() {
    skip_blanks();
    const std::string_view name = word();
    if (name.empty() || !has_token("include include_next import embed", name)) return judge(name);
    skip_blanks();
    const char closing = take("\"") ? '"' : take("<") ? '>' : '\0';
    const std::string_view line = rest_.substr(0, rest_.find('\n'));
    if (closing == '\0' || line.find(closing) == std::string_view::npos) {
      found_.obscure = concat({"#", name, " ", line});
      return;
    }
    found_.names.emplace_back(take_first(line.find(closing)));
    take_first(1);
  }

  std::string_view rest_;
  Directives found_;
};

// Split at blanks outside double quotes, which are dropped.
std::vector<std::string> words_of(std::string_view options) {
  std::string lines;
  bool is_quoted = false;
  for (const char letter : options) {
    is_quoted = is_quoted != (letter == '"');
    if (letter != '"') lines += !is_quoted && (letter == ' ' || letter == '\t') ? '\n' : letter;
  }
  return split_list(lines, '\n');
}

class IncludeReader {
 public:
  Includes run(std::string_view source, std::string_view options) {
    const std::vector<std::string> words = words_of(options);
    for (std::size_t i = 0; i < words.size(); ++i) {
      const bool has_argument = has_token("-I -D -U -x", words[i]) && i + 1 < words.size();
      take_option(has_argument ? words[i] + words[i + 1] : words[i]);
      i += has_argument ? 1 : 0;
    }
    follow(source, ".");
    // The list grows meanwhile.
    for (std::size_t i = 0; i < files_.size() && !found_.doubt; ++i) read(std::string(files_[i]));
    return found_;
  }

 private:
  void doubt(Uncached::Cause cause, const std::string& subject) {
    if (!found_.doubt) found_.doubt = {cause, subject};
  }

  void take_option(const std::string& option) {
    bool is_obscure = !find_directives(option).obscure.empty();
    for (const char* start : {"-i", "--i", "@", "-X", "-Wp,", "-F", "-I-", "-I=", "-working-directory"}) {
      is_obscure = is_obscure || starts_with(option, start);
    }
    if (is_obscure) doubt(Uncached::Cause::option, option);
    // Drivers differ in what else they take for quoting.
    const bool is_folder = starts_with(option, "-I");
    const char* const quoting = os::kFamily == os::Family::windows ? "'" : "'\\";
    if (option[0] != '-' || (is_folder && option.find_first_of(quoting) != std::string::npos)) unclear_option_ = option;
    if (is_folder) folders_.push_back(option.substr(2));
  }

  void follow(std::string_view text, const std::string& own_folder) {
    const Directives directives = find_directives(text);
    if (!directives.obscure.empty()) doubt(Uncached::Cause::construct, directives.obscure);
    for (const std::string& name : directives.names) {
      if (!unclear_option_.empty()) doubt(Uncached::Cause::option, unclear_option_);
      const auto look_in = [&](const std::string& folder) {
        return look_at(os::is_absolute(name) ? name : concat({folder, "/", name}));
      };
      bool is_found = look_in(own_folder);
      for (const std::string& folder : folders_) is_found = look_in(folder) || is_found;
      if (!is_found) doubt(Uncached::Cause::unresolved, name);
    }
  }

  bool look_at(const std::string& path) {
    const os::FileKind kind = os::file_info(path).kind;
    if (kind == os::FileKind::missing || kind == os::FileKind::folder) {
      found_.contents += "- ";
      return false;
    }
    // A link keeps its own folder, where its includes are sought.
    const std::string file = concat({os::real_path(os::parent_folder(path)), "/", os::file_name(path)});
    const auto [numbered, is_new] = numbers_.emplace(file, files_.size());
    if (is_new) files_.push_back(file);
    found_.contents += decimal(numbered->second) + ' ';
    return true;
  }

  void read(const std::string& file) {
    const std::optional<std::string> text = os::read_file(file, kMostIncludedBytes);
    if (!text || found_.contents.size() + text->size() >= kMostIncludedBytes)
      return doubt(Uncached::Cause::unreadable, file);
    found_.contents += concat({decimal(text->size()), ":", *text});
    follow(*text, os::parent_folder(file));
  }

  std::vector<std::string> folders_ = {"."};
  std::vector<std::string> files_;
  std::map<std::string, std::uint64_t> numbers_;  // each file's place in that list
  std::string unclear_option_;
  Includes found_;
};

}  // namespace

Directives find_directives(std::string_view source) {
  Directives found = Lexer(spliced(source)).run();
  // Some compilers read these as # and as a backslash, and others do not.
  for (const char* trigraph : {"?\?=", "?\?/"}) {
    if (contains(source, trigraph)) found.obscure = trigraph;
  }
  return found;
}

Includes read_includes(std::string_view source, std::string_view options) {
  return IncludeReader().run(source, options);
}

}  // namespace clshim_impl::cache
