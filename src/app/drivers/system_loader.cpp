#include "app/drivers/system_loader.hpp"

#include "app/os/libraries.hpp"
#include "core/library.hpp"

namespace clshim_impl::drivers {

bool SystemLoader::knows(std::string_view name) { return contains(content(), name); }

bool SystemLoader::is_ocl_icd() { return knows("OCL Icd free software"); }

bool SystemLoader::is_ocl_icd_2_3_3() {
  using namespace std::string_view_literals;
  return knows(
             "\0"
             "2.3.3\0"sv) &&
         is_ocl_icd();
}

const std::string& SystemLoader::content() {
  constexpr std::size_t kMostBytes = std::size_t{4} << 20;
  if (content_) return *content_;
  for (const char* name = core::default_library_names(os::kFamily); *name != '\0'; name = next_packed(name)) {
    for (const std::string& file : os::library_files(name)) {
      std::string bytes = os::foreign_architecture(file).empty() ? os::read_file(file, kMostBytes).value_or("") : "";
      if (!bytes.empty() && !contains(bytes, core::kUnwrappedResolver)) return content_.emplace(std::move(bytes));
    }
  }
  return content_.emplace();
}

}  // namespace clshim_impl::drivers
