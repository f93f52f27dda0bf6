#pragma once

#include "millpond/tasks/forecaster.hpp"

namespace millpond::tuning {

/// Whether a long free run of the fitted model keeps each column's deviation to its end, and the
/// series' spectrum.
bool keeps_climate(const Forecaster& model, ConstView series);

}  // namespace millpond::tuning
