// Layers (cl_loader_layers), for where clshim is the loader itself.
#pragma once

#include "app/findings/observer.hpp"
#include "core/functions.hpp"

namespace clshim_impl::drivers {

struct Layer {
  Subject subject;
  void* init;
  bool takes_properties;
};

std::vector<Layer> open_layers(Observer& observer);

// Starts the layers on top of `functions`, which then leads to the last. False if none started. Call it only once.
bool stack_layers(const std::vector<Layer>& layers, clshim_symbols& functions, Observer& observer);

}  // namespace clshim_impl::drivers
