#pragma once

#include "millpond/base/value.hpp"

namespace millpond {

/// The edges of a prediction interval, each shaped like the forecast.
struct Interval {
  Matrix lower;
  Matrix upper;
};

/// How large a model's errors are, from a backtest. They are measured after raising values to
/// `power` (0 for logarithms), so that intervals can widen with the level of the series.
struct Calibration {
  static constexpr Index levels = 200;

  double power = 1;
  /// The mean absolute error at each step ahead, for each output column.
  Matrix scales;
  /// Entry k is the multiple of the scale that covers k / levels of the errors.
  Vector multiples;
  /// If the series never was, an interval stops at zero unless the forecast itself crosses it.
  bool is_never_negative = false;

  /// Past the steps of the backtest, errors are taken to go on growing as they did over its last
  /// half.
  Interval around(ConstView forecast, double level) const;

  Value store() const;
  static Calibration restore(const Value& stored);
};

}  // namespace millpond
