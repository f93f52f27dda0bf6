#pragma once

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
  Value store() const;
  static Encoder restore(const Value& stored);
};

/// An encoder's way through one sequence.
class Pass {
 public:
  explicit Pass(const Encoder& encoder);

  /// Appends the next rows as examples, with the targets scaled. Row t of sequence `sequence` has
  /// its own noise, so that pieces give what the whole would.
  void train(ConstView inputs, ConstView targets, const RegressorOptions& options, Index warmup,
             Index sequence, Examples::Sink& sink);
  Matrix predict(ConstView inputs, const Readout& readout);

  Value store() const;
  void restore(const Value& stored);

 private:
  View scaled(ConstView inputs);

  Encoder encoder_;
  Stream stream_;
  Matrix block_;
  Vector last_output_;  // scaled
  Index steps_ = 0;
};

Index warmup_for(const RegressorOptions& options, Index rows);
void require_paired(std::span<const ConstView> inputs, std::span<const ConstView> targets);

}  // namespace millpond::regression
