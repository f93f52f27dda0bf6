#include "experiments/tuning/climate.hpp"

#include "base/checks.hpp"
#include "base/statistics.hpp"
#include "millpond/parts/diagnostics.hpp"
#include "tasks/forecasting/roles.hpp"

namespace millpond::tuning {

bool keeps_climate(const Forecaster& model, ConstView series) {
  constexpr Index most_compared = 8;
  constexpr double furthest_spectrum = 0.12;
  Matrix truth = some_columns(series, forecasting::Roles(model.options(), series.cols).outputs);
  hold_gaps(truth);
  Matrix run;
  try {
    run = model.forecast(std::clamp<Index>(1'000'000 / truth.cols(), 5000, 30'000));
  } catch (const Diverged&) {
    return false;
  }
  const auto wanted = column_moments(truth);
  const auto keeps_deviations = [&](ConstView part, double tolerance) {
    return std::ranges::equal(
        column_moments(part), wanted, [&](const Moments& a, const Moments& b) {
          return std::abs(a.deviation() - b.deviation()) <= tolerance * b.deviation();
        });
  };
  const Index columns = std::min(truth.cols(), most_compared), fifth = run.rows() / 5;
  return keeps_deviations(run, 0.12) && keeps_deviations(run.slice_rows(4 * fifth, fifth), 0.25) &&
         attractor_distance(run.view().slice_cols(0, columns), truth.view().slice_cols(0, columns))
                 .spectrum <= furthest_spectrum;
}

}  // namespace millpond::tuning
