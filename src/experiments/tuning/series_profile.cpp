#include "experiments/tuning/series_profile.hpp"

#include <algorithm>

#include "base/checks.hpp"
#include "base/parallel.hpp"
#include "millpond/parts/esn.hpp"
#include "millpond/parts/seasons.hpp"
#include "tasks/forecasting/filter/embeddings.hpp"
#include "tasks/forecasting/stages/driver_effects.hpp"
#include "tasks/forecasting/stages/growth_curve.hpp"
#include "tasks/forecasting/stages/jumps.hpp"
#include "tasks/forecasting/validation.hpp"

namespace millpond {
namespace {

/// Whether the means of its quarters differ by much of its whole deviation.
bool mean_drifts(std::span<const double> values) {
  Moments means;
  for (size_t part = 0; part < 4; ++part)
    means.add(Moments(values.subspan(part * values.size() / 4, values.size() / 4)).mean());
  return means.deviation() > 0.7 * Moments(values).deviation();
}

Vector candidate_powers(std::span<const ConstView> series, const std::vector<Index>& columns) {
  double low = infinity;
  double high = -infinity;
  for (const ConstView& rows : series) {
    for (const double value : some_columns(rows, columns)) {
      low = std::min(low, value);
      high = std::max(high, value);
    }
  }
  if (low < 0 || high <= 1.05 * low) return {1};
  return low > 0 ? Vector{1, 0.5, 0} : Vector{1, 0.5};
}

/// A long period that wins may be a multiple of the real one, or be seen too few times to learn.
/// One that no calendar explains is often a cycle that will not keep its length.
std::vector<Periods> candidate_periods(ConstView columns, Index fewest_rows,
                                       std::span<const double> expected) {
  constexpr double longest_sure_period = 24;
  const Periods found = find_periods(columns, expected);
  std::vector periods{found};
  if (found.lengths().size() > 1) {
    periods.emplace_back(found.shortest());
  } else if (found.longest() > longest_sure_period) {
    periods.emplace_back(find_period(columns, std::lround(found.longest() / 3)));
  }
  std::erase_if(periods, [&](const Periods& some) {
    return !some.any() || real(fewest_rows) < 2 * some.longest() + 2;
  });
  if (std::ranges::none_of(periods, [&](const Periods& some) {
        return is_calendar_period(some.shortest()) ||
               std::ranges::contains(expected, some.shortest());
      }))
    periods.emplace_back();
  return periods;
}

/// The fed-back columns, without the drivers' effects or the jumps that would hide a season.
Matrix plain_columns(ConstView series, const ForecasterOptions& options,
                     const forecasting::Roles& roles) {
  Matrix rows(series);
  if (!roles.drivers.empty())
    pass_through(forecasting::DriverEffects({options, roles}, {&series, 1}), rows);
  Matrix columns = some_columns(rows, roles.fed_back);
  for (Index c = 0; c < columns.cols(); ++c) {
    const Vector values = column_of(columns, c);
    const double limit = forecasting::limit_for(forecasting::steps_across_gaps(values));
    copy(as_column(forecasting::without_jumps(values, limit)), columns.view().slice_cols(c, 1));
  }
  return columns;
}

forecasting::Outcome judge(const Reservoir& reservoir, const ForecasterOptions& options,
                           std::span<const ConstView> series) {
  try {
    return validate(reservoir, options, series, forecasting::plan_for_valid_time(options, series))
        .outcome;
  } catch (const NumericalFailure&) {
    return {.first_error = infinity};
  }
}

}  // namespace

SeriesProfile::SeriesProfile(std::span<const ConstView> series, std::span<const ConstView> given,
                             const Forecaster& model, std::span<const double> expected_periods,
                             const Budget& budget) {
  const ForecasterOptions& shape = model.options();
  const forecasting::Roles roles(shape, series.front().cols);
  inputs = roles.inputs();
  const ConstView last = series.back();
  for (const Index c : roles.fed_back) {
    const Vector values = column_of(last, c);
    drifts |= mean_drifts(values);
    is_intermittent |= 5 * std::ranges::count(values, 0.0) > last.rows;
  }
  // The square of a mean root is far below the mean.
  if (!is_intermittent) powers = candidate_powers(given, roles.fed_back);

  constexpr Index fewest_rows_for_a_pilot = 300;
  ForecasterOptions options{.include_inputs = true,
                            .robust = shape.robust,
                            .scale_each = shape.scale_each,
                            .drivers = shape.drivers,
                            .inferred = shape.inferred};
  if (forecasting::total_rows(series) >= fewest_rows_for_a_pilot)
    try_pilots(series, options, budget);
  oscillates = !drifts && forecasting::count_turns(last, roles) >= 12;
  if (is_exact()) return;

  periods =
      candidate_periods(plain_columns(last, shape, roles),
                        std::ranges::min(series, {}, &ConstView::rows).rows, expected_periods);
  saturates = !roles.fed_back.empty() && std::ranges::all_of(roles.fed_back, [&](Index c) {
    return forecasting::GrowthCurve(column_of(last, c), periods.front().longest()).has_saturated();
  });
  if (saturates) powers = {1};
  // The pilots learn only from rows that have every column.
  const bool is_sparse =
      first_error >= 1 && !std::ranges::all_of(column_moments(last), [&](const Moments& c) {
        return c.count() == last.rows;
      });
  const bool has_calendar = is_calendar_period(periods.front().shortest());
  if (!is_predictable() && !drifts && last.rows >= 1000 &&
      (is_sparse || (first_error < 0.3 && !has_calendar)))
    budget.run_within(0.35, [&] { try_filter(series, options); });
  if (!is_chaotic()) return;
  options.trend = Trend::level;
  options.period = periods.front();
  options.intercept = false;
  options.ridge = 1e30;  // which leaves only the smoothing
  persists = judge(Esn({.units = 10}), options, series).valid_steps > valid_steps / 2;
}

void SeriesProfile::try_filter(std::span<const ConstView> series, ForecasterOptions options) {
  const auto embeddings =
      embeddings_for(series.back(), forecasting::Roles(options, series.back().cols), 60, 0);
  if (embeddings.empty() || !options.inferred.empty()) return;
  options.filter = options.confine = true;
  const double steps = judge(embeddings.front(), options, series).valid_steps;
  needs_filter = steps >= std::max(12.0, 1.2 * valid_steps);
  valid_steps = std::max(valid_steps, steps);
}

void SeriesProfile::try_pilots(std::span<const ConstView> series, ForecasterOptions options,
                               const Budget& budget) {
  const auto try_each = [&](const std::vector<Esn>& pilots) {
    std::vector<forecasting::Outcome> outcomes(pilots.size());
    parallel_for(std::ssize(pilots),
                 [&](Index i) { outcomes[i] = judge(pilots[i], options, series); });
    for (const forecasting::Outcome& outcome : outcomes) {
      valid_steps = std::max(valid_steps, outcome.valid_steps);
      first_error = std::min(first_error, outcome.first_error);
    }
  };
  const double share = std::min(1.0, 2 / std::sqrt(real(inputs)));
  std::vector pilots{Esn({.units = 200, .spectral_radius = 0.1, .input_scaling = 0.2 * share}),
                     Esn({.units = 200, .spectral_radius = 0.85, .input_scaling = 0.25 * share})};
  try_each(pilots);
  if (is_exact()) return;

  // What they leave unexplained may not be noise. The dynamics may be too sharp for them, or they
  // may blow up late at every useful ridge.
  options.confine = true;
  pilots.push_back(Esn(
      {.activation = "sin", .spectral_radius = 0, .input_scaling = 2 * share, .bias_scaling = 3}));
  pilots.push_back(Esn({.spectral_radius = 0.1, .input_scaling = share, .bias_scaling = 2}));
  budget.run_within(0.35, [&] { try_each(pilots); });
}

}  // namespace millpond
