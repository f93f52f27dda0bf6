#pragma once

#include <algorithm>
#include <span>

#include "millpond/base/matrix.hpp"

// Scores of a forecast against the truth. Both have one shape, and row 0 is one step ahead. A
// forecast that is not finite has failed at that row.

namespace millpond {

struct HorizonOptions {
  double dt = 0.02;
  double lyapunov_exponent = 0.906;
  double threshold = 5;
  Index channel = 0;
};

/// The activation study's forecast horizon, in Lyapunov times: when one channel is first off by
/// more than the threshold, or the whole length if it never is. The defaults are for Lorenz.
double forecast_horizon(ConstView forecast, ConstView truth, const HorizonOptions& options = {});

/// Of one row's error / scale, over the channels that the truth has. Infinite if the forecast is
/// not finite there.
struct RowError {
  RowError(std::span<const double> forecast, std::span<const double> truth,
           std::span<const double> scale);
  double root_mean_square = 0;
  double mean_absolute = 0;
};

/// The one definition of valid time: the steps before the root mean square error first passes the
/// threshold.
struct ValidSteps {
  double threshold = 0.4;
  Index count = 0;
  /// The largest error so far.
  double worst = 0;

  void add(const RowError& error) {
    worst = std::max(worst, error.root_mean_square);
    count += holds() ? 1 : 0;
  }
  bool holds() const { return worst <= threshold; }
};

struct ValidTimeOptions {
  double dt = 1;
  double lyapunov_exponent = 1;
  double threshold = ValidSteps().threshold;
  /// What each channel's error is divided by, usually the training deviation. Empty uses the
  /// deviation of the truth.
  Vector scale = {};
};

/// The length of the rows before the root mean square over channels of error / scale first exceeds
/// the threshold. In steps by default; in Lyapunov times given `dt` and the exponent.
double valid_time(ConstView forecast, ConstView truth, const ValidTimeOptions& options = {});

/// The root mean square of error / deviation of the truth, over all rows and channels.
double nrmse(ConstView forecast, ConstView truth);

/// The coefficient of determination, averaged over channels. A constant channel scores 1 if it is
/// matched exactly and 0 otherwise. `weights` is empty, or a column with one for each row.
double r_squared(ConstView forecast, ConstView truth, ConstView weights = {});

}  // namespace millpond
