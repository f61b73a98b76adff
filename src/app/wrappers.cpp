#include "app/start.hpp"

namespace clshim_impl::app {
namespace {

using trace::PackedCall;
using trace::Word;

std::atomic<bool> was_forked{false};

void notice_fork() try {
  core::improve_routes();
  const auto& platforms = core::loaded().platforms;
  const auto has_started = [](const auto& platform) { return platform->devices != nullptr; };
  if (std::any_of(platforms.begin(), platforms.end(), has_started)) {
    finding_log().found({Subject::Kind::process, "fork"}, Verdict::forked);
  } else if (!platforms.is_empty()) {
    log(CLSHIM_LOG_INFO, {"this process was forked after its drivers were loaded, but before their devices started"});
  }
} catch (const std::bad_alloc&) {  // without memory there is no log
}

void* resolve_without_wrappers(const char* name, void* /*unused*/) {
  const std::optional<Fn> function = find_function(name);
  return function ? get(state().layered ? *state().layered : drivers::routes(), *function) : nullptr;
}

// Otherwise a program that links clshim and runs over the drop-in would have each call logged, failed and filtered
// twice.
void* CL_API_CALL look_up_for_other_clshim(const char* name) {
  if (name != nullptr && std::string_view(name) == core::kUnwrappedResolver) {
    return reinterpret_cast<void*>(&resolve_without_wrappers);
  }
  return drivers::routes().clGetExtensionFunctionAddress(name);
}

bool is_build(Fn function) {
  return function == Fn::clBuildProgram || function == Fn::clCompileProgram || function == Fn::clLinkProgram;
}

// Drivers install handlers when they list devices, make their first context or queue, or start their compiler.
bool keeps_signals_in(Fn function) {
  if (!state().settings.keeps_signals) return false;
  const std::string_view name = function_of(function).name();
  return function == Fn::clGetDeviceIDs || is_build(function) || starts_with(name, "clCreateContext") ||
         starts_with(name, "clCreateCommandQueue") || starts_with(name, "clCreateProgram") ||
         starts_with(name, "clCreateKernel");
}

// The step as which recovery watches a call, if it does.
Step watched_step(Fn function) {
  if (!state().recovery) return Step::none;
  if (function == Fn::clCreateContext || function == Fn::clCreateContextFromType) return Step::create_context;
  return is_build(function) && state().recovery->watches_builds() ? Step::build : Step::none;
}

const Subject& driver_behind(core::Handle handle, const Subject& unknown) {
  const auto& platforms = core::loaded().platforms;
  if (platforms.size() == 1) return drivers::subject_of(*platforms[0]);
  const core::Platform* const owner = state().layered ? nullptr : core::find_owner(handle);  // a layer may wrap handles
  return owner != nullptr ? drivers::subject_of(*owner) : unknown;
}

Word make_wrapped_call(const PackedCall& call) {
  if (was_forked && was_forked.exchange(false)) notice_fork();
  const os::KeptSignals kept(keeps_signals_in(call.function));
  const Step step = watched_step(call.function);
  if (step == Step::none) return state().tracer->make_call(call);

  const Subject unknown(Subject::Kind::process, "");
  Word result = 0;
  state().observer.take_step(step, driver_behind(call.handle, unknown),
                             [&] { result = state().tracer->make_call(call); });
  return result;
}

template <Fn F, class FunctionPointer>
using Wrapper = trace::Packer<&make_wrapped_call, F, FunctionPointer>;

}  // namespace

void* wrap_route(Fn function, void* of_core) {
  drivers::update_route(function, of_core);
  const bool is_wrapped =
      state().tracer->traces(function) || watched_step(function) != Step::none || keeps_signals_in(function);
  return is_wrapped ? address_of<Wrapper>(function) : route_below_tracer(function);
}

void* route_below_layers(Fn function) {
  if (function == Fn::clGetExtensionFunctionAddress && (filter::has_preferences() || state().tracer->traces_any())) {
    return reinterpret_cast<void*>(&look_up_for_other_clshim);
  }
  void* const route = get(drivers::routes(), function);
  return filter::has_preferences() && !core::loaded().platforms.is_empty() ? filter::filtered(function, route) : route;
}

void* route_below_tracer(Fn function) {
  return state().layered ? get(*state().layered, function) : route_below_layers(function);
}

void watch_for_fork() {
  os::after_fork([] {
    was_forked = true;
    fill(core::symbols(), &address_of<Wrapper>);
  });
}

}  // namespace clshim_impl::app
