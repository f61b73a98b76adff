#include "core/dispatch/state.hpp"

#include <algorithm>

#include "core/base/text.hpp"
#include "core/dispatch/routes.hpp"
#include "core/dispatch/thunks.hpp"

namespace clshim_core::dispatch {
namespace {

// As in ocl-icd, there is no default platform if the variable holds a bad number.
Platform* default_among(const std::vector<Platform*>& platforms, const library::Implementation& opened) {
  const std::string chosen = opened.follows_ocl_icd ? os::variable("OCL_ICD_DEFAULT_PLATFORM") : "";
  const std::uint64_t index = chosen.empty() ? 0 : parse_number(trim(chosen)).value_or(platforms.size());
  return index < platforms.size() ? platforms[static_cast<std::size_t>(index)] : nullptr;
}

}  // namespace

alignas(State) std::byte state_storage[sizeof(State)];

void prepare_platforms(Prepared& prepared, Observer& observer) {
  Config& config = prepared.config;
  const Subject whole_library(Subject::Kind::library, config.implementation.library);
  for (const library::FoundPlatform& found : config.implementation.platforms) {
    const auto ask_about_itself = [&] { prepared.platforms.push_back(std::make_unique<Platform>(config, found)); };
    observer.survives_step(Step::list_platforms, found.subject.name.empty() ? whole_library : found.subject,
                           ask_about_itself);
  }
}

bool is_sorted_by_devices(const library::Implementation& opened) {
  return opened.follows_ocl_icd && opened.platforms.size() > 1 && os::variable("OCL_ICD_PLATFORM_SORT") != "none";
}

void install(std::unique_ptr<Prepared> prepared, Observer& observer) {
  State& built = *new (state_storage) State;
  built.observer = &observer;
  fill(built.searches, &search);
  for (const std::unique_ptr<Platform>& platform : prepared->platforms) built.platforms.push_back(platform.get());
  built.config = &prepared.release()->config;
  const library::Implementation& opened = built.config->implementation;
  built.default_platform = default_among(built.platforms, opened);
  built.has_uncounted_platforms = !opened.is_direct() && !opened.is_interposed && is_sorted_by_devices(opened);

  const auto is_opaque = [](const Platform* platform) { return platform->table == nullptr; };
  if (std::none_of(built.platforms.begin(), built.platforms.end(), is_opaque)) {
    built.may_outlive_library =
        opened.origin == Origin::library && opened.shuts_down_at_exit && built.config->is_in_shared_object;
    built.keys = built.keys_end = new State::Key[built.platforms.size()]();
    for (const Platform* platform : built.platforms) (built.keys_end++)->table = platform->table;
  }
  choose_routes(built);
}

std::optional<std::vector<Finding>> all_findings() {
  Journal journal;
  for (const Finding& finding : state().findings) journal.on_finding(finding);
  for (Platform* platform : state().platforms) {
    const Devices* devices = examine(*platform, *state().observer);
    if (devices == nullptr) return std::nullopt;
    judge(*platform, *devices, journal);
  }
  return std::move(journal.findings);
}

}  // namespace clshim_core::dispatch
