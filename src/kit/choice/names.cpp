#include "kit/choice/names.hpp"

#include "kit/strings.hpp"

namespace clshim_impl::choice {
namespace {

// It stands between a number and a letter that follows without a gap, as in A10G.
constexpr char kJoint[] = "\t";

bool is_letter(char letter) { return letter >= 'a' && letter <= 'z'; }
bool is_in_word(char letter) { return is_letter(letter) || is_digit(letter); }

// In lower case, with numbers as words of their own: "Intel(R) Arc(TM) A770" gives "intel arc a 770".
std::string plain_words(std::string_view name) {
  std::string words;
  for (const char letter : replace_all(replace_all(lower_case(name), "(r)", " "), "(tm)", " ")) {
    const bool separates = letter == ' ' || letter == '-' || letter == '_';
    const char last = words.empty() ? ' ' : words.back();
    if (last != ' ' && (separates || is_digit(letter) != is_digit(last))) words += is_letter(letter) ? kJoint : " ";
    if (!separates) words += letter;
  }
  return std::string(trim(words));
}

std::string without_joints(std::string_view words) { return replace_all(words, kJoint, " "); }

}  // namespace

bool is_whole_in_name(std::string_view typed, std::string_view name) {
  const std::string wanted = without_joints(plain_words(typed));
  if (wanted.empty()) return false;
  const std::string with_joints = ' ' + plain_words(name) + ' ';
  const std::string words = without_joints(with_joints);
  const bool is_number_alone = parse_number(wanted).has_value();  // 5500 may well stand for the 5500M
  for (std::size_t at = words.find(wanted); at != std::string::npos; at = words.find(wanted, at + 1)) {
    const char next = with_joints[at + wanted.size()];
    const bool starts_a_word = !is_in_word(words[at - 1]) || !is_in_word(wanted.front());
    const bool ends_a_word = next == *kJoint ? is_number_alone : !is_in_word(next) || !is_in_word(wanted.back());
    if (starts_a_word && ends_a_word) return true;
  }
  return false;
}

bool is_in_name(std::string_view typed, std::string_view name) {
  if (has_digit(typed)) return is_whole_in_name(typed, name);
  const std::string wanted = plain_words(typed);
  return contains(lower_case(name), lower_case(typed)) || (!wanted.empty() && contains(plain_words(name), wanted));
}

}  // namespace clshim_impl::choice
