#include "experiments/tuning/regimes/regime.hpp"

namespace millpond::tuning {

/// Growth that has slowed toward a limit. Validation cannot choose that, since the rows that it
/// fits are mostly from before the slowing; and it would let a reservoir extend a bend into a fall.
std::optional<Regime> saturating_series(const Problem& problem) {
  if (!problem.profile.saturates || problem.options.settings.find("trend") != nullptr)
    return std::nullopt;
  Regime regime{.plan = problem.plan_for_error(), .safeguard = problem.confinement()};
  SpaceBuilder builder(problem.options.settings);
  problem.offer_stages(builder, {"saturating"});
  if (!problem.options.reservoir) builder.fix("units", std::min<Index>(problem.units, 10));
  builder.fix("ridge", 1e300);  // which leaves only the smoothing
  builder.fix("noise", 0);
  regime.space = problem.finish_space(builder, regime.plan);
  return regime;
}

}  // namespace millpond::tuning
