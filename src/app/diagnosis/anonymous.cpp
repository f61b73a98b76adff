#include "app/diagnosis/anonymous.hpp"

#include <algorithm>

#include "kit/os/environment.hpp"
#include "kit/os/files.hpp"
#include "kit/strings.hpp"

namespace clshim_impl::diagnosis {
namespace {

bool is_in_file_name(char letter) {
  const bool is_letter = (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z');
  return is_letter || is_digit(letter) || letter == '_' || letter == '-' || static_cast<unsigned char>(letter) >= 0x80;
}

// /home/ann is not part of /home/anna, nor of /mnt/home/ann.
std::string with_tilde_for(const std::string& home, std::string text) {
  for (std::size_t at = text.find(home); at != std::string::npos; at = text.find(home, at + 1)) {
    const std::size_t end = at + home.size();
    const bool goes_on = is_in_file_name(text[end]) || (text[end] == '.' && is_in_file_name(text[end + 1]));
    if (goes_on || (at > 0 && is_in_file_name(text[at - 1]))) continue;
    // A shell leaves a tilde alone inside quotes.
    const bool is_quoted = at > 0 && text[at - 1] == '\'' && text[end] == '/';
    is_quoted ? text.replace(at - 1, home.size() + 2, "~/'") : text.replace(at, home.size(), "~");
  }
  return text;
}

bool is_uuid(std::string_view text) {
  constexpr std::string_view kShape = "00000000-0000-0000-0000-000000000000";
  const auto fits = [](char wanted, char letter) {
    return wanted == '-' ? letter == '-' : contains("0123456789abcdefABCDEF", {&letter, 1});
  };
  return std::equal(kShape.begin(), kShape.end(), text.begin(), text.end(), fits);
}

}  // namespace

std::vector<std::string> names_of_home() {
  const std::string given = os::variable(os::kFamily == os::Family::windows ? "USERPROFILE" : "HOME");
  if (given.empty()) return {};
  std::vector<std::string> names;
  for (std::string home : {os::real_path(given), given}) {
    home.erase(home.find_last_not_of("/\\") + 1);
    if (!home.empty()) names.push_back(printable(home));
  }
  return names;
}

std::string without_home(std::string text, const std::vector<std::string>& home_names) {
  for (const std::string& home : home_names) text = with_tilde_for(home, std::move(text));
  return text;
}

std::string without_uuids(std::string text) {
  constexpr std::size_t kLength = 36;
  for (std::size_t at = 1; at + kLength <= text.size(); ++at) {
    const bool is_in_path = text[at - 1] == '/' || text[at + kLength] == '/';
    if (!is_in_path && is_uuid(std::string_view(text).substr(at, kLength))) text.replace(at, kLength, "<UUID>");
  }
  return text;
}

}  // namespace clshim_impl::diagnosis
