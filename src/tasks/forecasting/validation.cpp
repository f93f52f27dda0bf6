#include "tasks/forecasting/validation.hpp"

#include <algorithm>
#include <deque>

#include "base/checks.hpp"
#include "tasks/forecasting/training.hpp"

namespace millpond::forecasting {
namespace {

/// At most `wanted`, and little enough to leave something to fit.
Index rows_to_hold_out(const ForecasterOptions& options, std::span<const ConstView> series,
                       Index wanted) {
  const Index last = series.back().rows;
  const Index warmup = warmup_for(options, last);
  const Index spare = last - 1 - options.direct_steps - warmup;
  Index rows = std::min(wanted, series.size() == 1 ? spare / 2 : spare * 3 / 4);
  if (options.period > 1)
    rows = std::min(rows, last - static_cast<Index>(std::ceil(2 * options.period)));
  require(rows > 0, "a series of ", last, " rows, with a warm-up of ", warmup,
          ", is too short to hold any out for validation");
  return rows;
}

/// Powers of ten that give different readouts, largest first. A wide range takes every other one.
Vector ridges_to_try(const RidgePath& path, const Plan& plan) {
  const double low = std::clamp(path.least_useful_ridge(), plan.least_ridge, plan.most_ridge);
  const double high = std::clamp(path.most_useful_ridge(), plan.least_ridge, plan.most_ridge);
  if (high == 0) return {0};
  const int stride = high > 1e18 * low ? 2 : 1;
  Vector ridges;
  for (int e = stride * static_cast<int>(std::ceil(std::log10(high) / stride));; e -= stride) {
    ridges.push_back(std::clamp(std::pow(10.0, e), plan.least_ridge, plan.most_ridge));
    if (!(ridges.back() > low)) break;
  }
  const double negligible = std::max(path.negligible_ridge(), plan.least_ridge);
  if (negligible < ridges.back()) ridges.push_back(negligible);
  return ridges;
}

class Race {
 public:
  struct Entrant {
    double ridge;
    std::vector<Readout> readouts;  // one for each fold
    /// Its error is multiplied by this. With few rows to judge by, a flexible readout often wins by
    /// luck.
    double handicap = 1;
    Outcome total = {};
    Index origins_run = 0;

    Outcome mean() const {
      Outcome result;
      result.add(total, 1 / real(origins_run));
      return result;
    }
  };

  Race(const Reservoir& reservoir, const ForecasterOptions& options,
       std::span<const ConstView> series, const Plan& plan)
      : horizon_(plan.horizon) {
    for (const Fold& fold : plan.folds) holdouts.emplace_back(reservoir, options, series, fold);
    for (Index origin = 0; origin < plan.folds.front().origins; ++origin) {
      for (Index fold = 0; fold < std::ssize(holdouts); ++fold) {
        if (origin < holdouts[fold].origins()) course_.emplace_back(fold, origin);
      }
    }
    for (const double ridge :
         options.ridge ? Vector{*options.ridge} : ridges_to_try(holdouts.front().path(), plan)) {
      Entrant& entrant = entrants.emplace_back(Entrant{ridge, {}});
      if (plan.horizon) {
        const double freedom = holdouts.front().path().degrees_of_freedom(ridge);
        entrant.handicap = 1 + freedom / real(plan.folds.back().rows);
      }
      for (const Holdout& holdout : holdouts)
        entrant.readouts.push_back(holdout.path().readout(ridge));
    }
  }

  Index origins() const { return std::ssize(course_); }

  /// Returns the steps that it took.
  double run_next(Entrant& entrant) const {
    const auto [fold, origin] = course_[entrant.origins_run++];
    Outcome outcome = holdouts[fold].outcome(entrant.readouts[fold], origin, horizon_);
    outcome.merit *= entrant.handicap;
    entrant.total.add(outcome);
    return outcome.steps;
  }

  std::deque<Holdout> holdouts;
  std::vector<Entrant> entrants;

 private:
  std::optional<Index> horizon_;
  std::vector<std::pair<Index, Index>> course_;
};

}  // namespace

Index total_rows(std::span<const ConstView> series) {
  Index total = 0;
  for (const ConstView& rows : series) total += rows.rows;
  return total;
}

Plan plan_for_valid_time(const ForecasterOptions& options, std::span<const ConstView> series) {
  const Index rows =
      rows_to_hold_out(options, series, std::min<Index>(total_rows(series) / 5, 4000));
  // The last tenth has no origins, as forecasts from there would be cut short at once.
  return {{{rows, rows - rows / 10, 32}}, std::nullopt, 2 * rows};
}

Plan plan_for_error(const ForecasterOptions& options, std::span<const ConstView> series,
                    Index horizon) {
  const Index all_origins = std::clamp<Index>(720 / horizon, 60, 240);
  const Index total = total_rows(series);
  const Index rows = rows_to_hold_out(options, series,
                                      std::max(std::min<Index>(total * 2 / 5, 1500), 2 * horizon));
  // Forecasts from the last origins are cut short, but to no less than half.
  const Index origin_rows = rows - std::min(horizon, rows) / 2;
  const Index folds = std::min<Index>(total < 1000 ? 3 : total < 4000 ? 2 : 1, origin_rows);
  Plan plan{{}, horizon, std::min<Index>(2 * horizon, 4000), 1e-12};
  for (Index fold = folds - 1; fold >= 0; --fold) {
    const Index first = fold * origin_rows / folds;
    plan.folds.push_back(
        {rows - first, (fold + 1) * origin_rows / folds - first, all_origins / folds});
  }
  return plan;
}

Index direct_steps_for(const ForecasterOptions& options, std::span<const ConstView> series,
                       const Plan& plan) {
  constexpr Index most_values = 100;
  const Index horizon = plan.horizon.value_or(1);
  const Index most_steps = std::max<Index>(most_values / series.back().cols, 1);
  const Index blocks = (horizon + most_steps - 1) / most_steps;
  const Index steps = (horizon + blocks - 1) / blocks;
  Index examples = 0;
  for (const ConstView& view : series) {
    const Index rows = view.rows - (&view == &series.back() ? plan.folds.back().rows : 0);
    const Index warmup = warmup_for(options, view.rows);
    if (rows - warmup <= steps) return 1;
    for (Index t = warmup, run = 0; t < rows; ++t) {
      run = all_finite(view.row(t)) ? run + 1 : 0;
      examples += run > steps ? 1 : 0;
    }
  }
  return options.drivers.empty() && examples >= std::max<Index>(4 * steps, 100) ? steps : 1;
}

Verdict validate(const Reservoir& reservoir, const ForecasterOptions& options,
                 std::span<const ConstView> series, const Plan& plan, double merit_to_beat) {
  constexpr Index origins_before_giving_up = 4;
  const double steps_per_round = plan.horizon ? 8000 : 4000;
  Race race(reservoir, options, series, plan);
  auto racing = std::span(race.entrants);
  double spent = 0;
  for (Index origin = 1; origin <= race.origins(); ++origin) {
    for (Race::Entrant& entrant : racing) spent += race.run_next(entrant);
    std::ranges::stable_sort(racing, std::greater(),
                             [](const Race::Entrant& e) { return e.total.merit; });
    const Race::Entrant& leader = racing.front();
    if (!plan.horizon && origin >= origins_before_giving_up &&
        leader.mean().merit < merit_to_beat / 2) {
      return {Verdict::Kind::outclassed, leader.ridge, leader.mean()};
    }
    if (spent < steps_per_round) continue;
    racing = racing.first((racing.size() + 1) / 2);
    spent = 0;
  }
  for (Race::Entrant& entrant : race.entrants) {
    if (!race.holdouts.front().is_stable(entrant.readouts.front(), plan.stable_steps)) continue;
    while (entrant.origins_run < race.origins()) race.run_next(entrant);
    const Race::Entrant& leader = race.entrants.front();
    if (!plan.is_stable_at_any_cost &&
        leader.mean().valid_steps > 20 + 5 * entrant.mean().valid_steps) {
      return {Verdict::Kind::unstable, leader.ridge, leader.mean()};
    }
    return {Verdict::Kind::sound, entrant.ridge, entrant.mean()};
  }
  const auto& most_damped = *std::ranges::max_element(race.entrants, {}, &Race::Entrant::ridge);
  return {Verdict::Kind::unstable, most_damped.ridge, most_damped.mean()};
}

double choose_ridge(const Reservoir& reservoir, const ForecasterOptions& options,
                    std::span<const ConstView> series) {
  Plan plan = plan_for_valid_time(options, series);
  plan.is_stable_at_any_cost = false;
  return validate(reservoir, options, series, plan).ridge;
}

}  // namespace millpond::forecasting
