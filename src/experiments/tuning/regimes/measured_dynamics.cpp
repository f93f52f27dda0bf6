#include <ranges>

#include "base/checks.hpp"
#include "experiments/tuning/regimes/regime.hpp"
#include "tasks/forecasting/filter/embeddings.hpp"

namespace millpond::tuning {

std::vector<Value> filter_settings(const Problem& problem) {
  const ForecasterOptions& base = problem.base.options();
  if (!problem.is_free() || !base.inferred.empty() || problem.profile.is_exact()) return {};
  const ConstView last = problem.searched.back();
  // Each costs as much as many trials, so a small budget gets few.
  const Index most = std::max<Index>(problem.options.trials.value_or(1000) / 8, 1);
  std::vector<Value> list;
  for (const Embedding& embedding : embeddings_for(last, forecasting::Roles(base, last.cols),
                                                   problem.units, problem.options.seed) |
                                        std::views::take(most))
    list.push_back(
        {{"reservoir", embedding.settings()}, {"filter", true}, {"confine", base.drivers.empty()}});
  return list;
}

/// Chaos under noise. It is tuned for valid time, unless forecasts can hold to the horizon.
std::optional<Regime> measured_dynamics(const Problem& problem) {
  const Goal goal = problem.options.goal;
  if (!problem.profile.is_chaotic() && goal != Goal::valid_time) return std::nullopt;
  const std::optional<Index>& horizon = problem.options.horizon;
  // A tuned model holds for up to twice as long as a pilot.
  const bool can_hold = goal == Goal::error || (goal != Goal::valid_time && horizon &&
                                                real(*horizon) <= 2 * problem.profile.valid_steps);
  Regime regime{.plan = can_hold ? problem.plan_for_error() : problem.plan_for_valid_time(),
                .guesses = problem.guesses_for(Duty::chaos),
                .extras = filter_settings(problem),
                .average_units = horizon ? problem.units_for_an_average() : 0,
                .safeguard = problem.confinement()};
  if (!can_hold && problem.profile.inputs > forecasting::most_filtered_columns) {
    regime.extras = field_settings(problem);
    regime.grown_units = problem.units_to_grow_to();
  }
  SpaceBuilder builder = problem.begin_space(regime.plan, 1e-4, 0.3);
  // On a stationary, deterministic series, a followed level only gives errors a way to add up.
  if (can_hold) problem.offer_stages(builder, {"none"});
  regime.space = problem.finish_space(builder, regime.plan);
  return regime;
}

}  // namespace millpond::tuning
