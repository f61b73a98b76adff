#include "app/guard/settings.hpp"

#include "kit/os/files.hpp"
#include "kit/strings.hpp"

namespace clshim_impl::guard {

GuardSettings read_settings(SettingsReader& reader, const Settings& core) {
  GuardSettings settings;
  settings.versions = core.versions;
  reader.read_text("cache_dir", settings.cache_dir, Trust::unprivileged_only);
  if (!settings.cache_dir.empty()) settings.cache_dir = os::absolute_path(settings.cache_dir);
  reader.read_switch("recover", settings.recovers);
  reader.read_switch("guard", settings.guards);
  reader.read("guard_timeout_ms", [&](std::string_view value) {
    const std::uint64_t count = parse_number(value).value_or(0);
    if (count < 1 || count > 3'600'000) return Parsed{"milliseconds, from 1 to 3600000"};
    settings.timeout = std::chrono::milliseconds(count);
    return Parsed{};
  });
  reader.read_text("guard_helper", settings.helper, Trust::unprivileged_only);
  return settings;
}

}  // namespace clshim_impl::guard
