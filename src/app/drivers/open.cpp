#include "app/drivers/open.hpp"

#include <mutex>

namespace clshim_impl::drivers {
namespace {

Notes* installed_notes = nullptr;
Observer* observer_of_listing = nullptr;

Finding finding_for(const Subject& subject, core::LibraryOutcome outcome, const char* detail) {
  switch (outcome) {
    case core::LibraryOutcome::not_opened:
      return explain_failure(subject, detail, &os::library_files);
    case core::LibraryOutcome::lacks_function:
      return {subject, Verdict::lacks_function, Step::resolve, {{"function", detail}}};
    case core::LibraryOutcome::no_platform:
      return {subject, Verdict::library_without_platform, Step::list_platforms};
    default:
      return {subject, Verdict::ok};
  }
}

// Threads that load side by side take turns at sorting, since some drivers show a second thread no devices.
os::Lock sorting;

// Lower for more GPUs, then for more CPUs, then for more devices of all types, as in ocl-icd.
std::int64_t sort_key_of(const core::Platform& platform) {
  constexpr std::int64_t kMoreThanAnyCount = 1 << 16;
  std::unique_lock turn(sorting, std::defer_lock);
  static_cast<void>(turn.try_lock_for(std::chrono::seconds(30)));
  std::int64_t key = 0;
  for (const cl_device_type type :
       std::initializer_list<cl_device_type>{CL_DEVICE_TYPE_GPU, CL_DEVICE_TYPE_CPU, CL_DEVICE_TYPE_ALL}) {
    key = key * kMoreThanAnyCount -
          count_handles(platform.platform_routes.native.clGetDeviceIDs, platform.found.id, type);
  }
  return key;
}

bool is_added_by_repair(const Subject& driver) {
  return driver.is_repaired() && driver.repair != Subject::Repair::compiler;
}

bool has_icd2_beside_another(const std::vector<DirectPlatform>& platforms) {
  const auto is_icd2 = [](const DirectPlatform& platform) { return platform.found.icd2_lookup != nullptr; };
  return platforms.size() > 1 && std::any_of(platforms.begin(), platforms.end(), is_icd2);
}

PlatformNotes& notes_on(const core::Platform& platform, Notes& notes) {
  return *std::find_if(notes.begin(), notes.end(),
                       [&](const PlatformNotes& one) { return one.id == platform.found.id; });
}

// Runs `work`, which lists the platform's devices. After an exception from the driver, the platform has none.
void take_listing_step(core::Platform& platform, PlatformNotes& notes, Work work, Observer& observer) {
  std::unique_ptr<Finding> exception = observer.try_step(Step::list_devices, notes.subject, work);
  if (exception == nullptr) return;
  notes.exception = exception.release();
  core::give_up_on(platform);
  observer.on_finding(*notes.exception);
}

void report_unreadable_version(const core::Platform& platform, Observer& observer) {
  const auto is_reported = [&](const std::string& version, Verdict verdict) {
    if (parse_reported_version(version)) return false;
    observer.found(subject_of(platform), verdict, Step::list_devices, {{"version", version}});
    return true;
  };
  if (is_reported(platform.reported_version.c_str(), Verdict::unreadable_version)) return;
  for (const core::Device& device : platform.devices.load()->all) {
    const std::string version =
        query_text(platform.platform_routes.native.clGetDeviceInfo, device.id, CL_DEVICE_VERSION);
    if (is_reported(version, Verdict::unreadable_device_version)) return;
  }
}

}  // namespace

// ---- Opening ----

os::Lock platform_listing;

core::Search Opening::search_among(const Candidates& candidates, VersionSettings versions, Observer& observer,
                                   Observer& of_sorting) {
  candidates_ = &candidates;
  versions_ = versions;
  observer_ = &observer;
  of_sorting_ = &of_sorting;
  core::Search search{versions};
  if (candidates.library_breaks_icd2 && !candidates.libraries.empty())
    direct_ = open_directly(candidates.drivers, observer);
  if (direct_ && has_icd2_beside_another(*direct_)) {
    Subject library = candidates.libraries[0];
    library.file = os::locate_library(library.library);
    observer.found(library, Verdict::bypassed_for_icd2);
    return search;
  }
  for (const Subject& library : candidates.libraries) search.libraries.add(core::Text({library.library}));
  search.is_explicit = candidates.library_was_chosen;
  // The dynamic linker puts a preloaded library ahead of libclshim.so by itself. Calling it from there would loop.
  search.lets_preloaded_come_first = kForm != Form::shared_library;
  return search;
}

Subject Opening::library_named(const char* name, const char* file) const {
  if (*name == '\0') return {Subject::Kind::resolver, ""};
  const std::vector<Subject>& known = candidates_->libraries;
  const auto it = std::find_if(known.begin(), known.end(), [&](const Subject& one) { return one.library == name; });
  return {Subject::Kind::library, it != known.end() ? it->name : name, name, file};
}

bool Opening::take_step(core::LoadingStep step, const char* name, Work work) {
  const Subject library =
      step == core::LoadingStep::describe_platform ? Subject(Subject::Kind::library, name) : library_named(name, "");
  const auto alone = [&] {
    const os::Locked locked(platform_listing);
    work();
  };
  return observer_->survives_step(step == core::LoadingStep::load ? Step::load : Step::list_platforms, library,
                                  step == core::LoadingStep::list_platforms ? Work(alone) : work);
}

void Opening::on_outcome(const char* name, const char* file, core::LibraryOutcome outcome, const char* detail) {
  Finding finding = finding_for(library_named(name, file), outcome, detail);
  const bool has_no_file = outcome == core::LibraryOutcome::not_opened && finding.subject.file.empty();
  if (has_no_file && !candidates_->library_was_chosen) finding.verdict = Verdict::absent;
  observer_->on_finding(finding);
}

void Opening::add_notes(const core::Platform& platform, Subject subject) {
  PlatformNotes& its = notes->emplace_back();
  its.id = platform.found.id;
  its.subject = std::move(subject);
}

void Opening::once_opened(core::Loaded& result) {
  // Behind a library, a driver is known by its platform's name.
  for (const auto& platform : result.platforms) {
    add_notes(*platform, {Subject::Kind::driver, platform->name, "", core::file_of_driver(*platform)});
  }
  if (!result.source.platforms.is_empty()) return;

  if (!direct_) direct_ = open_directly(candidates_->drivers, *observer_);
  if (direct_->empty()) return;
  use_directly(*direct_, result.source);
  for (const DirectPlatform& platform : *direct_) {
    const std::size_t count = result.platforms.size();
    observer_->survives_step(Step::list_platforms, platform.subject,
                             [&] { core::add_platform(result, platform.found, versions_); });
    if (result.platforms.size() > count) add_notes(*result.platforms[count], platform.subject);
  }
  put_in_order(result);
}

// The platforms that the system's loader has too get its order. Those that a repair adds follow the last that has a
// device. No driver is asked for its devices unless that loader would ask it, since a program may be about to fork.
void Opening::put_in_order(core::Loaded& result) {
  std::vector<core::Owned<core::Platform>> usual;
  std::vector<core::Owned<core::Platform>> added;
  for (auto& platform : result.platforms) {
    (is_added_by_repair(notes_on(*platform, *notes).subject) ? added : usual).push_back(std::move(platform));
  }
  const bool is_sorted = !candidates_->keeps_order && usual.size() > 1 && core::is_sorted_by_devices(result.source);
  std::vector<std::int64_t> keys(usual.size());
  for (std::size_t i = 0; is_sorted && i < usual.size(); ++i) {
    const auto count = [&] { keys[i] = sort_key_of(*usual[i]); };
    take_listing_step(*usual[i], notes_on(*usual[i], *notes), count, *of_sorting_);
  }
  auto* next = result.platforms.begin();
  for (const std::size_t i : ascending_order(keys)) *next++ = std::move(usual[i]);
  std::move(added.begin(), added.end(), next);
  const std::size_t with_devices =
      is_sorted ? keys.size() - std::count(keys.begin(), keys.end(), 0) : candidates_->repaired_at;
  std::rotate(result.platforms.begin() + std::min(with_devices, usual.size()), next, result.platforms.end());
  result.may_look_for_empty_platforms = is_sorted && added.empty();
}

void Opening::keep(Observer& observer) noexcept {
  observer_of_listing = &observer;
  installed_notes = notes.release();
  for (const Function& function : kFunctions) update_route(function.id, core::best_route(function.id));
}

// ---- Once it is installed ----

Observer& installed_observer() { return *observer_of_listing; }

const Subject& subject_of(const core::Platform& platform) { return notes_on(platform, *installed_notes).subject; }

void list_devices_observed(core::Platform& platform, Work work) {
  const os::HostState host_state;
  try {
    PlatformNotes& notes = notes_on(platform, *installed_notes);
    take_listing_step(platform, notes, work, installed_observer());
    const core::Devices* const devices = platform.devices;
    if (devices == nullptr || devices->is_given_up || notes.is_listed.exchange(true)) return;
    if (is_logged(CLSHIM_LOG_WARN)) report_on_devices(platform, installed_observer());
  } catch (const std::exception&) {  // without memory, calls are served as the platform's version allows
    note_caught_exception();
  }
}

void report_on_devices(const core::Platform& platform, Observer& observer) {
  if (const Finding* exception = notes_on(platform, *installed_notes).exception) return observer.on_finding(*exception);
  if (platform.settings.assumed == 0) report_unreadable_version(platform, observer);
  const bool is_empty = platform.devices.load()->all.is_empty();
  observer.found(subject_of(platform), is_empty ? Verdict::no_devices : Verdict::provides,
                 is_empty ? Step::list_devices : Step::none, {{"platform", platform.name}});
}

}  // namespace clshim_impl::drivers
