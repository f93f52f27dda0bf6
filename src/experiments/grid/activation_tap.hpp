#pragma once

#include "millpond/parts/reservoir.hpp"

namespace millpond {

/// What the activation function was given while a reservoir was driven.
struct ActivationInputs {
  static constexpr Index bins = 120;
  static constexpr double reach = 6;  ///< The bins cover ±reach; the end ones take what is beyond.
  static Vector bin_centres();

  // What to record, and for how many steps from the start.
  bool wants_curvature = false;
  bool wants_histogram = false;
  Index steps = 0;

  double curvature_sum = 0;
  std::vector<Index> counts = std::vector<Index>(bins);
  Index inputs = 0;

  double mean_curvature() const;
  Vector density() const;
};

/// The same ESN, whose networks add to `record` as they run. For one thread only, and `record` must
/// outlive them. Building one throws if the reservoir is of another kind.
ReservoirPtr tapped(ReservoirPtr reservoir, ActivationInputs& record);

}  // namespace millpond
