// What the system's loader would do, as far as the texts in its file show. Asking it would start every driver.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace clshim_impl::drivers {

// It reads the file when it is first asked. A drop-in of clshim's does not count as the system's loader.
class SystemLoader {
 public:
  bool is_installed() { return !content().empty(); }

  // Whether it knows a variable or a folder of that name.
  bool knows(std::string_view name);

  bool is_ocl_icd();

  // That release gives an ICD 2 driver a pointer into an array, and then moves and sorts the array.
  bool is_ocl_icd_2_3_3();

 private:
  const std::string& content();

  std::optional<std::string> content_;
};

}  // namespace clshim_impl::drivers
