#include <algorithm>

#include "base/fields.hpp"
#include "experiments/tuning/chooser.hpp"
#include "experiments/tuning/growth.hpp"

namespace millpond {
namespace {

tuning::Regime regime_for(const tuning::Problem& problem) {
  for (const auto regime :
       {tuning::exact_dynamics, tuning::saturating_series, tuning::measured_dynamics}) {
    if (auto suited = regime(problem)) return *std::move(suited);
  }
  return *tuning::statistical_series(problem);
}

}  // namespace

struct ForecastObjective::Setup : tuning::Problem, tuning::Regime {
  Setup(std::span<const ConstView> all, const TuneOptions& given)
      : Problem(all, given), Regime(regime_for(*this)) {}
};

ForecastObjective::ForecastObjective(std::span<const ConstView> series, const TuneOptions& options)
    : setup_(std::make_shared<const Setup>(series, options)) {}

const Space& ForecastObjective::space() const { return setup_->space; }
std::optional<Index> ForecastObjective::horizon() const { return setup_->plan.horizon; }

Index ForecastObjective::default_trials() const {
  const double size = std::max(1.0, std::pow(real(setup_->units) / 300, 2)) *
                      std::max(1.0, real(setup_->profile.inputs) / 8);
  const double affordable = 480'000 / (real(setup_->rows) * size);
  // More trials than a short, noisy series can tell apart only find what suits its noise.
  const double useful = horizon() ? 32 + real(setup_->rows) / 20 : 200;
  return 8 * std::max<Index>(std::lround(std::min(affordable, useful) / 8), 3);
}

std::vector<Value> ForecastObjective::first_guesses() const { return setup_->guesses; }

Trial ForecastObjective::evaluate(const Value& settings,
                                  std::optional<double> score_to_beat) const {
  using forecasting::Verdict;
  const bool is_extra = settings.find("reservoir") != nullptr;
  const Value shared =
      is_extra ? entries_among(setup_->space.fixed, {"drivers", "fill_gaps"}) : setup_->space.fixed;
  Trial trial{shared.with(settings), Trial::Status::failed, -infinity};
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
    if (!is_extra) trial.settings.set("ridge", verdict.ridge);
    trial.measures = {{"valid_steps", outcome.valid_steps},
                      {"outlasted", outcome.outlasted},
                      {"error", outcome.error},
                      {"first_error", outcome.first_error}};
    if (model.options().filter) trial.measures.push_back({"evidence", verdict.evidence});
    trial.score = tuning::score_of(outcome, setup_->plan);
    trial.status = verdict.kind == Verdict::Kind::sound      ? Trial::Status::ok
                   : verdict.kind == Verdict::Kind::unstable ? Trial::Status::unstable
                                                             : Trial::Status::outclassed;
    if (trial.status == Trial::Status::unstable)
      trial.score -=
          setup_->confinement().map().empty() ? infinity : forecasting::price_of_confinement;
  } catch (const NumericalFailure& error) {
    trial.failure = error.what();
  }
  return trial;
}

Forecaster ForecastObjective::best_model(const std::vector<Trial>& trials) const {
  return tuning::Chooser(*setup_, *setup_, trials, limits::units).best_fitted().model;
}

Tuning ForecastObjective::finish(SearchResult found, Index most_members) const {
  const Setup& setup = *setup_;
  const Index searched = std::ssize(found.trials);
  // Under a budget in time, there may be none left for them. A filter costs about ten trials.
  const Index cost =
      std::ssize(setup.extras) * (setup.options.seconds && setup.profile.is_chaotic() ? 10 : 1);
  const Index extras = most_members >= cost ? std::ssize(setup.extras) : 0;
  found.trials.resize(searched + extras);
  parallel_for(extras, [&](Index i) { found.trials[searched + i] = evaluate(setup.extras[i]); });
  if (setup.grown_units > 0) tuning::grow(*this, setup.grown_units, found.trials);
  tuning::Chooser chooser(setup, setup, found.trials, most_members);
  const Forecaster blind = chooser.best().model;
  chooser.count_last_rows();
  auto [model, chosen] = chooser.best_fitted();

  const auto over = [&](Index rows, Index usual_horizon) {
    const Index horizon =
        setup.options.horizon.value_or(setup.plan.horizon.value_or(usual_horizon));
    return BacktestOptions{.horizon = std::min(horizon, rows),
                           .rows = rows,
                           .origins = setup.plan.horizon ? 60 : 32,
                           .refits = 1};
  };
  const Index held_out = setup.plan.folds.back().rows + setup.unseen_rows;
  BacktestOptions all = over(held_out, held_out / 2 + 1);
  all.refits = std::ssize(setup.plan.folds) + (setup.plan.horizon && setup.rows < 1000 ? 1 : 0);
  all.period = 1;
  all.baselines = false;
  const auto calibration = calibrate(backtest(model, setup.series, all), true);

  // An average was chosen again with the last rows, so the verdict is on its first choice.
  const Forecaster judged = (setup.average_units > 0 ? blind : model).with_intervals(calibration);
  const Index rows = setup.unseen_rows > 0 ? setup.unseen_rows : std::min<Index>(held_out, 3);
  BacktestOptions last = over(rows, rows);
  last.period = setup.profile.periods.front().cycle();
  Backtest verdict = backtest(judged, setup.series, last);
  return {model.with_intervals(calibration),
          std::move(found),
          std::move(chosen),
          horizon(),
          std::move(verdict),
          setup.profile.periods.front()};
}

}  // namespace millpond
