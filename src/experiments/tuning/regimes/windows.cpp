#include "base/fields.hpp"
#include "experiments/tuning/regimes/regime.hpp"
#include "millpond/parts/window.hpp"
#include "tasks/forecasting/stages/driver_response.hpp"

namespace millpond::tuning {

std::vector<Value> window_settings(const Problem& problem, const forecasting::Plan& plan) {
  constexpr Index fewest_rows = 500;
  constexpr Index most_steps = 2000;
  const ForecasterOptions& base = problem.base.options();
  const Index rows = problem.searched.back().rows - plan.folds.back().rows;
  const Index steps = std::min(*plan.horizon, most_steps);
  if (!problem.is_free() || !base.inferred.empty() || problem.rows < fewest_rows ||
      rows < 4 * steps)
    return {};

  const Periods& periods = problem.profile.periods.front();
  const Index wanted = std::min(std::max<Index>(rows >= 4000 ? 720 : rows / 5, steps), rows / 3);
  std::vector<Index> seasons;
  for (const double period : periods.lengths()) {
    if (period == std::round(period) && 2 * period <= real(wanted))
      seasons.push_back(std::lround(period));
  }
  if (seasons.empty()) seasons.push_back(1);

  std::vector<Value> list;
  const auto add = [&](const WindowOptions& window, double power, const Value& more = {}) {
    const Value settings{
        {"reservoir", Window(window).with({{"seed", problem.options.seed}})->settings()},
        {"direct_steps", steps},
        {"power", power},
        {"trend", "none"},
        {"period", 1},
        {"confine", false},
        {"noise", 0}};
    list.push_back(settings.with(more));
  };
  const Index units = std::min<Index>(problem.units, 300);
  const double least_power = problem.profile.powers.back() == 0 ? 0 : 1;
  add({wanted, 0, seasons.front(), 1, false}, 1);
  for (const Index season : seasons)
    add({.rows = wanted, .units = units, .season = season}, least_power);
  if (base.drivers.empty() || std::ssize(base.drivers) > forecasting::DriverResponse::most_drivers)
    return list;
  const Value responding{{"driver_units", std::min<Index>(500, rows / 8)},
                         {"period", periods.to_value()}};
  const Index recent = std::min(wanted, std::max<Index>(seasons.back(), 48));
  add({recent, 0, 1, 1, false}, 1, responding);
  if (least_power != 1) add({recent, 0, 1, 1, false}, least_power, responding);
  return list;
}

}  // namespace millpond::tuning
