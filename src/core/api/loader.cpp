// Loading calls the dynamic linker, the log callback and drivers, and any of those may be waiting for a thread that is
// waiting for OpenCL. So a thread waits only briefly for another to load. It then loads too, and the first to finish
// installs what it has.
#include "core/api/loader.hpp"

#include <mutex>

#include "core/api/load_log.hpp"
#include "core/api/options.hpp"
#include "core/api/seams.hpp"
#include "core/api/slots.hpp"
#include "core/api/status.hpp"
#include "core/base/assert.hpp"
#include "core/base/log.hpp"
#include "os/host_state.hpp"

namespace clshim_core::api {
namespace {

constexpr std::chrono::seconds kWaitForOtherLoader{1};

struct Progress {
  std::atomic<Phase> phase{Phase::waiting};
  os::Lock first_in_line;  // only spares other threads the work
  os::Lock installing;
  unsigned long installed_by = 0;  // a process, since a fork may interrupt the installing
  bool is_disabled = false;
} progress;

thread_local bool is_loading = false;

void advance(Phase from, Phase to) { progress.phase.compare_exchange_strong(from, to); }

void after_examination() {
  if (progress.phase != Phase::ready) return;  // a layer has listed devices while it starts
  publish_routes();
  if (is_logged(CLSHIM_LOG_WARN) && dispatch::is_all_examined()) status();  // which logs itself the first time
}

// False if another thread was sooner.
bool install(std::unique_ptr<dispatch::Prepared> prepared, Source& source, Journal& journal) {
  const std::lock_guard lock(progress.installing);
  if (progress.phase != Phase::loading) return false;
  CLSHIM_ASSERT(progress.installed_by != os::process_id());
  dispatch::install(std::move(prepared), load_log());
  dispatch::state().on_examined = &after_examination;
  source.on_installed(journal);
  dispatch::state().findings = std::move(journal.findings);
  progress.is_disabled = source.settings.disable;
  progress.installed_by = os::process_id();
  progress.phase = Phase::ready;
  return true;
}

void load_now() {
  Journal journal(&load_log());
  const std::unique_ptr<Source> source = source_with_settings(journal);
  auto prepared = std::make_unique<dispatch::Prepared>();
  prepared->config.own = own_code();
  prepared->config.versions = source->settings.versions;
  if (!source->settings.disable && !source->open(*prepared, journal)) return advance(Phase::loading, Phase::failed);
  if (!install(std::move(prepared), *source, journal)) return;
  is_loading = false;
  publish_routes();
  log_what_was_loaded();
  source->on_ready();
  after_examination();
}

void load_in_turn() noexcept {
  const os::HostState host_state;
  begin_loading();
  const bool is_first = progress.first_in_line.try_lock_for(kWaitForOtherLoader);
  is_loading = true;
  try {
    if (progress.phase == Phase::loading) load_now();
  } catch (...) {
    advance(Phase::loading, Phase::failed);
  }
  is_loading = false;
  if (is_first) progress.first_in_line.unlock();
}

}  // namespace

bool Source::open(dispatch::Prepared& prepared, Journal& journal) {
  dispatch::Config& config = prepared.config;
  if (settings.resolver.function != nullptr) {
    library::open_resolver(config.implementation, settings.resolver, config.own, journal);
  } else if (library::can_load_libraries(journal)) {
    library::open_library(config.implementation, library::plan_search(settings, config.own, journal), config.own,
                          journal);
  }
  dispatch::prepare_platforms(prepared, journal);
  return true;
}

Phase phase() noexcept { return progress.phase; }

void begin_loading() noexcept {
  // The state is never freed, and drivers and a background start may run our code at any time.
  os::pin_own_shared_object();
  fix_options();
  advance(Phase::waiting, Phase::loading);
}

bool load() noexcept {
  if (progress.phase < Phase::ready && !is_loading) load_in_turn();
  return progress.phase == Phase::ready;
}

bool is_disabled() { return progress.is_disabled; }

}  // namespace clshim_core::api
