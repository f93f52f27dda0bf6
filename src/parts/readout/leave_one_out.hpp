#pragma once

#include <span>

#include "millpond/base/matrix.hpp"

namespace millpond {

/// What ridge regression with an intercept would predict for each row if that row were left out,
/// for any ridge, from one decomposition of the smaller Gram matrix.
class LeaveOneOut {
 public:
  /// Each row's weight, which is above 0, multiplies its squared error.
  LeaveOneOut(ConstView features, ConstView targets, std::span<const double> weights);

  Matrix predictions(double ridge) const;
  /// Half-decade steps, largest first, over the range in which a Gram matrix is accurate.
  Vector ridges() const;

 private:
  Matrix targets_;
  Vector roots_;   // of the weights
  Vector shares_;  // of their sum
  Vector means_;
  Vector squares_;      // the squared singular values of the centred features
  Matrix directions_;   // their left singular vectors, as rows
  Matrix projections_;  // of each target on those
};

}  // namespace millpond
