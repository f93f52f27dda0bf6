#pragma once

#include "tasks/panel/model.hpp"

namespace millpond::panel {

/// A held-out stretch of one track.
struct Case {
  Index series;
  /// Cases of one series are in the same half, unless there is only one series.
  bool is_in_second_half;
  Track before;
  /// Less the drivers' effects. It is NaN past the end of the series.
  Vector truth;
  Vector effects;
  /// Each method's, or empty.
  std::vector<Vector> forecasts = {};

  /// The mean absolute error, over the track's change. One wild series must not decide for all.
  double error_of(std::span<const double> forecast) const;
};

/// Most of the weight is given a twentieth at a time, each to the
/// method that then lowers the mean's error most (Caruana and others, 2004). That follows the cases
/// too closely, so the rest is shared among all that are not far behind the best.
Vector blend_weights(std::span<const Case* const> cases, Index methods);

/// All on the best of the methods from `first` on.
Vector single_weight(std::span<const Case* const> cases, Index methods, Index first);

/// Where it has no forecast, it counts as the naive one.
double mean_error(std::span<const Case* const> cases, Index method);

}  // namespace millpond::panel
