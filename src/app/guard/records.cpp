#include "app/guard/records.hpp"

#include "core/functions.hpp"

namespace clshim_impl::guard {
namespace {

std::string unescape(const std::string& field) {
  std::string text;
  for (std::size_t at = 0; at < field.size(); ++at) {
    const char letter = field[at] == '\\' && at + 1 < field.size() ? field[++at] : '\0';
    text += letter == 't' ? '\t' : letter == 'n' ? '\n' : letter == '0' ? '\0' : field[at];
  }
  return text;
}

}  // namespace

// Both sides must agree on the records and on every enum. Raise the 8 for any change that these counts miss.
std::string dialect() { return concat({"clshim-8-", digits(kFunctionCount), "-", digits(Verdict::count)}); }

std::string line(std::initializer_list<std::string_view> fields) {
  std::string text;
  for (const std::string_view field : fields) {
    for (const char letter : field) {
      const std::size_t special = std::string_view("\\\t\n\0", 4).find(letter);
      if (special != std::string_view::npos) text += '\\';
      text += special != std::string_view::npos ? "\\tn0"[special] : letter;
    }
    text += '\t';
  }
  text.back() = '\n';
  return text;
}

std::vector<Fields> records(std::string_view text) {
  constexpr std::size_t kMostFields = 16;
  std::vector<std::string> lines = split(text, '\n');
  lines.pop_back();
  std::vector<Fields> all;
  for (const std::string& one : lines) {
    Fields& fields = all.emplace_back(split(one, '\t'));
    for (std::string& field : fields) {
      if (contains(field, "\\")) field = unescape(field);
    }
    fields.resize(kMostFields);
  }
  return all;
}

}  // namespace clshim_impl::guard
