#include "dispatch/platform.hpp"

#include "base/query.hpp"
#include "base/text.hpp"
#include "dispatch/function_finder.hpp"
#include "dispatch/quirks.hpp"
#include "dispatch/thunks.hpp"

namespace clshim_core::dispatch {
namespace {

constexpr cl_platform_info kIcdSuffix = 0x0920;  // CL_PLATFORM_ICD_SUFFIX_KHR

template <class Function>
void assign(Function& to, void* address) {
  to = reinterpret_cast<Function>(address);
}

Capabilities make_capabilities(const Platform& platform, const State& state, const FunctionFinder& finder,
                               Version version, const std::string& extensions) {
  Capabilities capabilities;
  fallback::Driver& driver = capabilities.driver;
  driver.version = version;
  fill(driver.native, &refusal);
  driver.portable = &state.routed;
  driver.root_devices = platform.devices;
  driver.own_lookup = finder.own_lookup();
  assign(driver.uncapped_barrier, finder.function(Fn::clEnqueueBarrierWithWaitList).address);
  assign(driver.create_queue_khr,
         finder.extension("clCreateCommandQueueWithPropertiesKHR", "cl_khr_create_command_queue", extensions));
  assign(driver.create_program_with_il_khr,
         finder.extension("clCreateProgramWithILKHR", "cl_khr_il_program", extensions));
  assign(driver.suggest_local_size_khr,
         finder.extension("clGetKernelSuggestedLocalWorkSizeKHR", "cl_khr_suggested_local_work_size", extensions));

  for (const Function& function : kFunctions) {
    if (has_no_handle(function.id)) {  // these never pass the gate, and two of their slots may hold tags
      driver.present.set(index_of(function.id));
      continue;
    }
    Located located = function.since > state.max_version && function.since <= platform.version
                          ? Located{nullptr, Note::above_max_version}
                          : finder.function(function.id, extensions);
    if (const Note quirk = forbidding_quirk(function.id, platform, driver); quirk != Note::none) {
      located = {nullptr, quirk};
    }
    capabilities.routes[index_of(function.id)] = {nullptr, located.obstacle, located.is_in_table};
    if (located.address == nullptr) continue;
    driver.present.set(index_of(function.id));
    set(driver.native, function.id, located.address);
  }
  for (const Function& function : kFunctions) {
    const fallback::Fallback* fallback = fallback::choose(function.id, driver);
    capabilities.routes[index_of(function.id)].fallback = fallback;
    set(capabilities.targets, function.id, fallback != nullptr ? search(function.id) : get(driver.native, function.id));
  }
  return capabilities;
}

bool are_alike(const Capabilities& a, const Capabilities& b) {
  const auto same_route = [](const Route& x, const Route& y) { return x.fallback == y.fallback; };
  return a.driver.version == b.driver.version && a.driver.present == b.driver.present &&
         a.driver.create_queue_khr == b.driver.create_queue_khr &&
         std::equal(a.routes.begin(), a.routes.end(), b.routes.begin(), same_route);
}

}  // namespace

const Capabilities& Platform::oldest_capabilities() const {
  return *std::min_element(
      device_classes.begin(), device_classes.end(),
      [](const Capabilities& a, const Capabilities& b) { return a.driver.version < b.driver.version; });
}

const Capabilities& Platform::capabilities_of(cl_device_id device) const {
  constexpr cl_device_info kParentDeviceExt = 0x4054;
  constexpr int kMaxDepth = 16;
  // A sub-device is like its root.
  for (int depth = 0; device != nullptr && device_classes.size() > 1 && depth < kMaxDepth; ++depth) {
    const auto root = std::find(devices.begin(), devices.end(), device);
    if (root != devices.end()) return device_classes[device_class_of[static_cast<std::size_t>(root - devices.begin())]];
    device = query_value<cl_device_id>(device_classes[0].driver.native.clGetDeviceInfo, device,
                                       version >= 120 ? cl_device_info{CL_DEVICE_PARENT_DEVICE} : kParentDeviceExt);
  }
  return oldest_capabilities();
}

Platform examine_platform(const discovery::FoundPlatform& found, const State& state, Observer& observer) {
  Platform platform;
  platform.found = found;
  const auto text = [&](cl_platform_info name) { return query_text(found.get_info, found.id, name); };
  platform.report = {text(CL_PLATFORM_NAME), text(CL_PLATFORM_VENDOR), text(CL_PLATFORM_VERSION), {}, {},
                     os::seconds_now()};
  platform.version = parse_reported_version(platform.report.version).value_or(kOldestVersion);
  const std::string extensions = text(CL_PLATFORM_EXTENSIONS);
  if (has_token(extensions, "cl_khr_icd") && !state.implementation.has_opaque_handles) {
    platform.table = dispatch_table(found.id);
    platform.icd_suffix = text(kIcdSuffix);
  }

  if (found.subject.name.empty()) platform.found.subject.name = platform.report.name;

  observer.on_step(Step::list_devices, platform.found.subject);
  const FunctionFinder finder(platform, state);
  const auto get_info = reinterpret_cast<Pointer<Fn::clGetDeviceInfo>>(finder.function(Fn::clGetDeviceInfo).address);
  const auto get_ids = reinterpret_cast<Pointer<Fn::clGetDeviceIDs>>(finder.function(Fn::clGetDeviceIDs).address);
  if (get_info != nullptr) {
    platform.devices = query_handles<cl_device_id>(get_ids, found.id, cl_device_type{CL_DEVICE_TYPE_ALL});
  }

  const Version newest = std::min(platform.version, state.max_version);
  for (cl_device_id device : platform.devices) {
    const auto device_text = [&](cl_device_info name) { return query_text(get_info, device, name); };
    DeviceReport report{device_text(CL_DEVICE_NAME), device_text(CL_DEVICE_VENDOR), device_text(CL_DEVICE_VERSION),
                        device_text(CL_DRIVER_VERSION), query_value<cl_device_type>(get_info, device, CL_DEVICE_TYPE)};
    report.api_version = std::min(newest, parse_reported_version(report.version).value_or(newest));
    cl_bool available = CL_TRUE;
    report.usable = query_into(available, get_info, device, CL_DEVICE_AVAILABLE) != CL_SUCCESS || available != CL_FALSE;
    platform.report.devices.push_back(report);

    Capabilities capabilities = make_capabilities(platform, state, finder, report.api_version,
                                                  extensions + ' ' + device_text(CL_DEVICE_EXTENSIONS));
    const auto known = std::find_if(platform.device_classes.begin(), platform.device_classes.end(),
                                    [&](const Capabilities& other) { return are_alike(capabilities, other); });
    platform.device_class_of.push_back(static_cast<std::size_t>(known - platform.device_classes.begin()));
    if (known == platform.device_classes.end()) platform.device_classes.push_back(std::move(capabilities));
  }
  if (platform.device_classes.empty())
    platform.device_classes.push_back(make_capabilities(platform, state, finder, newest, extensions));
  return platform;
}

Finding judge_platform(const Platform& platform) {
  const Subject& subject = platform.found.subject;
  if (platform.devices.empty()) return {subject, Verdict::no_devices, Step::list_devices, {platform.report.name}};
  return {subject, Verdict::provides, Step::none, {platform.report.name}};
}

}  // namespace clshim_core::dispatch
