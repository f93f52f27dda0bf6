#include "tasks/forecasting/validation.hpp"

#include <algorithm>
#include <array>
#include <deque>

#include "base/checks.hpp"
#include "base/parallel.hpp"
#include "tasks/forecasting/training.hpp"

namespace millpond::forecasting {
namespace {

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
    std::vector<Readout> readouts;  // one for each fold, unless that was fitted whole
    /// Its error is multiplied by this. With few rows to judge by, a flexible readout often wins by
    /// luck.
    double handicap = 1;
    Outcome total = {};
    Index origins_run = 0;

    Outcome mean = {};
  };

  Race(const Reservoir& reservoir, const ForecasterOptions& options,
       std::span<const ConstView> series, const Plan& plan)
      : plan_(plan) {
    for (const Fold& fold : plan.folds)
      holdouts.emplace_back(reservoir, options, series, fold,
                            !options.ridge || !options.noise || plan.horizon.has_value());
    for (Index origin = 0; origin < plan.folds.front().origins; ++origin) {
      for (Index fold = 0; fold < std::ssize(holdouts); ++fold) {
        if (origin < holdouts[fold].origins()) course_.emplace_back(fold, origin);
      }
    }
    if (holdouts.front().path() == nullptr) {
      entrants.push_back({*holdouts.front().fitted().options.ridge, {}});
      return;
    }
    for (const double ridge :
         options.ridge ? Vector{*options.ridge} : ridges_to_try(*holdouts.front().path(), plan)) {
      Entrant& entrant = entrants.emplace_back(Entrant{ridge, {}});
      if (plan.horizon) {
        const double freedom = holdouts.front().path()->degrees_of_freedom(ridge);
        entrant.handicap = 1 + freedom / real(plan.rows_of_evidence);
      }
      for (const Holdout& holdout : holdouts)
        entrant.readouts.push_back(holdout.path()->readout(ridge));
    }
  }

  Index origins() const { return std::ssize(course_); }

  Head head(const Entrant& entrant, Index fold) const {
    return entrant.readouts.empty() ? holdouts[fold].fitted().head() : Head(entrant.readouts[fold]);
  }

  /// Returns the steps that it took.
  double run_next(Entrant& entrant) const {
    const auto [fold, origin] = course_[entrant.origins_run++];
    const Outcome outcome = holdouts[fold].outcome(head(entrant, fold), origin, plan_.horizon);
    entrant.total.add(outcome);
    Outcome& mean = entrant.mean = {};
    mean.add(entrant.total, 1 / real(entrant.origins_run));
    if (plan_.horizon)
      mean.merit = -entrant.handicap * plan_.loss(mean.error, mean.first_error, mean.squared_error);
    return outcome.steps;
  }

  std::deque<Holdout> holdouts;
  std::vector<Entrant> entrants;

 private:
  const Plan& plan_;
  std::vector<std::pair<Index, Index>> course_;
};

}  // namespace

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
                             [](const Race::Entrant& e) { return e.mean.merit; });
    const Race::Entrant& first = racing.front();
    if (!plan.horizon && origin >= origins_before_giving_up &&
        first.mean.merit < merit_to_beat / 2) {
      return {Verdict::Kind::outclassed, first.ridge, first.mean};
    }
    if (spent < steps_per_round) continue;
    racing = racing.first((racing.size() + 1) / 2);
    spent = 0;
  }
  const double evidence = options.filter ? race.holdouts.front().fitted().evidence : 0;
  const Race::Entrant& leader = race.entrants.front();
  for (Race::Entrant& entrant : race.entrants) {
    if (!race.holdouts.front().is_stable(race.head(entrant, 0), plan)) continue;
    while (entrant.origins_run < race.origins()) race.run_next(entrant);
    if (!plan.horizon &&
        leader.mean.valid_steps > 3 + std::exp(price_of_confinement) * entrant.mean.valid_steps)
      break;
    return {Verdict::Kind::sound, entrant.ridge, entrant.mean, evidence};
  }
  return {Verdict::Kind::unstable, leader.ridge, leader.mean, evidence};
}

ForecasterOptions with_damping(const Reservoir& reservoir, ForecasterOptions options,
                               std::span<const ConstView> series) {
  const bool chooses_noise = !options.noise;
  options.noise = options.noise.value_or(0);
  if (options.ridge) return options;
  // Gaps at the end have nothing to judge by.
  std::vector<ConstView> judged(series.begin(), series.end());
  judged.back().rows = observed_rows(series.back(), Roles(options, series.back().cols)).end;
  const Plan plan = plan_for_valid_time(options, judged);
  const auto worth = [](const Verdict& verdict) {
    return std::log(verdict.outcome.merit) -
           (verdict.kind == Verdict::Kind::sound ? 0 : price_of_confinement);
  };
  Verdict best = validate(reservoir, options, judged, plan);

  // A short, smooth series lies along a thin track, off which a loop has learned nothing. Noise in
  // training teaches it the way back, where a ridge would only blunt it.
  constexpr Index most_rows = 2000;
  constexpr double clear_gain = 0.1;
  if (chooses_noise && total_rows(judged) <= most_rows && best.outcome.first_error < 0.1 &&
      (best.outcome.outlasted < 0.9 || best.kind != Verdict::Kind::sound)) {
    const std::array noises{1e-4, 1e-3, 1e-2};
    std::array<Verdict, noises.size()> verdicts{};
    parallel_for(std::ssize(noises), [&](Index i) {
      ForecasterOptions noisy = options;
      noisy.noise = noises[i];
      verdicts[i] = validate(reservoir, noisy, judged, plan);
    });
    const auto winner = std::ranges::max_element(verdicts, {}, worth);
    if (worth(*winner) > worth(best) + clear_gain) {
      best = *winner;
      options.noise = noises[winner - verdicts.begin()];
    }
  }
  options.ridge = best.ridge;
  return options;
}

}  // namespace millpond::forecasting
