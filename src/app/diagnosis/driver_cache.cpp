#include "app/diagnosis/driver_cache.hpp"

#include "kit/os/environment.hpp"
#include "kit/strings.hpp"

namespace clshim_impl::diagnosis {
namespace {

// Such as POCL_CACHE_DIR and CUDA_CACHE_PATH.
std::vector<std::string> cache_variables() {
  std::vector<std::string> names;
  for (const std::string& entry : os::environment()) {
    const std::string name = entry.substr(0, entry.find('='));
    if (ends_with(name, "_CACHE_DIR") || ends_with(name, "_CACHE_PATH")) names.push_back(name);
  }
  return names;
}

}  // namespace

std::optional<DriverCache> cache_holding(const std::string& path) {
  for (const std::string& name : cache_variables()) {
    const std::string folder = os::variable(name.c_str());
    if (!folder.empty() && starts_with(path, folder)) return {{folder, name}};
  }
  const std::string home = os::variable("HOME");
  for (const std::string& above : {os::cache_home() + '/', home + "/.cache/", home + "/.nv/"}) {
    const bool is_inside = above.size() > 1 && starts_with(path, above) && path.size() > above.size();
    if (is_inside) return {{path.substr(0, path.find('/', above.size())), ""}};
  }
  return std::nullopt;
}

std::vector<std::string> variables_for_cache_in(const std::string& folder) {
  std::vector<std::string> settings = cache_variables();
  settings.insert(settings.end(), {"XDG_CACHE_HOME", "HOME"});
  for (std::string& setting : settings) setting += '=' + folder;
  return settings;
}

}  // namespace clshim_impl::diagnosis
