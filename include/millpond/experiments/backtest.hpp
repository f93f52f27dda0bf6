#pragma once

#include <span>
#include <string>

#include "millpond/base/fields.hpp"
#include "millpond/tasks/forecaster.hpp"

namespace millpond {

struct BacktestOptions {
  Index horizon = 1;
  /// The rows at the end of the series that are forecast. Empty takes a third, or twice the
  /// horizon.
  std::optional<Index> rows = {};
  /// At most so many, evenly spaced.
  Index origins = 30;
  /// How many times the model is fitted, each time to all that comes before an origin.
  Index refits = 3;
  /// For the seasonal baseline. Empty finds it from the values.
  std::optional<double> period = {};
  /// Without them there is no verdict, but enough to calibrate on.
  bool baselines = true;
};

/// Rolling-origin forecasts of a model and of the plain `baselines`.
struct Backtest {
  struct Method {
    /// "model", or the baseline's.
    std::string name;
    /// The mean absolute error of each output column.
    Vector errors;
    /// Their mean in deviations of the series, which ranks the methods.
    double scaled_error;
    /// The same at each step ahead.
    Vector by_step;
    /// How a baseline compares with the model. Unless the difference is beyond noise, it is even.
    enum class Standing { behind, even, ahead } standing = Standing::even;
  };
  /// The model comes first.
  std::vector<Method> methods;
  /// The model if every baseline is behind it; otherwise the best of those that are not.
  const Method& best() const;

  double period = 1;
  /// The first row of each forecast.
  std::vector<Index> origins;
  /// The model's forecasts and what followed, cut short at the end of the series. A forecast that
  /// blew up is infinite from there on.
  std::vector<Matrix> forecasts;
  std::vector<Matrix> truths;
  /// The mean number of steps before the model's normalised error passed 0.4, and the share of
  /// forecasts in which it never did.
  double valid_steps = 0;
  double outlasted = 0;
  /// The deviation of each output column.
  Vector deviations;

  /// A few sample paths from each origin, which may stop early, and the calibration that they had.
  std::vector<Matrix> paths;
  Calibration calibration;
  /// Whether the model can follow a level or a trend away from the data.
  bool follows = false;
  /// Whether it has a filter, which works out for itself how unsure it is.
  bool filters = false;
  /// At each step ahead, the share of what followed that lay within that level of those paths.
  Vector coverage(double level) const;

  /// The values anywhere in the series that a robust model takes as gaps. They are not scored.
  struct Outlier {
    Index row;
    Index column;
    double value;
  };
  std::vector<Outlier> outliers;
};

/// The first if every other is behind it; otherwise the best of those that are not.
const Backtest::Method& best_of(const std::vector<Backtest::Method>& methods);

/// Fits copies of `model`, which need not be fitted itself. Of several series, the last is
/// forecast.
Backtest backtest(const Forecaster& model, std::span<const ConstView> series,
                  const BacktestOptions& options);

/// What would have made the paths of a backtest spread as its errors did. It is empty if they are
/// too few to tell. If the same rows also chose the model, its errors there are too small, and
/// `chose_the_model` allows for that.
std::optional<Calibration> calibrate(const Backtest& backtest, bool chose_the_model = false);

void list_fields(BacktestOptions& options, Fields& fields);

}  // namespace millpond
