#include "experiments/tuning/regimes/regime.hpp"

namespace millpond::tuning {

/// Free of noise, so every digit counts: one reservoir with no stages, tuned for valid time.
std::optional<Regime> exact_dynamics(const Problem& problem) {
  if (!problem.profile.is_exact() || problem.options.goal == Goal::error) return std::nullopt;
  Regime regime{.plan = problem.plan_for_valid_time(), .guesses = problem.guesses_for(Duty::chaos)};
  regime.extras = field_settings(problem);
  regime.grown_units = problem.units_to_grow_to();
  SpaceBuilder builder = problem.begin_space(regime.plan, 1e-12, 1e-2);
  regime.space = problem.finish_space(builder, regime.plan);
  return regime;
}

}  // namespace millpond::tuning
