#include "dispatch/platform.hpp"

#include "base/query.hpp"
#include "base/text.hpp"
#include "dispatch/quirks.hpp"
#include "dispatch/reach.hpp"
#include "dispatch/subject.hpp"
#include "guard/protocol.hpp"

namespace clshim::dispatch {
namespace {

constexpr cl_platform_info kIcdSuffix = 0x0920;  // CL_PLATFORM_ICD_SUFFIX_KHR

template <class Function>
void assign(Function& to, void* address) {
  to = reinterpret_cast<Function>(address);
}

Profile make_profile(const Platform& platform, const Surroundings& around, const Reach& reach, Version version,
                     const std::string& extensions) {
  Profile profile;
  fallback::Backend& backend = profile.backend;
  backend.version = version;
  backend.native = kRefusals;
  backend.portable = around.portable;
  backend.root_devices = platform.devices;
  backend.own_lookup = reach.own_lookup();
  assign(backend.uncapped_barrier, reach.function(Fn::clEnqueueBarrierWithWaitList).address);
  assign(backend.create_queue_khr,
         reach.extension("clCreateCommandQueueWithPropertiesKHR", "cl_khr_create_command_queue", extensions));
  assign(backend.create_program_with_il_khr,
         reach.extension("clCreateProgramWithILKHR", "cl_khr_il_program", extensions));
  assign(backend.suggest_local_size_khr,
         reach.extension("clGetKernelSuggestedLocalWorkSizeKHR", "cl_khr_suggested_local_work_size", extensions));

  for (const Function& function : kFunctions) {
    if (has_no_handle(function.id)) {  // these never pass the gate, and two of their slots may hold tags
      backend.present.set(index_of(function.id));
      continue;
    }
    Reached reached = function.since > around.max_version && function.since <= platform.version
                          ? Reached{nullptr, "it is newer than CLSHIM_MAX_VERSION"}
                          : reach.function(function.id, extensions);
    if (const char* quirk = forbidding_quirk(function.id, platform, backend)) reached = {nullptr, quirk};
    profile.routes[index_of(function.id)] = {nullptr, reached.obstacle, reached.is_in_table};
    if (reached.address == nullptr) continue;
    backend.present.set(index_of(function.id));
    set(backend.native, function.id, reached.address);
  }
  for (const Function& function : kFunctions) {
    profile.routes[index_of(function.id)].fallback = fallback::choose(function.id, backend);
  }
  return profile;
}

bool are_alike(const Profile& a, const Profile& b) {
  const auto same_route = [](const Route& x, const Route& y) { return x.fallback == y.fallback; };
  return a.backend.version == b.backend.version && a.backend.present == b.backend.present &&
         a.backend.create_queue_khr == b.backend.create_queue_khr &&
         std::equal(a.routes.begin(), a.routes.end(), b.routes.begin(), same_route);
}

}  // namespace

const Profile& Platform::oldest_profile() const {
  return *std::min_element(profiles.begin(), profiles.end(),
                           [](const Profile& a, const Profile& b) { return a.backend.version < b.backend.version; });
}

const Profile& Platform::profile_of(cl_device_id device) const {
  constexpr cl_device_info kParentDeviceExt = 0x4054;
  constexpr int kMaxDepth = 16;
  // A sub-device is like its root.
  for (int depth = 0; device != nullptr && profiles.size() > 1 && depth < kMaxDepth; ++depth) {
    const auto root = std::find(devices.begin(), devices.end(), device);
    if (root != devices.end()) return profiles[device_profiles[static_cast<std::size_t>(root - devices.begin())]];
    device = query_value<cl_device_id>(profiles[0].backend.native.clGetDeviceInfo, device,
                                       version >= 120 ? cl_device_info{CL_DEVICE_PARENT_DEVICE} : kParentDeviceExt);
  }
  return oldest_profile();
}

Platform examine_platform(const discovery::FoundPlatform& found, const Surroundings& around) {
  Platform platform;
  platform.found = found;
  const auto text = [&](cl_platform_info name) { return query_text(found.get_info, found.id, name); };
  platform.report = {text(CL_PLATFORM_NAME), text(CL_PLATFORM_VENDOR), text(CL_PLATFORM_VERSION), {}, {},
                     seconds_now()};
  platform.version = parse_reported_version(platform.report.version).value_or(kOldestVersion);
  const std::string extensions = text(CL_PLATFORM_EXTENSIONS);
  if (has_token(extensions, "cl_khr_icd") && !around.source.has_opaque_handles) {
    platform.table = dispatch_table(found.id);
    platform.icd_suffix = text(kIcdSuffix);
  }

  guard::announce("list devices", found.subject);
  const Reach reach(platform, around);
  const auto get_info = reinterpret_cast<Pointer<Fn::clGetDeviceInfo>>(reach.function(Fn::clGetDeviceInfo).address);
  const auto get_ids = reinterpret_cast<Pointer<Fn::clGetDeviceIDs>>(reach.function(Fn::clGetDeviceIDs).address);
  if (get_info != nullptr) {
    platform.devices = query_handles<cl_device_id>(get_ids, found.id, cl_device_type{CL_DEVICE_TYPE_ALL});
  }

  const Version newest = std::min(platform.version, around.max_version);
  for (cl_device_id device : platform.devices) {
    const auto device_text = [&](cl_device_info name) { return query_text(get_info, device, name); };
    DeviceReport report{device_text(CL_DEVICE_NAME), device_text(CL_DEVICE_VENDOR), device_text(CL_DEVICE_VERSION),
                        device_text(CL_DRIVER_VERSION), query_value<cl_device_type>(get_info, device, CL_DEVICE_TYPE)};
    report.api_version = std::min(newest, parse_reported_version(report.version).value_or(newest));
    cl_bool available = CL_TRUE;
    report.usable = query_into(available, get_info, device, CL_DEVICE_AVAILABLE) != CL_SUCCESS || available != CL_FALSE;
    platform.report.devices.push_back(report);

    Profile profile =
        make_profile(platform, around, reach, report.api_version, extensions + ' ' + device_text(CL_DEVICE_EXTENSIONS));
    const auto known = std::find_if(platform.profiles.begin(), platform.profiles.end(),
                                    [&](const Profile& other) { return are_alike(profile, other); });
    platform.device_profiles.push_back(static_cast<std::size_t>(known - platform.profiles.begin()));
    if (known == platform.profiles.end()) platform.profiles.push_back(std::move(profile));
  }
  if (platform.profiles.empty()) platform.profiles.push_back(make_profile(platform, around, reach, newest, extensions));
  return platform;
}

Finding judge_platform(const Platform& platform) {
  Finding about{"driver", platform.found.subject.empty() ? platform.report.name : platform.found.subject,
                platform.found.file};
  if (!platform.devices.empty()) {
    about.detail = "provides " + platform.report.name;
    return about;
  }
  std::vector<std::string> remedies;
  if (platform.report.name == "rusticl" && os::variable("RUSTICL_ENABLE").empty()) {
    remedies.emplace_back("Set RUSTICL_ENABLE to your GPU's Mesa driver, such as radeonsi or iris.");
  }
  if (const std::vector<std::string> nodes = os::forbidden_gpu_nodes(); !nodes.empty()) {
    remedies.push_back("This user cannot open " + join(nodes, " or ") +
                       ": join the group that owns it, usually render or video, and log in again.");
  }
  if (remedies.empty()) remedies.emplace_back("None is needed unless this driver is meant for your hardware.");
  return about.judged("no-devices", "list devices", "has no devices", join(remedies, " "));
}

}  // namespace clshim::dispatch
