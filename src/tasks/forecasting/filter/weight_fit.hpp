#pragma once

#include "tasks/forecasting/filter/hindsight.hpp"

namespace millpond::forecasting {

/// Fits a readout to what a filter would be surprised by. A change of one weight moves every later
/// belief, and that is allowed for, so noise in the inputs does not bias it as it does a
/// regression. Each weight has a prior of its own, learned by MacKay's rule, which drops features
/// that the dynamics do not need.
class WeightFit {
 public:
  /// The prior is centred here.
  explicit WeightFit(const Readout& centre);

  /// A Gauss-Newton step from the readout of `dynamics`, about the smoothed points.
  Readout refit(const Dynamics& dynamics, std::span<const Hindsight> smoothed);

  /// These two, taken from a log likelihood, give the evidence.
  double penalty(const Readout& readout) const;
  double complexity() const { return complexity_; }
  /// The mean variance of a column's prediction that comes from doubt about the weights.
  double doubt(Index column) const { return doubts_[column]; }

 private:
  void update_prior(const Vector& offsets, const Vector& variances);

  Vector centre_;      // each output's weights and then its intercept
  Vector precisions_;  // of the prior
  Vector doubts_;
  double complexity_ = 0;
};

Readout between(const Readout& from, const Readout& to, double share);

}  // namespace millpond::forecasting
