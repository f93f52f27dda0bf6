#include "millpond/tasks/baselines.hpp"

#include <algorithm>

#include "base/checks.hpp"
#include "base/statistics.hpp"
#include "millpond/parts/analogue.hpp"
#include "millpond/parts/esn.hpp"
#include "tasks/forecasting/roles.hpp"
#include "tasks/scaling.hpp"

namespace millpond {
namespace {

/// By Akaike's criterion, on the latest rows.
Index best_lags(ConstView series, Index period) {
  constexpr Index most_rows = 2000;
  constexpr Index most_weights = 200;
  const Index count = std::min(series.rows, most_rows), columns = series.cols;
  Matrix values(series.slice_rows(series.rows - count, count));
  hold_gaps(values);
  const Index most_lags =
      std::min({std::max<Index>(period + 2, 30), count / (4 * columns), most_weights / columns});
  if (most_lags <= 1) return 1;
  const Index rows = count - most_lags;
  const ConstView targets = values.slice_rows(most_lags, rows);
  std::pair<double, Index> best{infinity, 1};
  for (Index lags = 1;; lags = std::min(most_lags, lags + 1 + lags / 4 * (lags > 14 ? 1 : 0))) {
    // Overlapping rows: row t is the `lags` rows before target t.
    const ConstView lagged{values.row(most_lags - lags).data(), rows, lags * columns, columns};
    Matrix errors = fit_readout(lagged, targets, {.ridge = 0.0}).predict(lagged);
    for (Index i = 0; i < errors.size(); ++i) errors.data()[i] -= targets.data[i];
    double criterion = real(lags * columns * columns);
    for (const Moments& column : column_moments(errors))
      criterion += real(rows) * std::log(column.deviation() + 1e-300);
    best = std::min(best, {criterion, lags});
    if (lags == most_lags) return best.second;
  }
}

/// Its units are the last so many rows of inputs.
Esn delay_line(Index lags, Index inputs) {
  EsnWeights weights;
  weights.input = Matrix(lags * inputs, inputs);
  weights.bias.resize(lags * inputs);
  for (Index unit = 0; unit < lags * inputs; ++unit) {
    if (unit < inputs) weights.input(unit, unit) = 1;
    if (unit >= inputs) weights.recurrent.add(unit - inputs, 1);
    weights.recurrent.end_row();
  }
  return Esn::from_weights(std::move(weights), "identity");
}

}  // namespace

std::vector<Forecaster> baselines(ConstView series, const ForecasterOptions& like, double period) {
  const forecasting::Roles roles(like, series.cols);
  const ForecasterOptions plain{.ridge = 0,
                                .robust = like.robust,
                                .scale_each = like.scale_each,
                                .drivers = like.drivers,
                                .inferred = like.inferred,
                                .fill_gaps = like.fill_gaps};
  const Index season = real(series.rows) >= 2 * std::round(period) ? std::lround(period) : 1;
  const auto repeating = [&](Index steps) {
    ForecasterOptions options = plain;
    options.ridge = 1e300;
    options.intercept = false;
    options.trend = Trend::last;
    options.period = real(steps);
    return Forecaster(delay_line(1, roles.inputs()), options);
  };
  const Index lags =
      roles.fed_back.empty() ? 1 : best_lags(some_columns(series, roles.fed_back), season);
  ForecasterOptions linear = plain;
  linear.warmup = lags - 1;
  return {repeating(1).as_baseline("naive"), repeating(season).as_baseline("seasonal naive"),
          Forecaster(delay_line(lags, roles.inputs()), linear).as_baseline("autoregression"),
          Forecaster(Analogue({.memory = std::max<double>(real(season), 12)}), plain)
              .as_baseline("analogue")};
}

}  // namespace millpond
