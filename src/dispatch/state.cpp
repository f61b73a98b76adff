#include "dispatch/state.hpp"

#include <algorithm>

#include "dispatch/routes.hpp"
#include "dispatch/thunks.hpp"

namespace clshim_core::dispatch {
namespace {

// As ocl-icd sorts: by the number of GPUs, then of CPUs, then of all devices.
std::array<std::size_t, 3> rank_of(const Platform& platform) {
  std::array<std::size_t, 3> rank{};
  for (const DeviceReport& device : platform.report.devices) {
    rank[0] += (device.type & CL_DEVICE_TYPE_GPU) != 0 ? 1 : 0;
    rank[1] += (device.type & CL_DEVICE_TYPE_CPU) != 0 ? 1 : 0;
    rank[2] += 1;
  }
  return rank;
}

std::vector<State::Key> keys_of(const std::vector<Platform>& platforms) {
  std::vector<State::Key> keys;
  for (const Platform& platform : platforms) {
    if (platform.table == nullptr) return {};
    const auto shares_table = [&](const Platform& other) { return other.table == platform.table; };
    if (platform.device_classes.size() == 1 && std::count_if(platforms.begin(), platforms.end(), shares_table) == 1) {
      keys.push_back({platform.table, platform.device_classes.data()});
    }
  }
  return keys;
}

}  // namespace

alignas(State) std::byte state_storage[sizeof(State)];

void install(discovery::Implementation implementation, const discovery::OwnCode& own, Version max_version,
             Observer& observer) {
  State& built = *new (state_storage) State;
  built.implementation = std::move(implementation);
  fill(built.routed, &refusal);
  fill(built.searches, &search);
  built.own = own;
  built.max_version = max_version;

  const bool is_direct = built.implementation.is_direct();
  if (is_direct && os::global_symbol("clGetPlatformIDs") != nullptr) {
    for (const Function& function : kFunctions) set(built.other_loader, function.id, os::global_symbol(function.name));
  }
  std::vector<Platform> platforms;
  std::vector<Platform*> order;
  platforms.reserve(built.implementation.platforms.size());
  for (const discovery::FoundPlatform& found : built.implementation.platforms) {
    Platform& platform = platforms.emplace_back(examine_platform(found, built, observer));
    const auto comes_later = [&](const Platform* other) { return is_direct && rank_of(*other) < rank_of(platform); };
    order.insert(std::find_if(order.begin(), order.end(), comes_later), &platform);
  }
  for (Platform* platform : order) built.platforms.push_back(std::move(*platform));
  built.keys = keys_of(built.platforms);
  if (!built.platforms.empty()) choose_routes(built);
}

Report describe() {
  Report report{state().implementation.origin, state().implementation.library, {}, {}};
  for (const Platform& platform : state().platforms) {
    std::vector<Support>& functions = report.platforms.emplace_back(platform.report).functions;
    for (const Function& function : kFunctions)
      functions.push_back(platform.oldest_capabilities().support(function.id));
  }
  return report;
}

}  // namespace clshim_core::dispatch
