#include <algorithm>
#include <numeric>

#include "base/fields.hpp"
#include "base/parallel.hpp"
#include "experiments/tuning/first_guesses.hpp"
#include "experiments/tuning/members.hpp"
#include "experiments/tuning/space_builder.hpp"
#include "millpond/experiments/tune.hpp"
#include "millpond/parts/esn.hpp"
#include "tasks/forecasting/training.hpp"
#include "tasks/forecasting/validation.hpp"

namespace millpond {
namespace {

constexpr Index default_units = 300;
/// The search sees no more than the latest so many rows of each series; the final fit sees all.
constexpr Index most_search_rows = 30'000;

/// The wishes that leave one value.
Value fixed_wishes(const Value& wishes) {
  Value fixed;
  for (const auto& [name, wish] : wishes.map("settings")) {
    if (name != "drivers" && name != "inferred" && name != "fill_gaps" && name != "warmup" &&
        name != "period" && name != "direct_steps")
      continue;
    if (wish.type() == Value::Type::list && wish.list().size() == 1)
      fixed.set(name, wish.list().front());
    if (wish.type() != Value::Type::list && wish.type() != Value::Type::map) fixed.set(name, wish);
  }
  return fixed;
}

}  // namespace

struct ForecastObjective::Setup {
  std::vector<ConstView> series;
  std::vector<ConstView> searched;
  Index rows = 0;
  Forecaster base;
  SeriesProfile profile;
  /// The most for one reservoir, and for all of an average; the latter is 0 if there is none.
  Index units = default_units;
  Index average_units = 0;
  Index direct_steps = 1;
  /// Noise can throw a loop off from a history that validation never met. Candidates for valid time
  /// are judged unconfined all the same, so that the unstable ones show.
  bool confines_at_the_end = false;
  forecasting::Plan plan = {};
  Space space = {};

  void choose_plan(const TuneOptions& options);
  void choose_space(const TuneOptions& options);

  double doubtful_gap() const;
  std::vector<Candidate> rank(const std::vector<Trial>& trials) const;
  bool runs_stably(const Forecaster& model) const;
};

void ForecastObjective::Setup::choose_plan(const TuneOptions& options) {
  ForecasterOptions shape = base.options();
  shape.period = std::max(shape.period, profile.periods.front());

  // On noisy data, a tuned model holds for up to twice as long as a pilot.
  const double reach = 2 * profile.valid_steps;
  if (profile.is_exact() ||
      (profile.is_chaotic() && (!options.horizon || real(*options.horizon) > reach))) {
    plan = forecasting::plan_for_valid_time(shape, searched);
    plan.stable_steps =
        std::max(plan.stable_steps, std::min<Index>(options.horizon.value_or(0), 5000));
  } else {
    const Index usual = std::clamp<Index>(searched.back().rows / 10, 1,
                                          std::max<Index>(std::lround(shape.period), 12));
    plan = forecasting::plan_for_error(shape, searched, options.horizon.value_or(usual));
    if (!profile.is_chaotic() && base.reservoir()->groups() == 1)
      direct_steps = forecasting::direct_steps_for(shape, searched, plan);
  }
}

void ForecastObjective::Setup::choose_space(const TuneOptions& options) {
  SpaceBuilder builder(options.settings);
  const bool by_error = plan.horizon.has_value();
  if (options.reservoir.is_none()) {
    const Index most = std::min(units, std::max<Index>(rows / 4, 20));
    if (by_error || (options.horizon && !profile.is_exact()))
      average_units = options.units.value_or(limits::units);
    if (by_error && most > 10) {
      builder.offer({.name = "units", .low = 10, .high = real(most), .log = true, .whole = true});
    } else {
      builder.fix("units", units);
    }
  }
  builder.offer_reservoir(*base.reservoir(), profile.inputs, !by_error);
  builder.offer({.name = "noise",
                 .low = profile.is_exact() ? 1e-12 : 1e-4,
                 .high = profile.is_exact() ? 1e-2 : 0.3,
                 .log = true,
                 .zero_share = 0.4});
  builder.offer({.name = "include_inputs", .choices = {false, true}});
  builder.offer({.name = "include_squares", .choices = {false, true}});
  if (by_error) {
    Value::List trends{"none", "level", "drift", "damped", "linear"};
    // On a stationary, deterministic series, a followed level only gives errors a way to add up.
    if (profile.is_chaotic()) trends = {"none"};
    builder.offer({.name = "trend", .choices = trends});
    Value::List periods(profile.periods.begin(), profile.periods.end());
    if (profile.periods.back() > 1) periods.emplace_back(1);
    builder.offer({.name = "period", .choices = periods});
    builder.offer({.name = "power", .choices = {profile.powers.begin(), profile.powers.end()}});
    builder.fix("confine", base.options().drivers.empty());
  }
  confines_at_the_end =
      !profile.is_exact() && base.options().drivers.empty() && !builder.is_wished("confine");
  if (direct_steps > 1) builder.offer({.name = "direct_steps", .choices = {1, direct_steps}});
  std::tie(plan.least_ridge, plan.most_ridge) =
      builder.take_ridge(plan.least_ridge, plan.most_ridge);
  space = builder.finish();
  for (Dimension& dimension : space.dimensions) {
    // The guesses that follow a trend have no bias.
    if (by_error && dimension.name == "bias_scaling" && !builder.is_wished(dimension.name))
      dimension.zero_share = 0.15;
  }
  try_extremes(space, [&](const Value& settings) {
    require_within(*base.with(settings).reservoir(), units);
  });
}

ForecastObjective::ForecastObjective(std::span<const ConstView> series,
                                     const TuneOptions& options) {
  checked(options);
  const ReservoirPtr given = make_reservoir(options.reservoir);
  const Value seeding = options.reservoir.is_none() ? Value{{"seed", options.seed}} : Value();
  const Forecaster base =
      Forecaster(*given, {.seed = options.seed}).with(fixed_wishes(options.settings).with(seeding));
  forecasting::require_trainable(base.options(), series);
  std::vector<ConstView> searched;
  Index rows = 0;
  for (const ConstView& view : series) {
    const Index kept = std::min(view.rows, most_search_rows);
    rows += searched.emplace_back(view.slice_rows(view.rows - kept, kept)).rows;
  }
  Setup setup{{series.begin(), series.end()}, searched, rows, base, SeriesProfile(searched, base)};
  setup.units =
      options.units.value_or(options.reservoir.is_none() ? default_units : given->units());
  setup.choose_plan(options);
  setup.choose_space(options);
  setup_ = std::make_shared<const Setup>(std::move(setup));
}

const Space& ForecastObjective::space() const { return setup_->space; }
std::optional<Index> ForecastObjective::horizon() const { return setup_->plan.horizon; }

Index ForecastObjective::default_trials() const {
  const double size = std::max(1.0, std::pow(real(setup_->units) / default_units, 2));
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

std::vector<Value> ForecastObjective::first_guesses() const {
  return forecast_guesses(setup_->profile, setup_->direct_steps);
}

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
    trial.measures = {{"failure", error.what()}};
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
  const std::vector<Value> plain = forecast_guesses(profile, direct_steps);
  const double margin = profile.is_chaotic() ? 0 : 0.75 * doubtful_gap();
  std::vector<Candidate> ranking;
  for (Index i = 0; i < std::ssize(trials); ++i) {
    const Trial& trial = trials[i];
    if (trial.status != Trial::Status::ok) continue;
    const bool is_guess = std::ranges::any_of(
        plain, [&](const Value& guess) { return space.realises(trial.settings, guess); });
    const Value safeguard = confines_at_the_end ? Value{{"confine", true}} : Value();
    ranking.push_back(
        {i, trial.score - (is_guess ? 0 : margin), base.with(trial.settings.with(safeguard))});
  }
  std::ranges::stable_sort(ranking, std::greater(), &Candidate::score);
  return ranking;
}

/// The refit on all the data is a different model from the one that was validated.
bool ForecastObjective::Setup::runs_stably(const Forecaster& model) const {
  if (!model.options().drivers.empty()) return true;
  try {
    const Matrix forecast = model.forecast(plan.stable_steps);
    const Scaling scaling = Scaling::of(column_moments(series));
    const double allowed = profile.drifts || plan.horizon ? 1000 : 30;
    for (Index t = 0; t < forecast.rows(); ++t) {
      for (Index c = 0; c < forecast.cols(); ++c) {
        if (std::abs(scaling.apply(forecast(t, c), c)) > allowed) return false;
      }
    }
    return true;
  } catch (const Diverged&) {
    return false;
  }
}

std::pair<Forecaster, std::vector<Index>> ForecastObjective::best_model(
    const std::vector<Trial>& trials) const {
  constexpr size_t most_refits = 12;
  const std::vector<Candidate> ranking = setup_->rank(trials);
  for (size_t first = 0; first < std::min(ranking.size(), most_refits); ++first) {
    const auto rest = std::span(ranking).subspan(first);
    const std::vector<Candidate> members =
        setup_->average_units > 0
            ? choose_members(rest, setup_->doubtful_gap(), setup_->average_units)
            : std::vector{rest.front()};
    Forecaster model = average_of(members);
    if (!setup_->runs_stably(model.fit(setup_->series))) continue;
    std::vector<Index> chosen;
    for (const Candidate& member : members) chosen.push_back(member.trial);
    return {model, chosen};
  }
  const Value* failure = trials.empty() ? nullptr : trials.front().measures.find("failure");
  throw NumericalFailure(concat(
      "none of the ", trials.size(), " trials gave a stable forecast",
      failure != nullptr ? ": " + failure->text() : "; allow more trials, or fix fewer settings"));
}

}  // namespace millpond
