#include "guard/verdict_cache.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "os/system.hpp"

namespace clshim_core::guard {
namespace {

constexpr std::uint64_t kMaxCacheBytes = std::uint64_t{8} << 20;

// Variables that decide which libraries load and which devices a driver shows.
std::string driver_environment() {
  constexpr std::string_view kPrefixes[] = {"OCL_",        "OPENCL_", "LD_LIBRARY_PATH=",
                                            "LD_PRELOAD=", "DYLD_",   "POCL_",
                                            "RUSTICL_",    "LP_CL=",  "MESA_",
                                            "CUDA_",       "ROCR_",   "HSA_",
                                            "GPU_",        "NEO"};
  std::vector<std::string> entries;
  for (const std::string& entry : os::environment()) {
    const auto matches = [&](std::string_view prefix) { return starts_with(entry, prefix); };
    if (std::any_of(std::begin(kPrefixes), std::end(kPrefixes), matches)) entries.push_back(entry);
  }
  std::sort(entries.begin(), entries.end());
  return std::to_string(sizeof(void*)) + '\n' + join(entries, "\n");
}

// An entry's parts, separated by zero bytes. The driver's output comes last, as it may hold zero bytes itself.
enum Part { kBoot, kFiles, kDeadline, kTime, kEnd, kCause, kChannel, kOutput };

}  // namespace

VerdictCache::VerdictCache()
    : folder_(CacheFolder::for_user("verdicts"), "verdict2", kMaxCacheBytes), environment_(driver_environment()) {}

std::optional<os::Child> VerdictCache::find(const std::string& job, const Circumstances* circumstances) const {
  const std::vector<std::string> parts = split(folder_.read(job + environment_).value_or(""), '\0');
  if (parts.size() <= kOutput) return std::nullopt;
  const auto number = [&](Part part) { return static_cast<std::int64_t>(parse_number(parts[part]).value_or(0)); };
  const os::Child child{static_cast<os::Child::End>(number(kEnd)), parts[kCause], parts[kChannel], parts[kOutput]};
  if (circumstances == nullptr) return child;

  if (parts[kBoot] != circumstances->boot || parts[kFiles] != circumstances->files) return std::nullopt;
  const std::int64_t age = circumstances->now - number(kTime);
  const bool deserves_retry =
      age < 0 || age >= kTimeoutLifeSeconds || circumstances->deadline.count() > number(kDeadline);
  if (child.end == os::Child::End::timed_out && deserves_retry) return std::nullopt;
  return child;
}

void VerdictCache::store(const std::string& job, const Circumstances& circumstances, const os::Child& child) const {
  folder_.write(job + environment_,
                join({circumstances.boot, circumstances.files, std::to_string(circumstances.deadline.count()),
                      std::to_string(circumstances.now), std::to_string(static_cast<int>(child.end)), child.cause,
                      child.channel, child.output},
                     std::string_view("\0", 1)));
}

}  // namespace clshim_core::guard
