// What libclshim keeps once loading has finished. Like the core's state, it never goes away.
#pragma once

#include "app/guard/recovery.hpp"
#include "app/trace.hpp"

namespace clshim_impl::app {

// Takes each step so that the host has its signal handlers afterwards, if it has asked for that.
class SignalKeeper final : public ObserverPair {
 public:
  using ObserverPair::ObserverPair;
  void take_step(Step step, const Subject& subject, Work work) override;
};

struct State {
  AllSettings settings;
  std::vector<Finding> findings;              // of loading
  std::unique_ptr<guard::Marks> marks;        // null where there is no folder for them
  std::unique_ptr<guard::Recovery> recovery;  // null where it is off
  SignalKeeper observer;                      // the log and recovery
  std::optional<trace::Tracer> tracer;
  std::unique_ptr<clshim_symbols> layered;  // the functions of the top layer, if we have started any
  unsigned long process = os::process_id();
};

// Only once core::load() has returned true.
State& state();

// Lets clshim_give_up_trials end the trials of loading from now on.
os::CallOff call_off_for_loading();

// ---- Wrappers ----
// A call passes recovery, the tracer, our layers and the choice of devices, in that order, before it reaches its
// route. Those that are off cost nothing.

// What the function's slot leads to, given the core's choice.
void* wrap_route(Fn function, void* of_core);

void* route_below_tracer(Fn function);
void* route_below_layers(Fn function);

// After a fork all slots lead to the wrappers, so that the child's first call is noticed at no cost to others.
void watch_for_fork();

}  // namespace clshim_impl::app
