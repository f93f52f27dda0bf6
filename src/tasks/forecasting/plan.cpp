#include "tasks/forecasting/plan.hpp"

#include <algorithm>

#include "tasks/forecasting/training.hpp"

namespace millpond::forecasting {
namespace {

/// At most `wanted`, and little enough to leave something to fit.
Index rows_to_hold_out(const ForecasterOptions& options, std::span<const ConstView> series,
                       Index wanted) {
  const Index last = series.back().rows;
  const Index warmup = warmup_for(options, last);
  const Index spare = last - 1 - options.direct_steps - warmup;
  Index rows = std::min(wanted, series.size() == 1 ? spare / 2 : spare * 3 / 4);
  // A column that starts late must still have values to fit.
  const ObservedRows observed = observed_rows(series.back(), Roles(options, series.back().cols));
  if (observed.first > 0)
    rows = std::min(rows, std::max<Index>(observed.count() / 3, 1) + last - observed.end);
  if (options.period.any())
    rows = std::min(rows, last - static_cast<Index>(std::ceil(2 * options.period.longest())));
  require(rows > 0, "a series of ", last, " rows, with a warm-up of ", warmup,
          ", is too short to hold any out for validation");
  return rows;
}

}  // namespace

Index count_turns(ConstView series, const Roles& roles) {
  Index most = 0;
  for (const Index c : roles.outputs) {
    const Vector values = column_of(series, c);
    const Moments moments(values);
    const double mean = moments.mean(), margin = moments.deviation() / 4;
    Index turns = 0;
    for (bool is_low = false; const double value : values) {
      turns += is_low && value > mean + margin ? 1 : 0;
      is_low = value < mean - margin || (is_low && !(value > mean + margin));
    }
    most = std::max(most, turns);
  }
  return most;
}

double Plan::loss(double error, double first_error, double squared_error) const {
  if (is_squared) return std::sqrt(squared_error);
  const double weight = 0.2;
  return first_error > 0 ? std::pow(error, 1 - weight) * std::pow(first_error, weight) : error;
}

Runaway Plan::runaway(ConstView outputs, const Scaling& scaling) const {
  const Index held = std::min(folds.back().rows, outputs.rows);
  if (!is_steady)
    return Runaway::after(outputs.slice_rows(outputs.rows - held, held), scaling, held);
  return {.reach = 2.5 * furthest(outputs, scaling)};
}

std::vector<Matrix> Plan::trying_histories(ConstView series) const {
  const Index count = strain > 0 ? 16 : 6;
  const Index rows = std::min<Index>(series.rows / 3 + 1, 400);
  const Scaling scaling = Scaling::of(column_moments(series));
  std::vector<Matrix> histories;
  for (Index i = 0; i < count; ++i) {
    Matrix& history =
        histories.emplace_back(series.slice_rows(i * (series.rows - rows) / count, rows));
    const double factor = 1 + (i % 4 == 3 ? -strain : strain);
    for (Index t = 0; strain > 0 && t < rows; ++t) {
      for (Index c = 0; c < series.cols; ++c)
        history(t, c) = scaling.undo(factor * scaling.apply(history(t, c), c), c);
    }
  }
  return histories;
}

Index total_rows(std::span<const ConstView> series) {
  Index total = 0;
  for (const ConstView& rows : series) total += rows.rows;
  return total;
}

Plan plan_for_valid_time(const ForecasterOptions& options, std::span<const ConstView> series) {
  const Index rows = rows_to_hold_out(
      options, series,
      std::min<Index>(series.size() > 1 ? series.back().rows / 3 + 1 : series.back().rows / 5,
                      4000));
  // The last tenth has no origins, as forecasts from there would be cut short at once.
  Plan plan{{{rows, rows - rows / 10, 32, true}}, std::nullopt, 2 * rows};
  // A few turns show little of an attractor, and later ones will go where they did not.
  const Index turns = count_turns(series.back(), Roles(options, series.back().cols));
  plan.is_steady = turns >= 3 && options.trend == Trend::none && !options.period.any() &&
                   options.drivers.empty() && options.power == 1;
  if (plan.is_steady && turns * std::ssize(series) < 12) {
    plan.strain = 0.8 / real(turns);
    plan.stable_steps = std::max(plan.stable_steps, std::min<Index>(series.back().rows, 1000));
  }
  return plan;
}

Plan plan_for_error(const ForecasterOptions& options, std::span<const ConstView> series,
                    Index horizon, Index rows_kept_back) {
  const Index all_origins = std::clamp<Index>(720 / horizon, 60, 240);
  const Index total = total_rows(series) + rows_kept_back;
  const Index rows =
      rows_to_hold_out(options, series,
                       std::max({std::min<Index>(total * 2 / 5, 1500 + rows_kept_back), 2 * horizon,
                                 rows_kept_back + 1}) -
                           rows_kept_back);
  // Forecasts from the last origins are cut short, but to no less than half.
  const Index origin_rows = rows - std::min(horizon, rows) / 2;
  const Index folds = std::min<Index>(total < 1000 && rows_kept_back == 0 ? 3
                                      : total < 4000                      ? 2
                                                                          : 1,
                                      origin_rows);
  Plan plan{{}, horizon, std::min<Index>(2 * horizon, 4000), 1e-12};
  plan.rows_of_evidence = rows + rows_kept_back;
  for (Index fold = folds - 1; fold >= 0; --fold) {
    const Index first = fold * origin_rows / folds;
    plan.folds.push_back({rows - first, (fold + 1) * origin_rows / folds - first,
                          all_origins / (folds + (rows_kept_back > 0 && total < 1000 ? 1 : 0))});
  }
  return plan;
}

Index direct_steps_for(const ForecasterOptions& options, std::span<const ConstView> series,
                       const Plan& plan) {
  constexpr Index most_values = 100;
  const Index horizon = plan.horizon.value_or(1);
  const Index most_steps = std::max<Index>(most_values / series.back().cols, 1);
  const Index blocks = (horizon + most_steps - 1) / most_steps;
  const Index steps = (horizon + blocks - 1) / blocks;
  Index examples = 0;
  for (const ConstView& view : series) {
    const Index rows = view.rows - (&view == &series.back() ? plan.folds.back().rows : 0);
    const Index warmup = warmup_for(options, view.rows);
    if (rows - warmup <= steps) return 1;
    for (Index t = warmup, run = 0; t < rows; ++t) {
      run = all_finite(view.row(t)) ? run + 1 : 0;
      examples += run > steps ? 1 : 0;
    }
  }
  return examples >= std::max<Index>(4 * steps, 100) ? steps : 1;
}

}  // namespace millpond::forecasting
