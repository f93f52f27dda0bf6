#include "experiments/tuning/series_profile.hpp"

#include <algorithm>
#include <numeric>

#include "base/checks.hpp"
#include "base/parallel.hpp"
#include "millpond/parts/esn.hpp"
#include "millpond/parts/seasons.hpp"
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
Vector candidate_periods(ConstView columns, Index fewest_rows) {
  constexpr double longest_sure_period = 24;
  Vector periods{find_period(columns)};
  if (periods.front() > longest_sure_period)
    periods.push_back(find_period(columns, std::lround(periods.front() / 3)));
  std::erase_if(periods,
                [&](double period) { return period == 1 || real(fewest_rows) < 2 * period + 2; });
  if (std::ranges::none_of(periods, is_calendar_period)) periods.push_back(1);
  return periods;
}

}  // namespace

SeriesProfile::SeriesProfile(std::span<const ConstView> series, const Forecaster& model) {
  const ForecasterOptions& given = model.options();
  const forecasting::Roles roles(given, series.front().cols);
  inputs = roles.inputs();
  const ConstView last = series.back();
  for (const Index c : roles.fed_back) drifts |= mean_drifts(column_of(last, c));
  powers = candidate_powers(series, roles.fed_back);

  constexpr Index fewest_rows_for_a_pilot = 300;
  const ForecasterOptions options{.include_inputs = true,
                                  .drivers = given.drivers,
                                  .inferred = given.inferred,
                                  .fill_gaps = given.fill_gaps};
  const double scaling = std::min(1.0, 2 / std::sqrt(real(inputs)));
  const Esn pilots[] = {
      Esn({.units = 200, .spectral_radius = 0.1, .input_scaling = 0.2 * scaling}),
      Esn({.units = 200, .spectral_radius = 0.85, .input_scaling = 0.25 * scaling})};
  forecasting::Outcome outcomes[] = {{.first_error = 1}, {.first_error = 1}};
  const Index rows = std::transform_reduce(series.begin(), series.end(), Index{0}, std::plus(),
                                           [](ConstView view) { return view.rows; });
  parallel_for(rows < fewest_rows_for_a_pilot ? 0 : 2, [&](Index i) {
    outcomes[i] =
        validate(pilots[i], options, series, forecasting::plan_for_valid_time(options, series))
            .outcome;
  });
  valid_steps = std::max(outcomes[0].valid_steps, outcomes[1].valid_steps);
  first_error = std::min(outcomes[0].first_error, outcomes[1].first_error);

  if (is_exact()) return;
  periods = candidate_periods(some_columns(last, roles.fed_back),
                              std::ranges::min(series, {}, &ConstView::rows).rows);
  if (!is_chaotic()) return;
  ForecasterOptions smoothing_alone = options;
  smoothing_alone.trend = Trend::level;
  smoothing_alone.period = periods.front();
  smoothing_alone.intercept = false;
  smoothing_alone.ridge = 1e30;
  persists = validate(Esn({.units = 10}), smoothing_alone, series,
                      forecasting::plan_for_valid_time(smoothing_alone, series))
                 .outcome.valid_steps > valid_steps / 2;
}

}  // namespace millpond
