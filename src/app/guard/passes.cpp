// The file has the program's bundle, the stamps of the drivers' files, and a line for each place.
#include "app/guard/passes.hpp"

#include <algorithm>

#include "app/guard/records.hpp"
#include "app/guard/stamps.hpp"
#include "app/os/system.hpp"
#include "kit/order.hpp"
#include "kit/os/loaded_libraries.hpp"

namespace clshim_impl::guard {

void Passes::read(const Program& program, const std::string& prefix, const Candidates& candidates) {
  constexpr std::size_t kMostBytes = std::size_t{1} << 20;
  prefix_ = prefix;
  bundle_ = bundle_of(program.executable);
  std::string circumstances = os::kernel_version() + program.variables();
  for (const std::vector<Subject>* subjects : {&candidates.libraries, &candidates.drivers}) {
    for (const Subject& subject : *subjects) circumstances += line({subject.library});
  }
  file_ = concat({prefix, hex(checksum(replace_all(circumstances, bundle_, ""))), kPassesFormat});

  std::string text = os::read_file(file_, kMostBytes).value_or("");
  const std::vector<Fields> lines = records(text);
  if (lines.empty() || !are_stamps_current(text, lines[0][0], bundle_)) return;
  for (const Fields& f : lines) {
    if (f[0] == "place") earlier_.push_back({enumerator<Step>(f[1]), number<std::uint64_t>(f[2])});
  }
  text_ = std::move(text);
}

bool Passes::had_passed(Place place) const { return std::count(earlier_.begin(), earlier_.end(), place) != 0; }

void Passes::note_files(const std::vector<std::string>& libraries_of_host) {
  if (!text_.empty()) return;
  std::vector<std::string> files;
  for (const os::LoadedLibrary& library : os::loaded_libraries()) {
    if (std::count(libraries_of_host.begin(), libraries_of_host.end(), library.file) == 0)
      files.push_back(library.file);
  }
  text_ = line({bundle_}) + stamp_files(files);
  remove_old_files();
}

void Passes::note(Place place) {
  if (had_passed(place)) return;
  const std::string entry = line({"place", digits(place.step), digits(place.driver)});
  const os::Locked locked(lock_);
  if (!contains(text_, entry)) os::write_atomically(file_, text_ += entry);
}

// A program keeps a file for each set of variables, and those may differ at every start.
void Passes::remove_old_files() const {
  constexpr std::size_t kMostOfAProgram = 16;
  std::vector<std::string> own;
  std::vector<std::int64_t> ages;
  for (const std::string& file : os::list_folder(os::parent_folder(prefix_))) {
    if (!contains(os::file_name(file), kPassesFormat)) continue;
    const std::chrono::milliseconds age = age_of_file(file);
    if (age > kAbandonedAfter) os::remove_file(file);
    if (!starts_with(os::file_name(file), os::file_name(prefix_))) continue;
    own.push_back(file);
    ages.push_back(age.count());
  }
  const std::vector<std::size_t> newest_first = ascending_order(ages);
  for (std::size_t i = kMostOfAProgram - 1; i < own.size(); ++i) os::remove_file(own[newest_first[i]]);
}

}  // namespace clshim_impl::guard
