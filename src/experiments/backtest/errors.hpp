#pragma once

#include "millpond/experiments/backtest.hpp"

namespace millpond {

/// One method's forecasts from the origins of a backtest, scored against its truths.
struct MethodErrors {
  MethodErrors() = default;
  MethodErrors(std::string_view name, std::span<const Matrix> forecasts, const Backtest& backtest);

  Backtest::Method summary{};
  /// For each row from the first origin on, the mean error in deviations of the forecasts that
  /// reach it; NaN if none does.
  Vector by_row;
};

/// By a t-test of the differences row by row, in the manner of Diebold and Mariano. Forecasts that
/// overlap share their errors, so the rows count for less the more alike their neighbours are.
Backtest::Method::Standing standing(const MethodErrors& baseline, const MethodErrors& model);

}  // namespace millpond
