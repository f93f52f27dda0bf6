#pragma once

#include "millpond/parts/reservoir.hpp"

namespace millpond {

namespace regression {
struct Model;
}

/// A fitted Regressor's place in one sequence, from `Regressor::stream`. Rows give the same bits
/// however they are divided among calls. A copy carries on by itself, and shares the weights.
class RegressionStream {
 public:
  explicit RegressionStream(std::shared_ptr<const regression::Model> model);

  /// The output for one more input row, until the next call. It allocates nothing.
  std::span<const double> step(std::span<const double> input);
  /// A step for each row. Throws at a bad one before any step, and Diverged if an output overflows.
  Matrix run(ConstView inputs);

  static constexpr std::string_view kind = "regression stream";
  Value store() const;
  static RegressionStream restore(const Value& stored);

 private:
  void advance(ConstView inputs, View outputs, Index done);
  void steady(std::span<const double> features, std::span<double> twin_features,
              std::span<double> output);

  std::shared_ptr<const regression::Model> model_;
  Stream stream_;
  Vector last_output_;  // scaled

  // Until a reservoir forgets its start, its states may be like none that the readout was fitted
  // to. A twin with another start shows when that is why an output is far out of range.
  Stream twin_;
  Index steps_ = 0;
  Vector gains_;  // of each output's distance from the twin's, over that of the features

  Matrix read_, features_, twin_features_;  // room for a block of rows
  Vector output_, twin_output_;
};

}  // namespace millpond
