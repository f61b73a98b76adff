#include "kit/choice/product.hpp"

#include "kit/queries.hpp"
#include "kit/strings.hpp"

namespace clshim_impl::choice {

std::string ask_for_product(GetDeviceInfo get_info, const DeviceReport& device) {
  constexpr cl_device_info kAmdBoardName = 0x4038;
  if (has_token(device.extensions, "cl_amd_device_attribute_query")) {
    return query_text(get_info, device.handle, kAmdBoardName);
  }
  // Most Adrenos are named "QUALCOMM Adreno(TM)", and have their model only in "OpenCL 2.0 Adreno(TM) 630".
  constexpr std::string_view kAdreno = "Adreno(TM)";
  return ends_with(device.name, kAdreno) ? concat({device.name, text_after(device.version, kAdreno)}) : "";
}

bool is_translation_layer(const PlatformReport& platform, const DeviceReport& device) {
  return platform.name == "OpenCLOn12" || platform.name == "clvk" || starts_with(device.name, "zink ");
}

std::string plain_words(std::string_view name) {
  std::string words;
  for (const char letter : replace_all(replace_all(lower_case(name), "(r)", " "), "(tm)", " ")) {
    const bool separates = letter == ' ' || letter == '-' || letter == '_';
    const bool is_in_word = !words.empty() && words.back() != ' ';
    if (is_in_word && (separates || is_digit(letter) != is_digit(words.back()))) words += ' ';
    if (!separates) words += letter;
  }
  return words;
}

std::string_view release_of(const DeviceReport& device, std::string_view wanted) {
  // Mali's driver version only repeats the OpenCL version. The release is in "OpenCL 3.0 v1.r32p1-01eac0".
  if (wanted[0] == 'r') return text_after(device.version, " v1.r");

  // Adreno's reads "OpenCL 3.0 QUALCOMM build: 0676.73 Compiler E031.41.03.62", and older ones have no build number.
  // Builds count from several hundred, and compilers stay far below that.
  const std::string_view build = text_after(device.driver_version, "QUALCOMM build: ");
  if (build.empty()) return wanted[0] == 'e' ? "" : std::string_view(device.driver_version);
  const bool wants_build = parse_number(wanted.substr(0, wanted.find('.'))).value_or(0) >= 100;
  return wants_build && is_digit(build[0]) ? build : text_after(build, "Compiler ");
}

}  // namespace clshim_impl::choice
