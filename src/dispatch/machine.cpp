#include "dispatch/machine.hpp"

#include "dispatch/routes.hpp"

namespace clshim::dispatch {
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

std::vector<Machine::Key> keys_of(const std::vector<Platform>& platforms) {
  std::vector<Machine::Key> keys;
  for (const Platform& platform : platforms) {
    if (platform.table == nullptr) return {};
    const auto shares_table = [&](const Platform& other) { return other.table == platform.table; };
    if (platform.profiles.size() == 1 && std::count_if(platforms.begin(), platforms.end(), shares_table) == 1) {
      keys.push_back({platform.table, platform.profiles.data()});
    }
  }
  return keys;
}

}  // namespace

const Machine* machine = nullptr;

Machine& install(discovery::Source source, const discovery::OwnCode& own, Version max_version) {
  auto& built = *new Machine;
  machine = &built;
  built.source = std::move(source);

  Surroundings around{built.source, own, max_version, &built.routed, {}};
  const bool is_direct = built.source.is_direct();
  if (is_direct && os::global_symbol("clGetPlatformIDs") != nullptr) {
    for (const Function& function : kFunctions) set(around.other_loader, function.id, os::global_symbol(function.name));
  }
  built.platforms.reserve(built.source.platforms.size());
  for (const discovery::FoundPlatform& found : built.source.platforms) {
    built.platforms.push_back(examine_platform(found, around));
  }
  if (is_direct) {
    std::stable_sort(built.platforms.begin(), built.platforms.end(),
                     [](const Platform& a, const Platform& b) { return rank_of(a) > rank_of(b); });
  }
  built.keys = keys_of(built.platforms);
  if (!built.platforms.empty()) built.routed = choose_routes(built);
  built.published = built.routed;
  return built;
}

Report describe(const Machine& loaded, std::vector<Finding> findings) {
  constexpr const char* kSources[] = {"none", "library", "resolver", "drivers"};
  Report report;
  report.source = kSources[static_cast<int>(loaded.source.kind)];
  report.library = loaded.source.library;
  report.findings = std::move(findings);
  for (const Platform& platform : loaded.platforms) {
    report.platforms.push_back(platform.report);
    report.findings.push_back(judge_platform(platform));
  }
  return report;
}

void add_functions(const Machine& loaded, Report& report) {
  for (std::size_t i = 0; i < report.platforms.size(); ++i) {
    const Profile& profile = loaded.platforms[i].oldest_profile();
    for (const Function& function : kFunctions) {
      report.platforms[i].functions.push_back({profile.support(function.id), profile.note(function.id)});
    }
  }
}

}  // namespace clshim::dispatch
