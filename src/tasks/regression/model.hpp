#pragma once

#include "tasks/regression/encoder.hpp"

namespace millpond::regression {

/// What fitting gave. It never changes, so any number of streams may share it.
struct Model {
  Encoder encoder;
  Readout readout;
  /// Of the scaled training targets.
  Limits range = {};
  /// For so many steps, a stream checks that an output far out of that range is not an effect of
  /// its start.
  Index settling_steps = 0;

  Value store() const;
  static Model restore(const Value& stored);
};

/// Sequences of inputs, each with its targets and, if there are any, a column of weights.
struct Sequences {
  std::span<const ConstView> inputs;
  std::span<const ConstView> targets;
  std::span<const ConstView> weights = {};
};

/// The mean squared error, in deviations, over the last fifth of the rows when the reservoir reads
/// its own outputs. Errors with the targets fed back say nothing of whether that loop is stable.
double free_running_loss(const RegressionStream& start, const Sequences& data);

Model fit(const Description<RegressorOptions>& description, const Sequences& data);
RidgeScore validate(const Description<RegressorOptions>& description, const Sequences& data);

}  // namespace millpond::regression
