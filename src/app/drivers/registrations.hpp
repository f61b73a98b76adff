// Which drivers this machine, or the user, names. Nothing here loads code.
#pragma once

#include "app/findings/observer.hpp"

namespace clshim_impl::drivers {

// The usual one, or what the packager has put in its place.
extern const char* const kSystemVendorFolder;

struct Registrations {
  std::vector<Subject> drivers;
  std::vector<std::string> passed_over;     // what else is in the folders
  std::vector<std::string> unusable_files;  // .icd files that name no library
  std::vector<std::string> untidy_files;    // those that name one in a way that a loader may misread
  bool has_special_file = false;
};

// As the reference loaders find them, and in their order. A registration that cannot be read is a finding instead.
Registrations registered_drivers(Observer& observer);

// The same as if no variable were set.
Registrations system_drivers(Observer& observer);

// Each item is a library, an .icd file, a folder of them, or the word "registered".
Registrations chosen_drivers(const std::vector<std::string>& items, Observer& observer);

}  // namespace clshim_impl::drivers
