#pragma once

#include "tasks/forecasting/filter/filter.hpp"

namespace millpond::forecasting {

/// What all of a series says of each of its points. Its rows are the fed-back columns, which may
/// have gaps, and then the drivers, in the model's units.
struct Hindsight {
  /// The loop is made linear about these points, or else about the filter's own.
  Hindsight(const Dynamics& dynamics, ConstView rows, ConstView about = {});

  Matrix points;
  /// The rows, with gaps for spikes: absurd values from which the column comes straight back.
  Matrix believed;
  double log_likelihood = 0;
  /// For each column, the squared disturbances that were found and those that were expected. A
  /// variance is at its likeliest when the two agree.
  struct Balance {
    Vector found;
    Vector expected;
  };
  Balance noise;
  Balance slack;
};

}  // namespace millpond::forecasting
