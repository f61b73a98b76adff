#include "app/guard/program.hpp"

#include "app/guard/records.hpp"
#include "app/guard/stamps.hpp"
#include "app/os/libraries.hpp"
#include "kit/cache/cache_file.hpp"

namespace clshim_impl::guard {
namespace {

bool is_of_recovery(const std::string& file) {
  return ends_with(file, kMarkFormat) || ends_with(file, kTrialMarkFormat) || ends_with(file, kLeftOutFormat) ||
         store::has_older_format(file, kLeftOutFormat);
}

// Its program has probably been replaced or removed.
bool is_abandoned_mark(const std::string& file) {
  constexpr std::int64_t kLongestLifeMs = std::int64_t{90} * 24 * 3600 * 1000;
  if (!ends_with(file, kMarkFormat) && !ends_with(file, kTrialMarkFormat)) return false;
  const std::vector<std::string> name = split(os::file_name(file), '-');
  return name.size() > 1 && number<std::int64_t>(name[1]) < os::milliseconds_now() - kLongestLifeMs;
}

}  // namespace

Program Program::current() { return {os::executable_path(), os::own_shared_object()}; }

std::string Program::key() const {
  std::string text = os::host_name();
  for (const std::string& file : {executable, library}) {
    text += line({os::file_name(file), size_and_time(os::file_info(file))});
  }
  return hex(checksum(text), 16);
}

std::string recovery_folder(const std::string& cache_dir) { return store::own_folder(cache_dir, "recovery"); }

std::string file_prefix(const std::string& recovery_folder, const Program& program) {
  const std::string key = program.key();
  return concat({recovery_folder, "/", key.substr(0, 2), "/", key, "-"});
}

std::vector<std::string> files_of_program(const std::string& prefix) {
  std::vector<std::string> files;
  for (const std::string& file : os::list_folder(os::parent_folder(prefix))) {
    if (store::has_older_format(file, kLeftOutFormat) || is_abandoned_mark(file)) {
      os::remove_file(file);
    } else if (starts_with(os::file_name(file), os::file_name(prefix))) {
      files.push_back(file);
    }
  }
  return files;
}

std::vector<std::string> files_of_all_programs(const std::string& recovery_folder) {
  std::vector<std::string> files;
  for (const std::string& folder : os::list_folder(recovery_folder)) {
    for (const std::string& file : os::list_folder(folder)) {
      if (is_of_recovery(file)) files.push_back(file);
    }
  }
  return files;
}

}  // namespace clshim_impl::guard
