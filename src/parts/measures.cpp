#include "millpond/parts/measures.hpp"

#include <cmath>

#include "base/checks.hpp"
#include "base/statistics.hpp"

namespace millpond {
namespace {

void require_comparable(ConstView forecast, ConstView truth) {
  require(truth.rows > 0 && truth.cols > 0, "truth must not be empty");
  require_shape("forecast", forecast, truth.rows, truth.cols);
  require_finite("truth", truth);
}

double lyapunov_times_per_step(const auto& options) {
  Range::above(0).check("dt", options.dt);
  Range::above(0).check("lyapunov_exponent", options.lyapunov_exponent);
  Range::above(0).check("threshold", options.threshold);
  return options.dt * options.lyapunov_exponent;
}

Vector deviations(ConstView truth) {
  Vector result;
  for (const Moments& moments : column_moments(truth)) result.push_back(moments.deviation());
  return result;
}

/// No error counts as none even on a constant channel; a NaN counts as an infinite one.
double relative_error(double forecast, double truth, double scale) {
  if (forecast == truth) return 0;
  return std::isnan(forecast) ? infinity : std::abs((forecast - truth) / scale);
}

double mean_squared_relative_error(ConstView forecast, ConstView truth, Index channel,
                                   double scale) {
  double sum = 0;
  for (Index t = 0; t < truth.rows; ++t) {
    sum += std::pow(relative_error(forecast(t, channel), truth(t, channel), scale), 2);
  }
  return sum / real(truth.rows);
}

}  // namespace

RowError::RowError(std::span<const double> forecast, std::span<const double> truth,
                   std::span<const double> scale) {
  double count = 0;
  for (size_t c = 0; c < truth.size(); ++c) {
    if (std::isnan(truth[c])) continue;
    const double error = relative_error(forecast[c], truth[c], scale[c]);
    root_mean_square += error * error;
    mean_absolute += error;
    ++count;
  }
  root_mean_square = std::sqrt(root_mean_square / std::max(count, 1.0));
  mean_absolute /= std::max(count, 1.0);
}

double forecast_horizon(ConstView forecast, ConstView truth, const HorizonOptions& options) {
  require_comparable(forecast, truth);
  const Index c = options.channel;
  Range::count(0, truth.cols - 1).check("channel", c);
  Index t = 0;
  while (t + 1 < truth.rows && std::abs(forecast(t, c) - truth(t, c)) <= options.threshold) ++t;
  return real(t + 1) * lyapunov_times_per_step(options);
}

double valid_time(ConstView forecast, ConstView truth, const ValidTimeOptions& options) {
  require_comparable(forecast, truth);
  const Vector scale = options.scale.empty() ? deviations(truth) : options.scale;
  require_channels("scale", as_row(scale), truth.cols);
  for (const double value : scale) Range::at_least(0).check("scale", value);
  ValidSteps valid{options.threshold};
  for (Index t = 0; t < truth.rows && valid.holds(); ++t)
    valid.add({forecast.row(t), truth.row(t), scale});
  return real(valid.count) * lyapunov_times_per_step(options);
}

double nrmse(ConstView forecast, ConstView truth) {
  require_comparable(forecast, truth);
  double sum = 0;
  for (Index c = 0; const double scale : deviations(truth)) {
    sum += mean_squared_relative_error(forecast, truth, c++, scale);
  }
  return std::sqrt(sum / real(truth.cols));
}

double r_squared(ConstView forecast, ConstView truth, ConstView weights) {
  require_comparable(forecast, truth);
  require_weights(weights, truth.rows);
  double sum = 0;
  for (Index c = 0; c < truth.cols; ++c) {
    const auto weight = [&](Index t) { return weights.rows > 0 ? weights(t, 0) : 1; };
    Moments values;
    for (Index t = 0; t < truth.rows; ++t) values.add(truth(t, c), weight(t));
    double error = 0;
    double total = 0;
    for (Index t = 0; t < truth.rows; ++t) {
      if (weight(t) > 0)
        error += weight(t) *
                 std::pow(relative_error(forecast(t, c), truth(t, c), values.deviation()), 2);
      total += weight(t);
    }
    sum += values.deviation() == 0 && error > 0 ? 0 : 1 - error / total;
  }
  return sum / real(truth.cols);
}

}  // namespace millpond
