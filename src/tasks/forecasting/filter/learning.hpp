#pragma once

#include "tasks/forecasting/filter/filter.hpp"

namespace millpond::forecasting {

struct Learned {
  Dynamics dynamics;
  /// The logarithm of the series' likelihood with the weights integrated out, up to a constant. It
  /// compares networks on the same series.
  double evidence;
};

/// Learns the readout, the noise and the slack from noisy series, by smoothing them with the model
/// so far and refitting, in turn. The rows are as in Hindsight, and the network's last features
/// must be its inputs.
Learned learn_dynamics(NetworkPtr network, Index columns, std::span<const Matrix> series);

}  // namespace millpond::forecasting
