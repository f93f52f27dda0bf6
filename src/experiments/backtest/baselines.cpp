#include "experiments/backtest/baselines.hpp"

#include <algorithm>

#include "base/checks.hpp"
#include "base/statistics.hpp"

namespace millpond {

Vector with_gaps_held(Vector values) {
  const auto first = std::ranges::find_if(values, [](double value) { return !std::isnan(value); });
  double last = first == values.end() ? 0 : *first;
  for (double& value : values) value = last = std::isnan(value) ? last : value;
  return values;
}

Vector seasonal_naive(std::span<const double> history, Index period, Index steps) {
  const auto season = history.last(std::min<size_t>(period, history.size()));
  Vector forecast(steps);
  for (Index t = 0; t < steps; ++t) forecast[t] = season[t % season.size()];
  return forecast;
}

Autoregression::Autoregression(std::span<const double> values, Index period) {
  constexpr size_t most_values = 5000;
  values = values.last(std::min(values.size(), most_values));
  const Index most_lags =
      std::max<Index>(std::min(std::max<Index>(period + 2, 30), std::ssize(values) / 4), 1);
  const Index rows = std::ssize(values) - most_lags;
  const ConstView targets = as_column(values.last(rows));
  double best = infinity;
  for (Index lags = 1;; lags = std::min(most_lags, lags + 1 + lags / 4 * (lags > 14 ? 1 : 0))) {
    // Overlapping rows: row t is the `lags` values before target t.
    const ConstView lagged{values.data() + most_lags - lags, rows, lags, 1};
    Readout readout = fit_readout(lagged, targets, {.ridge = 0.0});
    Moments errors;
    for (Index t = 0; const double predicted : readout.predict(lagged))
      errors.add(predicted - targets(t++, 0));
    const double criterion = real(rows) * std::log(errors.deviation()) + real(lags);
    if (criterion < best || lags == 1) {
      best = criterion;
      readout_ = std::move(readout);
    }
    if (lags == most_lags) return;
  }
}

Vector Autoregression::forecast(std::span<const double> history, Index steps) const {
  const Index lags = readout_.features();
  Vector values(history.end() - lags, history.end());
  values.resize(lags + steps);
  for (Index t = 0; t < steps; ++t)
    readout_.apply(std::span(values).subspan(t, lags), {&values[t + lags], 1});
  return {values.begin() + lags, values.end()};
}

}  // namespace millpond
