#include "app/guard/program.hpp"

#include <algorithm>

#include "app/guard/records.hpp"
#include "app/guard/stamps.hpp"
#include "app/os/libraries.hpp"
#include "kit/cache/cache_file.hpp"
#include "kit/cache/driver_variables.hpp"

namespace clshim_impl::guard {
namespace {

constexpr const char* kFormats[] = {kMarkFormat, kTrialMarkFormat, kPassesFormat, kLeftOutFormat};

bool is_outdated(const std::string& file) {
  return std::any_of(std::begin(kFormats), std::end(kFormats),
                     [&](const char* format) { return store::has_older_format(file, format); });
}

bool is_of_recovery(const std::string& file) {
  const auto is_its_format = [&](const char* format) { return ends_with(file, format); };
  return std::any_of(std::begin(kFormats), std::end(kFormats), is_its_format) || is_outdated(file);
}

// A mark's name holds the time at which it was placed.
bool is_abandoned_mark(const std::string& file) {
  if (!ends_with(file, kMarkFormat) && !ends_with(file, kTrialMarkFormat)) return false;
  const std::vector<std::string> name = split(os::file_name(file), '-');
  return name.size() > 1 && age_of(number<std::int64_t>(name[1])) > kAbandonedAfter;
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

std::string Program::variables() const {
  return hex(checksum(replace_all(join(cache::driver_environment(), "\n"), bundle_of(executable), "")));
}

Lifetime lifetime_after(unsigned streak) {
  constexpr unsigned kMostDoublings = 5;
  return kOneDay * (1U << std::min(std::max(streak, 2U) - 2, kMostDoublings));
}

std::chrono::milliseconds age_of(std::int64_t time) {
  return std::chrono::abs(std::chrono::milliseconds(os::milliseconds_now() - time));
}

std::chrono::milliseconds age_of_file(const std::string& file) {
  return age_of(os::file_info(file).modified_ns / 1'000'000);
}

std::string recovery_folder(const std::string& cache_dir) { return store::own_folder(cache_dir, "recovery"); }

std::string file_prefix(const std::string& recovery_folder, const Program& program) {
  const std::string key = program.key();
  return concat({recovery_folder, "/", key.substr(0, 2), "/", key, "-"});
}

std::vector<std::string> files_of_program(const std::string& prefix) {
  std::vector<std::string> files;
  for (const std::string& file : os::list_folder(os::parent_folder(prefix))) {
    if (is_outdated(file) || is_abandoned_mark(file)) {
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
