#pragma once

#include "tasks/forecasting/model.hpp"

namespace millpond::forecasting {

/// As `Forecaster::smooth`.
Matrix smoothed(const Model& model, ConstView series);

}  // namespace millpond::forecasting
