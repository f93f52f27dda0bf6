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

  /// Fits the scaling and builds the network. `weights` is empty, or has one for each sequence.
  static Pooler prepare(const Description<ClassifierOptions>& description,
                        std::span<const ConstView> sequences, std::span<const double> weights = {});
  Value store() const { return {{"scaling", scaling.store()}, {"network", network->store()}}; }
  static Pooler restore(const Value& stored, const ClassifierOptions& options);

  Index features() const {
    return network->sizes().features * (pooling == Pooling::segments ? segments : 1);
  }
  void require_readable(std::span<const ConstView> sequences) const;
  /// Writes a row for each sequence. They must have passed `require_readable`.
  void pool(std::span<const ConstView> sequences, View rows) const;
  /// The features of each step of one, with no pooling.
  Matrix steps(ConstView sequence) const;
};

}  // namespace millpond::classification
