#pragma once

#include "millpond/base/limits.hpp"
#include "millpond/tasks/regressor.hpp"
#include "parts/readout/examples.hpp"
#include "tasks/scaling.hpp"

namespace millpond::regression {

/// All of a regressor but its readout: it turns inputs into features.
struct Encoder {
  Scaling inputs;
  Scaling targets;
  bool feedback = false;
  NetworkPtr network;

  /// Checks the data, fits the scalings and builds the network.
  static Encoder prepare(const Reservoir& reservoir, const RegressorOptions& options,
                         std::span<const ConstView> inputs, std::span<const ConstView> targets);
  Limits scaled_range(std::span<const ConstView> given_targets) const;

  Value store() const;
  static Encoder restore(const Value& stored);
};

/// An encoder's way through one training sequence.
class Pass {
 public:
  explicit Pass(const Encoder& encoder);

  /// Appends the next rows as examples, with the targets scaled. Row t of sequence `sequence` has
  /// its own noise, so that pieces give what the whole would.
  void train(ConstView inputs, ConstView targets, const RegressorOptions& options, Index warmup,
             Index sequence, Examples::Sink& sink, ConstView weights = {});

  Value store() const;
  void restore(const Value& stored);

 private:
  Encoder encoder_;
  Stream stream_;
  Matrix block_;
  Vector last_output_;  // scaled
  Index steps_ = 0;
};

Index warmup_for(const RegressorOptions& options, Index rows);
/// A readout magnifies what is left of the start, so that takes longer to fade than the warm-up.
inline Index settling_steps(Index warmup) { return 5 * std::min(warmup, limits::steps); }
void require_paired(std::span<const ConstView> inputs, std::span<const ConstView> targets);

}  // namespace millpond::regression
