#include <algorithm>
#include <map>
#include <numeric>

#include "base/fields.hpp"
#include "base/parallel.hpp"
#include "experiments/tuning/series_profile.hpp"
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
        name != "period")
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
  Index units = default_units;
  bool averages = false;
  forecasting::Plan plan = {};
  Space space = {};

  void choose_plan(const TuneOptions& options);
  void choose_space(const TuneOptions& options);
  std::vector<Index> choose_members(const std::vector<Trial>& trials,
                                    std::span<const Index> ranking) const;
  bool runs_stably(const Forecaster& model) const;
};

void ForecastObjective::Setup::choose_plan(const TuneOptions& options) {
  ForecasterOptions shape = base.options();
  shape.period = std::max(shape.period, profile.period);
  // A season or a trend keeps a forecast "valid" for long without its being good.
  const bool is_chaotic = profile.is_predictable() && !profile.drifts;
  const double reach = (profile.period > 1 ? 1.5 : 1) * profile.valid_steps;
  if (profile.is_exact() || (is_chaotic && (!options.horizon || real(*options.horizon) > reach))) {
    plan = forecasting::plan_for_valid_time(shape, searched);
    plan.stable_steps =
        std::max(plan.stable_steps, std::min<Index>(options.horizon.value_or(0), 5000));
  } else {
    const Index usual = std::clamp<Index>(searched.back().rows / 10, 1,
                                          std::max<Index>(std::lround(shape.period), 12));
    plan = forecasting::plan_for_error(shape, searched, options.horizon.value_or(usual));
  }
}

void ForecastObjective::Setup::choose_space(const TuneOptions& options) {
  SpaceBuilder builder(options.settings);
  const bool by_error = plan.horizon.has_value();
  if (options.reservoir.is_none()) {
    const Index most = std::min(units, std::max<Index>(rows / 4, 20));
    averages = by_error;
    if (averages && most > 10) {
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
  if (by_error || profile.drifts) {
    Value::List trends{"none", "level", "drift", "damped", "linear"};
    // On a stationary, deterministic series, a followed level only gives errors a way to add up.
    if (profile.is_predictable() && !profile.drifts && profile.period == 1) trends = {"none"};
    builder.offer({.name = "trend", .choices = trends});
    builder.offer(
        {.name = "period",
         .choices = profile.period > 1 ? Value::List{profile.period, 1} : Value::List{1}});
    Value::List powers{1};
    if (profile.least_value >= 0) powers.emplace_back(0.5);
    if (profile.least_value > 0) powers.emplace_back(0);
    builder.offer({.name = "power", .choices = powers});
    builder.fix("confine", base.options().drivers.empty());
  }
  std::tie(plan.least_ridge, plan.most_ridge) =
      builder.take_ridge(plan.least_ridge, plan.most_ridge);
  space = builder.finish();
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
  Value plain{{"noise", 0},
              {"leak_rate", 1},
              {"bias_scaling", 1},
              {"include_inputs", true},
              {"include_squares", false},
              {"trend", "none"},
              {"period", 1},
              {"power", 1},
              {"units", 40}};
  for (Index c = 0; c < std::min<Index>(setup_->profile.inputs, 8); ++c)
    plain.set(concat("input_scaling_", c), 1);
  // With many channels, each must weigh less for the units to stay out of saturation.
  const double share = std::min(1.0, 2 / std::sqrt(real(setup_->profile.inputs)));
  const auto esn = [&](const char* activation, double input_scaling, double radius,
                       const Value& more = {}) {
    return plain
        .with({{"activation", activation},
               {"input_scaling", input_scaling * share},
               {"spectral_radius", radius}})
        .with(more);
  };
  const Value squares{{"include_squares", true}, {"bias_scaling", 2}};
  std::vector<Value> guesses;
  if (!setup_->plan.horizon) {
    guesses = {esn("sin", 0.35, 0, squares),
               esn("tanh", 0.1, 0.5),
               esn("sin", 1, 0, squares),
               esn("tanh", 0.5, 0.9, {{"leak_rate", 0.4}}),
               esn("swish", 0.5, 0.3, {{"beta", 0.6}}),
               esn("sin", 0.4, 0.4, squares),
               esn("tanh", 0.3, 0, squares),
               esn("tanh", 0.3, 0.8, squares.with({{"noise", 1e-3}, {"bias_scaling", 1}}))};
  }
  if (!setup_->plan.horizon && !setup_->profile.drifts) return guesses;
  for (const double power : {1.0, setup_->profile.least_value > 0 ? 0.0 : 0.5}) {
    for (const char* trend : {"drift", "none", "damped", "level", "linear"}) {
      guesses.push_back(esn(
          "tanh", 0.2, 0.8,
          {{"trend", trend}, {"power", power}, {"period", setup_->profile.period}, {"units", 20}}));
    }
    guesses.push_back(esn("tanh", 0.5, 0.9, {{"power", power}, {"units", 100}}));
  }
  return guesses;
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

/// Short series cannot tell close candidates apart, and an average of different ones usually beats
/// whichever happened to come first. So takes those near the best, a few of each transform.
std::vector<Index> ForecastObjective::Setup::choose_members(const std::vector<Trial>& trials,
                                                            std::span<const Index> ranking) const {
  constexpr size_t most_members = 8;
  const double independent_forecasts =
      real(plan.folds.back().rows) / real(std::min(*plan.horizon, plan.folds.back().rows));
  const double tolerance = 1 / std::sqrt(independent_forecasts);
  std::vector<Index> chosen;
  std::map<std::string, Index> taken_by_transform;
  Index units_left = units;
  for (const Index most_alike : {1, 3}) {
    for (const Index i : ranking) {
      const Forecaster model = base.with(trials[i].settings);
      const ForecasterOptions& options = model.options();
      Index& alike = taken_by_transform[concat(static_cast<int>(options.trend), " ", options.period,
                                               " ", options.power)];
      const Index size = model.reservoir()->units();
      if (trials[i].score < trials[ranking[0]].score - tolerance || chosen.size() == most_members)
        break;
      if (alike >= most_alike || size > units_left || std::ranges::count(chosen, i) > 0) continue;
      chosen.push_back(i);
      units_left -= size;
      ++alike;
    }
  }
  return chosen;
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
  std::vector<Index> ranking;
  for (Index i = 0; i < std::ssize(trials); ++i) {
    if (trials[i].status == Trial::Status::ok) ranking.push_back(i);
  }
  std::ranges::stable_sort(ranking, std::greater(), [&](Index i) { return trials[i].score; });
  for (size_t first = 0; first < std::min(ranking.size(), most_refits); ++first) {
    const auto rest = std::span(ranking).subspan(first);
    const std::vector<Index> chosen =
        setup_->averages ? setup_->choose_members(trials, rest) : std::vector{rest.front()};
    std::vector<Forecaster> members;
    for (const Index i : chosen) members.push_back(setup_->base.with(trials[i].settings));
    Forecaster model = Forecaster::average(members);
    if (setup_->runs_stably(model.fit(setup_->series))) return {model, chosen};
  }
  const Value* failure = trials.empty() ? nullptr : trials.front().measures.find("failure");
  throw NumericalFailure(concat(
      "none of the ", trials.size(), " trials gave a stable forecast",
      failure != nullptr ? ": " + failure->text() : "; allow more trials, or fix fewer settings"));
}

}  // namespace millpond
