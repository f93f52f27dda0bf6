#include <algorithm>

#include "experiments/tuning/regimes/regime.hpp"

namespace millpond::tuning {
namespace {

std::vector<Value> guesses_for(const Problem& problem, Index direct_steps) {
  const SeriesProfile& profile = problem.profile;
  std::vector<Value> list;
  const auto add = [&](Duty duty, const Value& settings) {
    std::ranges::copy(problem.guesses_for(duty, settings), std::back_inserter(list));
  };
  // Chaos too quick for a valid time still makes the first steps predictable.
  const bool is_quick_chaos =
      profile.first_error < 0.15 && !profile.is_predictable() && !profile.drifts;
  if (is_quick_chaos) add(Duty::chaos, {});
  for (const Periods& period : profile.periods) {
    for (const double power : {1.0, profile.powers.back()}) {
      for (const char* trend : {"drift", "none", "damped", "level", "linear"})
        add(Duty::residue, {{"trend", trend}, {"power", power}, {"period", period.to_value()}});
      if (period == profile.periods.front()) add(Duty::noisy_series, {{"power", power}});
    }
  }
  if (profile.is_predictable()) add(Duty::chaos, {});
  if (direct_steps == 1) return list;
  const Value direct{{"direct_steps", direct_steps}};
  const Value seasonal = direct.with({{"period", profile.periods.front().to_value()}});
  const std::vector<Value> slow[] = {
      problem.guesses_for(Duty::slow_cycles, direct),
      problem.guesses_for(Duty::slow_cycles, seasonal),
      problem.guesses_for(Duty::slow_residue, seasonal.with({{"trend", "level"}}))};
  for (size_t i = 0; i < slow[0].size(); ++i) {
    for (const std::vector<Value>& each : slow) {
      if (i < each.size()) list.push_back(each[i]);
    }
  }
  return list;
}

}  // namespace

/// Trend, season and noise: an average of plain candidates, tuned for the error over the horizon.
std::optional<Regime> statistical_series(const Problem& problem) {
  Regime regime{.plan = problem.plan_for_error(),
                .average_units = problem.units_for_an_average(),
                .allowance_for_luck = 0.75,
                .safeguard = problem.confinement()};
  const Index direct_steps =
      problem.base.reservoir()->groups() == 1
          ? forecasting::direct_steps_for(problem.shape(), problem.searched, regime.plan)
          : 1;
  regime.guesses = guesses_for(problem, direct_steps);
  regime.extras = window_settings(problem, regime.plan);
  // Held-out rows hold few long horizons, and one shared linear map is the least likely to have
  // fitted their accidents.
  if (problem.options.goal != Goal::climate && *regime.plan.horizon >= 64 && problem.rows >= 4000)
    regime.allowance_for_window = 0.08;
  SpaceBuilder builder = problem.begin_space(regime.plan, 1e-4, 0.3);
  problem.offer_stages(builder, {"none", "level", "drift", "damped", "linear"});
  if (direct_steps > 1) builder.offer({.name = "direct_steps", .choices = {1, direct_steps}});
  regime.space = problem.finish_space(builder, regime.plan);
  return regime;
}

}  // namespace millpond::tuning
