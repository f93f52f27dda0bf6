#pragma once

#include <algorithm>
#include <cmath>

#include "millpond/base/fields.hpp"

namespace millpond {

/// The edges of a prediction interval, each shaped like the forecast.
struct Interval {
  Matrix lower;
  Matrix upper;
};

/// What makes a model's sample paths spread as its errors on held-out rows did. It has no units, so
/// it outlasts a refit. The default changes nothing.
struct Calibration {
  /// A path's errors are multiplied by gain · exp(scatter · a standard normal number).
  double gain = 1;
  double scatter = 0;
  /// The spread at step t, counting from 1, is then multiplied by stretch · min(t, steps)^tilt.
  double stretch = 1;
  double tilt = 0;
  Index steps = 1;

  double stretch_at(double step_from_0) const {
    return stretch * std::pow(std::min(step_from_0 + 1, static_cast<double>(steps)), tilt);
  }
};
void list_fields(Calibration& calibration, Fields& fields);

}  // namespace millpond
