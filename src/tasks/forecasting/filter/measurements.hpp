#pragma once

#include "tasks/forecasting/loop.hpp"

namespace millpond::forecasting {

/// A series as a filter reads it, and the way back. The loop must outlive it.
class Measurements {
 public:
  Measurements(const Loop& loop, ConstView series);

  /// As in Hindsight.
  const Matrix& rows() const { return rows_; }
  /// The fed-back columns in the data's units, with the noise taken out and the gaps filled.
  Matrix smoothed(const Dynamics& dynamics) const;

 private:
  const Loop& loop_;
  Matrix rows_;
  Matrix memories_;  // the stages', at each row
};

}  // namespace millpond::forecasting
