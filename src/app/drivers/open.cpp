#include "app/drivers/open.hpp"

#include <mutex>

#include "core/dispatch.hpp"
#include "kit/base.hpp"

namespace clshim_impl::drivers {

// ---- A library ----

namespace {

bool take_library_step(core::LibraryStep step, const Subject& subject, Work work, Observer& observer) {
  if (step == core::LibraryStep::load) return observer.survives_step(Step::load, subject, work);
  return observer.survives_step(Step::list_platforms, subject, [&] {
    const os::Locked locked(platform_listing);
    work();
  });
}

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

}  // namespace

os::Lock platform_listing;

void open_library(core::Source& source, const Candidates& candidates, Observer& observer) {
  const auto subject_for = [&](const char* name, const char* file) {
    const auto is_it = [&](const Subject& known) { return known.library == name; };
    const auto known = std::find_if(candidates.libraries.begin(), candidates.libraries.end(), is_it);
    return Subject(Subject::Kind::library, known != candidates.libraries.end() ? known->name : name, name, file);
  };
  const auto take_step = [&](core::LibraryStep step, const char* name, Work work) {
    return take_library_step(step, subject_for(name, ""), work, observer);
  };
  const auto on_outcome = [&](const char* name, const char* file, core::LibraryOutcome outcome, const char* detail) {
    Finding finding = finding_for(subject_for(name, file), outcome, detail);
    const bool has_no_file = outcome == core::LibraryOutcome::not_opened && finding.subject.file.empty();
    if (has_no_file && !candidates.library_was_chosen) finding.verdict = Verdict::absent;
    observer.on_finding(finding);
  };

  core::Search search;
  for (const Subject& library : candidates.libraries) search.names.add(library.library.c_str());
  search.is_explicit = candidates.library_was_chosen;
  // The dynamic linker puts a preloaded library ahead of libclshim.so by itself. Calling it from there would loop.
  search.lets_preloaded_come_first = kForm != Form::shared_library;
  core::open_library(source, std::move(search), {take_step, on_outcome});
}

void open_resolver(core::Source& source, core::Resolver resolver, Observer& observer) {
  const Subject subject(Subject::Kind::resolver, "");
  const auto take_step = [&](core::LibraryStep step, const char* /*name*/, Work work) {
    return take_library_step(step, subject, work, observer);
  };
  const auto on_outcome = [&](const char* /*name*/, const char* /*file*/, core::LibraryOutcome outcome,
                              const char* detail) { observer.on_finding(finding_for(subject, outcome, detail)); };
  observer.announce(Step::resolve, subject);
  core::open_resolver(source, resolver, {take_step, on_outcome});
}

// ---- Opening ----

namespace {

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

// The platforms that the system's loader has too get its order. Those that a repair adds follow the last that has a
// device. No driver is asked for its devices unless that loader would ask it, since a program may be about to fork.
void put_in_order(Opened& opened, const Candidates& candidates, Observer& observer) {
  std::vector<core::Platform*> usual;
  std::vector<core::Platform*> added;
  for (const auto& platform : opened.loaded->platforms) {
    (is_added_by_repair(opened.notes_on(*platform).subject) ? added : usual).push_back(platform.get());
  }
  const bool is_sorted =
      !candidates.keeps_order && usual.size() > 1 && core::is_sorted_by_devices(opened.loaded->source);
  std::vector<std::int64_t> keys(usual.size());
  for (std::size_t i = 0; is_sorted && i < usual.size(); ++i) {
    opened.take_listing_step(
        *usual[i], [&] { keys[i] = sort_key_of(*usual[i]); }, observer);
  }
  std::vector<core::Platform*> order;
  for (const std::size_t i : ascending_order(keys)) order.push_back(usual[i]);
  const std::size_t with_devices =
      is_sorted ? keys.size() - std::count(keys.begin(), keys.end(), 0) : candidates.repaired_at;
  order.insert(order.begin() + static_cast<std::ptrdiff_t>(std::min(with_devices, order.size())), added.begin(),
               added.end());

  for (std::size_t i = 0; i < order.size(); ++i) {
    static_cast<void>(opened.loaded->platforms[i].release());
    opened.loaded->platforms[i].reset(order[i]);
  }
  opened.loaded->may_look_for_empty_platforms = is_sorted && added.empty();
}

// A platform whose subject has no name is behind a library, and is known by its own name.
void describe_one(Opened& opened, const core::FoundPlatform& found, Subject subject, VersionSettings versions,
                  Observer& observer) {
  core::Loaded& loaded = *opened.loaded;
  const Subject whole_library(Subject::Kind::library, loaded.source.file);
  core::Owned<core::Platform> platform;
  const auto ask_it = [&] { platform = core::describe_platform(loaded.source, found, versions); };
  if (!observer.survives_step(Step::list_platforms, subject.name.empty() ? whole_library : subject, ask_it)) return;
  if (platform == nullptr) throw std::bad_alloc();
  if (subject.name.empty()) subject = {Subject::Kind::driver, platform->name, "", core::file_of_driver(*platform)};
  PlatformNotes& notes = opened.notes.emplace_back();
  notes.id = found.id;
  notes.subject = std::move(subject);
  loaded.platforms.add(std::move(platform));
}

bool has_icd2_beside_another(const std::vector<DirectPlatform>& platforms) {
  const auto is_icd2 = [](const DirectPlatform& platform) { return platform.found.icd2_lookup != nullptr; };
  return platforms.size() > 1 && std::any_of(platforms.begin(), platforms.end(), is_icd2);
}

}  // namespace

Opened::Opened() : loaded(core::make<core::Loaded>()) {
  if (loaded == nullptr) throw std::bad_alloc();
}

PlatformNotes& Opened::notes_on(const core::Platform& platform) {
  return *std::find_if(notes.begin(), notes.end(),
                       [&](const PlatformNotes& one) { return one.id == platform.found.id; });
}

void Opened::take_listing_step(core::Platform& platform, Work work, Observer& observer) {
  PlatformNotes& its = notes_on(platform);
  std::unique_ptr<Finding> exception = observer.try_step(Step::list_devices, its.subject, work);
  if (exception == nullptr) return;
  its.exception = exception.release();
  core::give_up_on(platform);
  observer.on_finding(*its.exception);
}

void describe_platforms(Opened& opened, VersionSettings versions, Observer& observer) {
  for (const core::FoundPlatform& found : opened.loaded->source.platforms)
    describe_one(opened, found, {}, versions, observer);
}

void open_candidates(Opened& opened, const Candidates& candidates, VersionSettings versions, Observer& observer,
                     Observer& of_sorting) {
  core::Source& source = opened.loaded->source;
  const bool starts_with_drivers = candidates.library_breaks_icd2 && !candidates.libraries.empty();
  std::vector<DirectPlatform> direct;
  if (starts_with_drivers) direct = open_directly(candidates.drivers, observer);
  if (has_icd2_beside_another(direct)) {
    Subject library = candidates.libraries[0];
    library.file = os::locate_library(library.library);
    observer.found(library, Verdict::bypassed_for_icd2);
  } else {
    open_library(source, candidates, observer);
    describe_platforms(opened, versions, observer);
    opened.loaded->may_look_for_empty_platforms = core::is_sorted_by_devices(source) && !source.is_behind_layer;
  }
  if (!source.platforms.is_empty()) return;

  if (!starts_with_drivers) direct = open_directly(candidates.drivers, observer);
  if (direct.empty()) return;
  use_directly(direct, source);
  for (const DirectPlatform& platform : direct)
    describe_one(opened, platform.found, platform.subject, versions, observer);
  put_in_order(opened, candidates, of_sorting);
}

// ---- Once it is installed ----

namespace {

Opened* installed_result = nullptr;
Observer* observer_of_listing = nullptr;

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

void install(std::unique_ptr<Opened> opened, Observer& observer) {
  observer_of_listing = &observer;
  core::install(std::move(opened->loaded));
  for (const Function& function : kFunctions) update_route(function.id, core::best_route(function.id));
  installed_result = opened.release();
}

bool is_installed() { return installed_result != nullptr; }

Observer& installed_observer() { return *observer_of_listing; }

const Subject& subject_of(const core::Platform& platform) { return installed_result->notes_on(platform).subject; }

void list_devices_observed(core::Platform& platform, Work work) {
  const os::HostState host_state;
  try {
    installed_result->take_listing_step(platform, work, installed_observer());
    core::listing_turn().end();  // if the driver has thrown
    const core::Devices* const devices = platform.devices;
    if (devices == nullptr || devices->is_given_up || installed_result->notes_on(platform).is_listed.exchange(true))
      return;
    if (is_logged(CLSHIM_LOG_WARN)) report_on_devices(platform, installed_observer());
  } catch (const std::exception&) {  // without memory, calls are served as the platform's version allows
    note_caught_exception();
    core::listing_turn().end();
  }
}

void report_on_devices(const core::Platform& platform, Observer& observer) {
  if (const Finding* exception = installed_result->notes_on(platform).exception) return observer.on_finding(*exception);
  if (platform.settings.assumed == 0) report_unreadable_version(platform, observer);
  const bool is_empty = platform.devices.load()->all.is_empty();
  observer.found(subject_of(platform), is_empty ? Verdict::no_devices : Verdict::provides,
                 is_empty ? Step::list_devices : Step::none, {{"platform", platform.name}});
}

}  // namespace clshim_impl::drivers
