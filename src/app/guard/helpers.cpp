#include "app/guard/helpers.hpp"

#include <atomic>

#include "app/os/installation.hpp"
#include "app/os/libraries.hpp"
#include "app/os/processes.hpp"
#include "kit/strings.hpp"

namespace clshim_impl::guard {
namespace {

std::atomic<bool> is_program_a_helper{false};

constexpr const char* kHelperName = os::kFamily == os::Family::windows ? "clshim-helper.exe" : "clshim-helper";

// The helper's folder in the installation that holds the shared library or the drop-in `image`, or empty.
std::string helper_folder_beside(const std::string& image) {
  const std::string folder = os::parent_folder(os::is_absolute(image) ? os::real_path(image) : "");
  for (const std::string_view below_prefix : {"/" CLSHIM_LIBDIR, "/" CLSHIM_LIBDIR "/clshim"}) {
    if (!ends_with(folder, below_prefix)) continue;
    return concat({std::string_view(folder).substr(0, folder.size() - below_prefix.size()), "/" CLSHIM_LIBEXECDIR});
  }
  return {};
}

}  // namespace

void use_program_as_helper() { is_program_a_helper = true; }

std::vector<std::string> find_helpers(const GuardSettings& settings) {
  std::vector<std::string> helpers;
  if (!os::variable(os::kInHelperVariable).empty()) return {};
  if (!settings.helper.empty()) return {settings.helper};
  if (is_program_a_helper) helpers.push_back(os::executable_path());
  const std::string application = os::parent_folder(os::executable_path());
  const std::string image = os::own_shared_object();
  // A relative folder would run whatever lies in the current one.
  for (const std::string& folder : {application, os::parent_folder(image), helper_folder_beside(image),
                                    os::parent_folder(application) + "/" CLSHIM_LIBEXECDIR}) {
    const std::string path = concat({folder, "/", kHelperName});
    const bool is_new = helpers.empty() || helpers.back() != path;
    if (is_new && os::is_absolute(folder) && os::file_info(path).kind == os::FileKind::regular) helpers.push_back(path);
  }
  const char* const installed = CLSHIM_HELPER_FOLDER;
  helpers.push_back(concat({*installed != '\0' ? installed : application.c_str(), "/", kHelperName}));
  return helpers;
}

}  // namespace clshim_impl::guard
