#pragma once

#include <span>

#include "millpond/parts/readout.hpp"

// Plain forecasts of one column, for a model to be measured against.

namespace millpond {

/// With each NaN replaced by the value before it; at the start, by the first value there is.
Vector with_gaps_held(Vector values);

/// Repeats the last `period` values. With a period of 1, that is the naive forecast.
Vector seasonal_naive(std::span<const double> history, Index period, Index steps);

/// Least squares on the latest values, with the number of them chosen by Akaike's criterion.
class Autoregression {
 public:
  Autoregression(std::span<const double> values, Index period);
  Vector forecast(std::span<const double> history, Index steps) const;

 private:
  Readout readout_;
};

}  // namespace millpond
