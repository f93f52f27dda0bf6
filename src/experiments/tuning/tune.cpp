#include "millpond/experiments/tune.hpp"

#include "base/fields.hpp"
#include "base/parallel.hpp"
#include "experiments/grid/activation_tap.hpp"
#include "tasks/forecasting/training.hpp"

namespace millpond {

void list_fields(TuneOptions& options, Fields& fields) {
  fields.optional("units", options.units, Range::count(1, limits::units));
  fields.optional("trials", options.trials, Range::count(1, limits::steps));
  fields.optional("seconds", options.seconds, Range::above(0));
  fields("batch", options.batch, Range::count(1, 1024));
  fields("seed", options.seed);
  fields.optional("horizon", options.horizon, Range::count(1, limits::steps));
  fields.choice("goal", options.goal, {"auto", "valid_time", "error", "climate"});
  fields("expected_periods", options.expected_periods, Range::above(0));
  fields("settings", options.settings);
}

Tuning tune(std::span<const ConstView> series, const TuneOptions& options) {
  constexpr double share_for_finishing = 0.2;
  const Budget budget(options.seconds);
  const ForecastObjective objective(series, options);
  const double search_start = budget.spent();
  SearchOptions searching = search_options(options, objective.default_trials());
  if (options.seconds)
    searching.seconds = std::max(*options.seconds * (1 - share_for_finishing) - search_start, 1e-3);
  SearchResult found = search(objective, searching);
  // Fitting and testing a member takes about as long as a trial.
  const double each = (budget.spent() - search_start) / real(found.trials.size());
  const double affordable = options.seconds.value_or(infinity) * share_for_finishing / each;
  return objective.finish(std::move(found),
                          static_cast<Index>(std::clamp(affordable, 1.0, 1000.0)));
}

Tuning tune(ConstView series, const TuneOptions& options) {
  return tune(std::span(&series, 1), options);
}

SearchOptions search_options(const TuneOptions& options, Index default_trials) {
  constexpr Index most_trials_in_a_time_budget = 100'000;
  return {options.trials.value_or(options.seconds ? most_trials_in_a_time_budget : default_trials),
          options.seconds,
          options.batch,
          options.seed,
          options.progress,
          options.evaluate};
}

Matrix activation_inputs(const Forecaster& model, ConstView series) {
  forecasting::require_trainable(model.options(), {&series, 1});
  ActivationInputs record{.wants_histogram = true, .steps = series.rows};
  const forecasting::Loop loop =
      forecasting::prepare_loop(*tapped(model.reservoir(), record), model.options(), {&series, 1});
  forecasting::State(loop, series).observe(series.slice_rows(1, series.rows - 1), {});
  Matrix histogram(ActivationInputs::bins, 2);
  copy(as_column(ActivationInputs::bin_centres()), histogram.view().slice_cols(0, 1));
  copy(as_column(record.density()), histogram.view().slice_cols(1, 1));
  return histogram;
}

}  // namespace millpond
