#pragma once

#include <functional>

#include "parts/readout/qr_factor.hpp"

namespace millpond {

/// The ridge solution for every λ, from one SVD of the triangular factor. Each costs features².
class RidgePath {
 public:
  explicit RidgePath(const QrFactor& factor);

  /// One row of centred unknowns for each output.
  Matrix solution(double ridge) const;
  Readout readout(double ridge) const { return centring_.readout(solution(ridge), ridge); }

  /// Below this, the ridge makes no difference.
  double least_useful_ridge() const;
  /// Above this, the weights are all but zero.
  double most_useful_ridge() const;
  /// The power of ten between those with the lowest loss; of equals, the largest.
  double best_ridge(const std::function<double(double)>& loss) const;

 private:
  Index meaningful_rank(const QrFactor& factor) const;

  Centring centring_;
  Vector first_row_;
  Vector values_;       // singular values
  Matrix directions_;   // right singular vectors, as rows
  Matrix projections_;  // of each target on the left singular vectors
  double unexplained_ = 0;
  Index rank_ = 0;
};

}  // namespace millpond
