#pragma once

#include "app/filter/report.hpp"
#include "app/findings/observer.hpp"

namespace clshim_impl::diagnosis {

// In a helper that has loaded what `report` describes: has each device that claims images copy a small picture.
// The report's findings become the faults, and their devices are marked as failed.
void try_images(Report& report, Observer& observer);

}  // namespace clshim_impl::diagnosis
