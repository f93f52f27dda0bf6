#include "base/checks.hpp"
#include "experiments/tuning/regimes/regime.hpp"

namespace millpond::tuning {

/// Chaos under noise. It is tuned for valid time, unless forecasts can hold to the horizon.
std::optional<Regime> measured_dynamics(const Problem& problem) {
  if (!problem.profile.is_chaotic()) return std::nullopt;
  const std::optional<Index>& horizon = problem.options.horizon;
  // A tuned model holds for up to twice as long as a pilot.
  const bool can_hold = horizon && real(*horizon) <= 2 * problem.profile.valid_steps;
  Regime regime{.plan = can_hold ? problem.plan_for_error() : problem.plan_for_valid_time(),
                .guesses = problem.guesses_for(Duty::chaos),
                .average_units = horizon ? problem.units_for_an_average() : 0,
                .safeguard = problem.confinement()};
  SpaceBuilder builder = problem.begin_space(regime.plan, 1e-4, 0.3);
  // On a stationary, deterministic series, a followed level only gives errors a way to add up.
  if (can_hold) problem.offer_stages(builder, {"none"});
  regime.space = problem.finish_space(builder, regime.plan);
  return regime;
}

}  // namespace millpond::tuning
