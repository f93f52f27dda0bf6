#include <algorithm>

#include "base/fields.hpp"
#include "experiments/tuning/members.hpp"
#include "experiments/tuning/regimes/regime.hpp"

namespace millpond {
namespace {

tuning::Regime regime_for(const tuning::Problem& problem) {
  for (const auto regime : {tuning::exact_dynamics, tuning::measured_dynamics}) {
    if (auto suited = regime(problem)) return *std::move(suited);
  }
  return *tuning::statistical_series(problem);
}

}  // namespace

struct ForecastObjective::Setup : tuning::Problem, tuning::Regime {
  Setup(std::span<const ConstView> all, const TuneOptions& given)
      : Problem(all, given), Regime(regime_for(*this)), series(all.begin(), all.end()) {}

  std::vector<ConstView> series;

  double doubtful_gap() const;
  std::vector<Candidate> rank(const std::vector<Trial>& trials) const;
  bool runs_stably(const Forecaster& model) const;
};

ForecastObjective::ForecastObjective(std::span<const ConstView> series, const TuneOptions& options)
    : setup_(std::make_shared<const Setup>(series, options)) {}

const Space& ForecastObjective::space() const { return setup_->space; }
std::optional<Index> ForecastObjective::horizon() const { return setup_->plan.horizon; }

Index ForecastObjective::default_trials() const {
  const double size = std::max(1.0, std::pow(real(setup_->units) / 300, 2));
  const double affordable = 480'000 / (real(setup_->rows) * size);
  // More trials than a short, noisy series can tell apart only find what suits its noise.
  const double useful = horizon() ? 32 + real(setup_->rows) / 20 : 200;
  return 8 * std::max<Index>(std::lround(std::min(affordable, useful) / 8), 3);
}

BacktestOptions ForecastObjective::validation_rows() const {
  const forecasting::Plan& plan = setup_->plan;
  const Index rows = plan.folds.back().rows;
  return {.horizon = std::min(plan.horizon.value_or(rows / 2 + 1), rows),
          .rows = rows,
          .origins = plan.horizon ? 60 : 32,
          .refits = std::ssize(plan.folds)};
}

std::vector<Value> ForecastObjective::first_guesses() const { return setup_->guesses; }

Trial ForecastObjective::evaluate(const Value& settings,
                                  std::optional<double> score_to_beat) const {
  using forecasting::Verdict;
  Trial trial{setup_->space.fixed.with(settings), Trial::Status::failed, -infinity};
  // Where a trend is followed, a free intercept would add a second one.
  if (const Value* trend = trial.settings.find("trend");
      trend != nullptr && trial.settings.find("intercept") == nullptr) {
    trial.settings.set("intercept", trend->describe() == "none");
  }
  const Forecaster model = setup_->base.with(trial.settings);
  try {
    const Verdict verdict = validate(*model.reservoir(), model.options(), setup_->searched,
                                     setup_->plan, score_to_beat ? std::exp(*score_to_beat) : 0);
    const forecasting::Outcome& outcome = verdict.outcome;
    trial.settings.set("ridge", verdict.ridge);
    trial.measures = {{"valid_steps", outcome.valid_steps},
                      {"outlasted", outcome.outlasted},
                      {"error", outcome.error},
                      {"first_error", outcome.first_error}};
    if (verdict.kind == Verdict::Kind::unstable) {
      trial.status = Trial::Status::unstable;
    } else {
      trial.status =
          verdict.kind == Verdict::Kind::sound ? Trial::Status::ok : Trial::Status::outclassed;
      trial.score =
          horizon() ? -std::log(epsilon - outcome.merit) : std::log(outcome.merit + epsilon);
    }
  } catch (const NumericalFailure& error) {
    trial.failure = error.what();
  }
  return trial;
}

/// The gap in score that the held-out rows cannot be trusted to show. The evidence for one
/// candidate over another is that gap times the number of separate forecasts that fit in them.
double ForecastObjective::Setup::doubtful_gap() const {
  constexpr double enough_evidence = 3;
  const double steps = plan.horizon ? real(*plan.horizon) : profile.valid_steps;
  const double forecasts = std::min(real(plan.folds.back().rows) / steps, 60.0);
  return std::min(enough_evidence / forecasts, 1.0);
}

/// The sound trials, best first. The best of many searched settings owes part of its lead to luck,
/// and a first guess does not; so where noise rules, the former must win by a margin.
std::vector<Candidate> ForecastObjective::Setup::rank(const std::vector<Trial>& trials) const {
  const double margin = allowance_for_luck * doubtful_gap();
  std::vector<Candidate> ranking;
  for (Index i = 0; i < std::ssize(trials); ++i) {
    const Trial& trial = trials[i];
    if (trial.status != Trial::Status::ok) continue;
    const bool is_guess = std::ranges::any_of(
        guesses, [&](const Value& guess) { return space.realises(trial.settings, guess); });
    ranking.push_back(
        {i, trial.score - (is_guess ? 0 : margin), base.with(trial.settings.with(safeguard))});
  }
  std::ranges::stable_sort(ranking, std::greater(), &Candidate::score);
  return ranking;
}

/// The refit on all the data is a different model from the one that was validated. A confined
/// loop cannot run away, however far its trend goes.
bool ForecastObjective::Setup::runs_stably(const Forecaster& model) const {
  if (!model.options().drivers.empty()) return true;
  try {
    const Matrix forecast = model.forecast(plan.stable_steps);
    const Scaling scaling = Scaling::of(column_moments(series));
    const auto runaway =
        forecasting::Runaway::after(series.back(), scaling, plan.folds.back().rows);
    for (Index t = 0; !model.options().confine && t < forecast.rows(); ++t) {
      if (runaway.is_at(forecasting::excursion(forecast.row(t), scaling), t)) return false;
    }
    return true;
  } catch (const Diverged&) {
    return false;
  }
}

std::pair<Forecaster, std::vector<Index>> ForecastObjective::best_model(
    const std::vector<Trial>& trials, Index most_members) const {
  constexpr size_t most_refits = 12;
  const std::vector<Candidate> ranking = setup_->rank(trials);
  for (size_t first = 0; first < std::min(ranking.size(), most_refits); ++first) {
    const auto rest = std::span(ranking).subspan(first);
    const std::vector<Candidate> members =
        setup_->average_units > 0
            ? choose_members(rest, setup_->doubtful_gap(), setup_->average_units, most_members)
            : std::vector{rest.front()};
    Forecaster model = average_of(members);
    if (!setup_->runs_stably(model.fit(setup_->series))) continue;
    std::vector<Index> chosen;
    for (const Candidate& member : members) chosen.push_back(member.trial);
    return {model, chosen};
  }
  const bool failed = !trials.empty() && !trials.front().failure.empty();
  throw NumericalFailure(concat(
      "none of the ", trials.size(), " trials gave a stable forecast",
      failed ? ": " + trials.front().failure : "; allow more trials, or fix fewer settings"));
}

}  // namespace millpond
