#include "app/drivers/missed.hpp"

#include "app/drivers/dependencies.hpp"
#include "app/drivers/repair.hpp"
#include "app/os/libraries.hpp"
#include "kit/queries.hpp"
#include "kit/strings.hpp"

namespace clshim_impl::drivers {
namespace {

bool may_be_missed(const Subject& driver) {
  if (driver.repair != Subject::Repair::none) return true;
  return os::loaded_library(driver.library.c_str()) == nullptr && may_need_library_beside(driver);
}

class Search {
 public:
  Search(const core::Loaded& loaded, Observer& observer) : loaded_(loaded), observer_(observer) {}

  void try_driver(const Subject& driver) {
    if (is_spare(driver) && is_served(*vendor_of(driver))) return;
    for (const DirectPlatform& platform : open_directly({driver}, observer_)) {
      if (is_new(platform)) gained.push_back(platform);
    }
  }

  std::vector<DirectPlatform> gained;

 private:
  struct Device {
    std::string description;  // the same for the same device under a copy of its driver
    std::string gpu_vendor;   // empty unless it is a GPU
  };

  std::vector<Device> devices_of(const core::Platform& platform, const Subject& subject) {
    const clshim_symbols& cl = platform.without_devices.native;
    std::vector<Device> devices;
    observer_.survives_step(Step::list_devices, subject, [&] {
      for (cl_device_id id :
           query_handles<cl_device_id>(cl.clGetDeviceIDs, platform.found.id, cl_device_type{CL_DEVICE_TYPE_ALL})) {
        const bool is_gpu =
            (query_value<cl_device_type>(cl.clGetDeviceInfo, id, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_GPU) != 0;
        devices.push_back({concat({platform.name, "\n", query_text(cl.clGetDeviceInfo, id, CL_DEVICE_NAME)}),
                           is_gpu ? query_text(cl.clGetDeviceInfo, id, CL_DEVICE_VENDOR) : ""});
      }
    });
    return devices;
  }

  // Listing devices starts some drivers, so that waits until it is needed.
  std::vector<Device>& known_devices() {
    for (; listed_platforms_ < loaded_.platforms.size(); ++listed_platforms_) {
      const core::Platform& platform = *loaded_.platforms[listed_platforms_];
      for (const Device& device : devices_of(platform, {Subject::Kind::driver, platform.name}))
        known_.push_back(device);
    }
    return known_;
  }

  bool is_served(const Vendor& vendor) {
    const std::vector<Device>& known = known_devices();
    return std::any_of(known.begin(), known.end(), [&](const Device& one) { return is_maker(vendor, one.gpu_vendor); });
  }

  bool is_new(const DirectPlatform& direct) {
    const auto is_it = [&](const core::FoundPlatform& found) { return found.id == direct.found.id; };
    if (std::any_of(loaded_.source.platforms.begin(), loaded_.source.platforms.end(), is_it)) return false;
    const auto source = std::make_unique<core::Source>();
    use_directly({direct}, *source);
    core::Owned<core::Platform> platform;
    observer_.survives_step(Step::list_platforms, direct.subject,
                            [&] { platform = core::describe_platform(*source, direct.found, {}); });
    if (platform == nullptr) return false;

    const std::vector<Device> devices = devices_of(*platform, direct.subject);
    std::vector<Device>& known = known_devices();
    const auto is_same = [](const Device& a, const Device& b) { return a.description == b.description; };
    if (std::find_first_of(devices.begin(), devices.end(), known.begin(), known.end(), is_same) != devices.end())
      return false;
    known.insert(known.end(), devices.begin(), devices.end());
    return !devices.empty();
  }

  const core::Loaded& loaded_;
  Observer& observer_;
  std::vector<Device> known_;
  std::size_t listed_platforms_ = 0;
};

// The library's own platforms, opened directly. Nothing if one of them cannot be reached without the library.
std::optional<std::vector<DirectPlatform>> reopen(const core::Loaded& loaded, const std::vector<Subject>& drivers) {
  std::vector<Subject> started;
  for (const Subject& driver : drivers) {
    if (os::loaded_library(driver.library.c_str()) != nullptr) started.push_back(driver);
  }
  // The library may have folders of its own.
  for (const auto& platform : loaded.platforms) {
    const core::Text file = core::file_of_driver(*platform);
    if (!file.is_empty()) started.emplace_back(Subject::Kind::driver, file, file);
  }
  Observer quiet;  // these have all started, and most are named twice
  const std::vector<DirectPlatform> reachable = open_directly(started, quiet);
  std::vector<DirectPlatform> all;
  for (const auto& platform : loaded.platforms) {
    const auto is_it = [&](const DirectPlatform& one) { return one.found.id == platform->found.id; };
    const auto found = std::find_if(reachable.begin(), reachable.end(), is_it);
    if (found == reachable.end()) return std::nullopt;
    all.push_back(*found);
  }
  return all;
}

}  // namespace

std::vector<DirectPlatform> with_missed_drivers(const core::Loaded& loaded, const std::vector<DirectPlatform>& direct,
                                                const std::vector<Subject>& drivers, Observer& observer) {
  const bool uses_library = !loaded.platforms.is_empty() && !loaded.source.is_direct();
  // A preloaded tracer or simulator would lose its calls.
  const bool is_behind_preloaded = uses_library && loaded.source.is_behind_layer && !core::has_layers();
  if (is_behind_preloaded || os::kFamily != os::Family::unix_like) return {};

  Search search(loaded, observer);
  for (const Subject& driver : drivers) {
    if (uses_library ? may_be_missed(driver) : is_spare(driver)) search.try_driver(driver);
  }
  if (search.gained.empty()) return {};
  std::optional<std::vector<DirectPlatform>> all = uses_library ? reopen(loaded, drivers) : direct;
  if (!all) return {};
  for (const DirectPlatform& platform : search.gained) {
    if (const auto finding = repair_finding(platform.subject)) observer.on_finding(*finding);
    all->push_back(platform);
  }
  return *all;
}

}  // namespace clshim_impl::drivers
