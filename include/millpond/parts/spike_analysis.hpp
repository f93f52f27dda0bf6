#pragma once

#include <span>

#include "millpond/base/sparse.hpp"

// Statistics of binary activity and of plastic weights.

namespace millpond {

struct SpikeStatistics {
  /// The mean of all spikes.
  double rate;
  /// The share of units that never fire.
  double inactive;
  /// The mean Pearson coefficient over pairs of units that are not constant; NaN if there are none.
  double correlation;
  /// −Σ p ln p / ln N, where p is each unit's share of the spikes; NaN if there are none.
  double entropy;
};

/// `spikes` is (steps, units), of 0 and 1.
SpikeStatistics spike_statistics(ConstView spikes);

struct WeightStatistics {
  /// Connections as a share of the ordered pairs of different units.
  double connected;
  /// Of ln w, over the weights above the floor.
  double log_mean;
  double log_deviation;
  double log_skew;
};

WeightStatistics weight_statistics(const SparseMatrix& weights, double floor = 0.01);

/// An avalanche is a longest run of steps with activity above the threshold. Its size is the sum of
/// the excess. Runs cut off by either end of the record are left out.
struct Avalanches {
  double threshold;
  Vector sizes;
  Vector durations;
};

/// With no threshold, takes half the mean activity, rounded.
Avalanches avalanches(std::span<const double> activity, std::optional<double> threshold = {});

/// The maximum-likelihood α of p(k) ∝ k^−α on the whole numbers from `low` to `high`.
double power_law_exponent(std::span<const double> values, Index low, Index high);

}  // namespace millpond
