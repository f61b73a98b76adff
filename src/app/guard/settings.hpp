#pragma once

#include <chrono>

#include "app/findings/settings_reader.hpp"

namespace clshim_impl {

struct GuardSettings {
  bool recovers = true;
  bool guards = false;
  std::chrono::milliseconds timeout{10'000};
  std::string helper;
  std::string cache_dir;
  VersionSettings versions;  // for trials to load with
};

namespace guard {

GuardSettings read_settings(SettingsReader& reader, const Settings& core);

}  // namespace guard
}  // namespace clshim_impl
