#pragma once

#include "tasks/scaling.hpp"

namespace millpond::forecasting {

/// Carries a forecast on with stretches of the training rows, once the model has no skill left. A
/// model of noisy data dies down to its mean, and this keeps the data's swings and spectrum.
class Replay {
 public:
  /// It keeps the latest of the outputs, with straight lines across any gaps.
  explicit Replay(ConstView outputs);

  /// Overwrites the rows from `first` on, starting from the stretch that is most like those before.
  /// A forecast that has left the range of the training rows is left alone, and gives false.
  bool carry_on(View forecast, Index first) const;

  const Matrix& rows() const { return rows_; }

 private:
  /// The row after the best match, which lies in the first half so that the stretch is long.
  Index match(ConstView before) const;

  Matrix rows_;
  Scaling scaling_;
};

}  // namespace millpond::forecasting
