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

}  // namespace

SeriesProfile::SeriesProfile(std::span<const ConstView> series, const Forecaster& model) {
  const ForecasterOptions& given = model.options();
  const forecasting::Roles roles(given, series.front().cols);
  inputs = roles.inputs();
  const ConstView last = series.back();
  for (const Index c : roles.fed_back) {
    drifts |= mean_drifts(column_of(last, c));
    for (const ConstView& rows : series) {
      for (Index t = 0; t < rows.rows; ++t) least_value = std::min(least_value, rows(t, c));
    }
  }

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

  if (!is_exact()) period = find_period(some_columns(last, roles.fed_back));
  const auto is_too_short = [&](ConstView view) { return real(view.rows) < 2 * period + 2; };
  if (std::ranges::any_of(series, is_too_short)) period = 1;
}

}  // namespace millpond
