#pragma once

#include "millpond/tasks/classifier.hpp"
#include "tasks/scaling.hpp"

namespace millpond::classification {

/// Turns each sequence into one row of features.
struct Pooler {
  Scaling scaling;
  NetworkPtr network;
  Pooling pooling;
  Index segments;
  bool fills_gaps;

  /// Fits the scaling and builds the network.
  static Pooler prepare(const Reservoir& reservoir, const ClassifierOptions& options,
                        std::span<const ConstView> sequences);

  Index features() const {
    return network->sizes().features * (pooling == Pooling::segments ? segments : 1);
  }
  void require_readable(std::span<const ConstView> sequences) const;
  /// Writes a row for each sequence. They must have passed `require_readable`.
  void pool(std::span<const ConstView> sequences, View rows) const;
};

}  // namespace millpond::classification
