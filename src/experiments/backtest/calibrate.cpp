#include <algorithm>

#include "base/checks.hpp"
#include "millpond/experiments/backtest.hpp"
#include "tasks/forecasting/stages/power.hpp"

namespace millpond {
namespace {

/// The weighted least-squares fit that never falls, by pooling neighbours that are out of order.
Vector never_falling(const Vector& sums, const Vector& weights) {
  struct Pool {
    double sum;
    double weight;
    size_t length;
  };
  std::vector<Pool> pools;
  for (size_t i = 0; i < sums.size(); ++i) {
    Pool pool{sums[i], weights[i], 1};
    while (!pools.empty() && pool.sum * pools.back().weight <= pools.back().sum * pool.weight) {
      pool = {pool.sum + pools.back().sum, pool.weight + pools.back().weight,
              pool.length + pools.back().length};
      pools.pop_back();
    }
    pools.push_back(pool);
  }
  Vector fitted;
  for (const Pool& pool : pools)
    fitted.insert(fitted.end(), pool.length, pool.weight > 0 ? pool.sum / pool.weight : 0);
  return fitted;
}

/// Visits the step, the absolute error after raising to `power`, and the true value.
template <class Visit>
void for_each_error(const Backtest& backtest, Index column, double power, const Visit& visit) {
  using forecasting::apply_power;
  for (size_t i = 0; i < backtest.truths.size(); ++i) {
    for (Index t = 0; t < backtest.truths[i].rows(); ++t) {
      const double truth = backtest.truths[i](t, column);
      if (std::isnan(truth)) continue;
      // A forecast that ran away counts as far off, but must not make every interval infinite.
      const double reach = 20 * backtest.deviations[column];
      const double least = power == 1 ? truth - reach : std::max(truth - reach, 0.0);
      const double forecast = std::clamp(backtest.forecasts[i](t, column), least, truth + reach);
      visit(t, std::abs(apply_power(forecast, power) - apply_power(truth, power)), truth);
    }
  }
}

/// The mean absolute error at each step ahead.
Vector scales_of(const Backtest& backtest, Index column, double power) {
  Vector sums(backtest.methods.front().by_step.size());
  Vector counts(sums.size());
  for_each_error(backtest, column, power, [&](Index t, double error, double) {
    sums[t] += error;
    ++counts[t];
  });
  return never_falling(sums, counts);
}

/// Overlapping forecasts share their errors, so a short backtest knows the scale only roughly. But
/// errors that hardly grow with the step are mostly fresh at each one, and tell more.
double count_independent(const Backtest& backtest) {
  double shared = 0.2;
  for (Index c = 0; c < std::ssize(backtest.deviations); ++c) {
    const Vector scales = scales_of(backtest, c, 1);
    if (scales.back() > 0) shared = std::max(shared, 1 - scales.front() / scales.back());
  }
  const double rows =
      real(backtest.origins.back() - backtest.origins.front() + backtest.truths.back().rows());
  const double span = 1 + shared * real(backtest.methods.front().by_step.size() - 1);
  return std::min(rows / span, real(backtest.origins.size()));
}

/// The mean log likelihood of the errors, if after raising to `power` they follow Laplace's law.
/// It is not finite if the power does not apply to every value, or there are no errors.
double likelihood(const Backtest& backtest, double power) {
  double sum = 0;
  double count = 0;
  for (Index c = 0; c < std::ssize(backtest.deviations); ++c) {
    const Vector scales = scales_of(backtest, c, power);
    for_each_error(backtest, c, power, [&](Index t, double, double truth) {
      const double level = std::max(truth, backtest.deviations[c] / 10);
      sum += std::log((power > 0 ? power : 1) * std::pow(level, power - 1) / scales[t]);
      ++count;
    });
  }
  return sum / count;
}

/// The power after which errors depend least on the level. Roots suit most series that are never
/// negative. To prefer the values themselves takes clear evidence, since intervals that fail to
/// widen with a growing series are the worse mistake.
double steadiest_power(const Backtest& backtest, double independent_forecasts) {
  const double of_roots = backtest.is_never_negative ? likelihood(backtest, 0.5) : not_a_number;
  if (!std::isfinite(of_roots)) return 1;
  const auto beats_roots = [&](double power, double evidence) {
    const double gain = likelihood(backtest, power) - of_roots;
    return std::isfinite(gain) && gain * independent_forecasts > evidence;
  };
  return beats_roots(1, 1) ? 1 : beats_roots(0, 0.1) ? 0 : 0.5;
}

}  // namespace

Calibration calibrate(const Backtest& backtest, bool chose_the_model) {
  const Index horizon = std::ssize(backtest.methods.front().by_step);
  const Index columns = std::ssize(backtest.deviations);
  const double independent_forecasts = count_independent(backtest);
  Calibration calibration{steadiest_power(backtest, independent_forecasts),
                          Matrix(horizon, columns),
                          {},
                          backtest.is_never_negative};
  Vector ratios{0};
  for (Index c = 0; c < columns; ++c) {
    const Vector scales = scales_of(backtest, c, calibration.power);
    copy(as_column(scales), calibration.scales.view().slice_cols(c, 1));
    for_each_error(backtest, c, calibration.power, [&](Index t, double error, double) {
      if (scales[t] > 0) ratios.push_back(error / scales[t]);
    });
  }

  const double widening =
      1 + (chose_the_model ? 0.75 : 0.35) / std::sqrt(std::max(independent_forecasts, 1.0));
  std::ranges::sort(ratios);
  for (Index k = 0; k <= Calibration::levels; ++k) {
    calibration.multiples.push_back(widening *
                                    ratios[k * (std::ssize(ratios) - 1) / Calibration::levels]);
  }
  return calibration;
}

}  // namespace millpond
