#include <algorithm>

#include "base/checks.hpp"
#include "millpond/experiments/backtest.hpp"
#include "tasks/forecasting/transform.hpp"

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

/// Overlapping forecasts share their errors, so a short backtest knows the scale only roughly. But
/// errors that hardly grow with the step are mostly fresh at each one, and tell more.
double count_independent(const Backtest& backtest, const Matrix& scales) {
  double shared = 0.2;
  for (Index c = 0; c < scales.cols(); ++c) {
    const double last = scales(scales.rows() - 1, c);
    if (last > 0) shared = std::max(shared, 1 - scales(0, c) / last);
  }
  const double rows =
      real(backtest.origins.back() - backtest.origins.front() + backtest.truths.back().rows());
  const double span = 1 + shared * real(scales.rows() - 1);
  return std::min(rows / span, real(backtest.origins.size()));
}

}  // namespace

Calibration calibrate(const Backtest& backtest, bool chose_the_model) {
  using forecasting::apply_power;
  const Index horizon = std::ssize(backtest.methods.front().by_step);
  const Index columns = std::ssize(backtest.deviations);
  Calibration calibration{backtest.power, Matrix(horizon, columns), {}, backtest.is_never_negative};
  for (const auto* tables : {&backtest.forecasts, &backtest.truths}) {
    for (const Matrix& rows : *tables) {
      if (std::ranges::any_of(rows, [&](double value) {
            return std::isnan(apply_power(value, calibration.power) * 0) && std::isfinite(value);
          }))
        calibration.power = 1;
    }
  }

  const auto each_error = [&](Index c, const auto& visit) {
    for (size_t i = 0; i < backtest.truths.size(); ++i) {
      for (Index t = 0; t < backtest.truths[i].rows(); ++t) {
        const double truth = backtest.truths[i](t, c);
        // A forecast that ran away counts as far off, but must not make every interval infinite.
        const double reach = 20 * backtest.deviations[c];
        const double forecast =
            std::clamp(backtest.forecasts[i](t, c), truth - reach, truth + reach);
        if (!std::isnan(truth))
          visit(t, std::abs(apply_power(forecast, calibration.power) -
                            apply_power(truth, calibration.power)));
      }
    }
  };
  Vector ratios{0};
  for (Index c = 0; c < columns; ++c) {
    Vector sums(horizon);
    Vector counts(horizon);
    each_error(c, [&](Index t, double error) {
      sums[t] += error;
      ++counts[t];
    });
    const Vector scales = never_falling(sums, counts);
    copy(as_column(scales), calibration.scales.view().slice_cols(c, 1));
    each_error(c, [&](Index t, double error) {
      if (scales[t] > 0) ratios.push_back(error / scales[t]);
    });
  }

  const double independent_forecasts = count_independent(backtest, calibration.scales);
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
