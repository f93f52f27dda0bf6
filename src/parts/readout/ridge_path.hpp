#pragma once

#include <functional>

#include "base/linalg.hpp"
#include "parts/readout/qr_factor.hpp"

namespace millpond {

/// The ridge solution for every λ, from one SVD of the triangular factor. Each costs features².
class RidgePath {
 public:
  explicit RidgePath(QrFactor factor);

  /// One row of centred unknowns for each output.
  Matrix solution(double ridge) const;
  Readout readout(double ridge) const { return factor_.centring().readout(solution(ridge), ridge); }

  /// Σ σ² / (σ² + λ): how many weights the fit is, in effect, free to choose.
  double degrees_of_freedom(double ridge) const;

  /// A power of ten that changes no digit of the solution.
  double negligible_ridge() const;
  /// Below this, the ridge changes no part of the solution by more than 1%.
  double least_useful_ridge() const;
  /// Above this, the weights are all but zero.
  double most_useful_ridge() const;
  /// The power of ten between those, or the negligible one, with the lowest loss; of equals, the
  /// largest.
  double best_ridge(const std::function<double(double)>& loss) const;

 private:
  ConstView system() const;
  std::span<const double> target(Index output) const;
  Index meaningful_rank() const;

  QrFactor factor_;
  Svd svd_;  // of Rᵀ, so `left` holds directions among the weights, and `right` among the targets
  Index rank_ = 0;
};

}  // namespace millpond
