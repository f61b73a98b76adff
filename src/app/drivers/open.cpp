#include "app/drivers/open.hpp"

#include <mutex>

#include "app/drivers/dependencies.hpp"
#include "app/drivers/libraries.hpp"
#include "app/drivers/missed.hpp"
#include "app/drivers/repair.hpp"
#include "core/base/query.hpp"
#include "kit/order.hpp"

namespace clshim_impl::drivers {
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
          count_handles(platform.without_devices.native.clGetDeviceIDs, platform.found.id, type);
  }
  return key;
}

void sort_by_devices(Opened& opened, Observer& observer) {
  core::List<core::Owned<core::Platform>>& platforms = opened.loaded->platforms;
  std::vector<std::int64_t> keys(platforms.size());
  for (std::size_t i = 0; i < platforms.size(); ++i) {
    opened.take_listing_step(
        *platforms[i], [&] { keys[i] = sort_key_of(*platforms[i]); }, observer);
  }
  core::List<core::Owned<core::Platform>> sorted;
  for (const std::size_t i : ascending_order(keys)) sorted.add(std::move(platforms[i]));
  platforms = std::move(sorted);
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
  if (subject.name.empty()) subject.name = platform->name;
  PlatformNotes& notes = opened.notes.emplace_back();
  notes.id = found.id;
  notes.subject = std::move(subject);
  loaded.platforms.add(std::move(platform));
}

// They replace whatever platforms there were.
void use_platforms(Opened& opened, const std::vector<DirectPlatform>& direct, VersionSettings versions,
                   Observer& observer) {
  if (direct.empty()) return;
  opened.loaded->platforms = {};
  opened.notes.clear();
  use_directly(direct, opened.loaded->source);
  for (const DirectPlatform& platform : direct) {
    describe_one(opened, platform.found, platform.subject, versions, observer);
  }
}

std::vector<DirectPlatform> open_registered(std::vector<Subject> drivers, Observer& observer) {
  drivers.erase(std::remove_if(drivers.begin(), drivers.end(), is_spare), drivers.end());
  std::vector<DirectPlatform> direct = open_directly(drivers, observer);
  for (const DirectPlatform& platform : direct) {
    const std::optional<Finding> finding = repair_finding(platform.subject);
    if (finding && finding->verdict == Verdict::repaired_path) observer.on_finding(*finding);
  }
  return direct;
}

void supply_all_compilers(Opened& opened, Observer& observer) {
  for (const auto& platform : opened.loaded->platforms) {
    supply_compilers(opened.notes_on(*platform).subject, core::file_of_driver(*platform).c_str(), observer);
  }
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
  open_library(source, candidates, observer);
  describe_platforms(opened, versions, observer);
  std::vector<DirectPlatform> direct;
  if (source.platforms.is_empty()) direct = open_registered(candidates.drivers, observer);
  use_platforms(opened, direct, versions, observer);
  use_platforms(opened, with_missed_drivers(*opened.loaded, direct, candidates.drivers, observer), versions, observer);
  if (os::kFamily == os::Family::unix_like) supply_all_compilers(opened, observer);

  const auto keeps_its_place = [](const DirectPlatform& platform) { return platform.subject.has_order_of_windows(); };
  const bool is_sorted =
      core::is_sorted_by_devices(source) && std::none_of(direct.begin(), direct.end(), keeps_its_place);
  if (is_sorted && source.is_direct()) sort_by_devices(opened, of_sorting);
  opened.loaded->has_started_every_driver = is_sorted && !source.is_behind_layer;
}

}  // namespace clshim_impl::drivers
