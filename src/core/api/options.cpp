#include "core/api/options.hpp"

#include <mutex>

#include "core/api/seams.hpp"
#include "core/base/log.hpp"
#include "os/libraries.hpp"

namespace clshim_core::api {
namespace {

os::Lock options_lock;
Options* stored_options = nullptr;
bool are_options_fixed = false;

}  // namespace

bool change_options(FunctionRef<void(Options& options)> change) {
  os::pin_own_shared_object();
  const std::lock_guard lock(options_lock);
  if (are_options_fixed) return false;
  if (stored_options == nullptr) stored_options = new Options;
  change(*stored_options);
  return true;
}

void fix_options() noexcept {
  const std::lock_guard lock(options_lock);
  are_options_fixed = true;
}

SettingsReader settings_reader(Observer& observer) {
  const std::lock_guard lock(options_lock);
  return {stored_options != nullptr ? *stored_options : Options(), SettingsReader::Reads::options_and_variables,
          observer};
}

std::unique_ptr<Source> source_with_settings(Observer& observer) {
  std::unique_ptr<Source> source = seams::make_source();
  SettingsReader reader = settings_reader(observer);
  source->read_settings(reader);
  set_log_level(source->settings.log);
  return source;
}

}  // namespace clshim_core::api
