#pragma once

#include "millpond/tasks/calibration.hpp"

namespace millpond::forecasting {

/// The intervals of a model in format 1, which has no errors to draw paths from. They are measured
/// after raising values to `power`.
struct ErrorTable {
  static constexpr Index levels = 200;

  double power = 1;
  /// The mean absolute error at each step ahead, for each output column.
  Matrix scales;
  /// Entry k is the multiple of the scale that covers k / levels of the errors.
  Vector multiples;
  bool is_never_negative = false;

  /// Past its last step, errors are taken to go on growing as they did over its last half.
  Interval around(ConstView forecast, double level) const;

  Value store() const;
  static ErrorTable restore(const Value& stored);
};

}  // namespace millpond::forecasting
