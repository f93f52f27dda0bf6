#pragma once

#include "millpond/base/value.hpp"

namespace millpond::sequences {

/// Turns a readout's scores into probabilities: a softmax of sharpness · score + offset. Least
/// squares alone would mask a class that lies between two others, and misjudge a rare one.
struct Odds {
  double sharpness;
  Vector offsets;

  /// Minimises the log loss of held-out scores. `truth` has a 1 in each row, and otherwise 0.
  static Odds fit(ConstView scores, ConstView truth, std::span<const double> weights);
  void apply(std::span<double> scores) const;
  /// The mean, which is kept above 0.
  double log_loss(ConstView scores, ConstView truth, std::span<const double> weights) const;
};

}  // namespace millpond::sequences
