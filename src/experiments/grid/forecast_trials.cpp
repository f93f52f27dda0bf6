#include "experiments/grid/forecast_trials.hpp"

#include <algorithm>
#include <utility>

#include "base/fields.hpp"
#include "experiments/grid/experiment.hpp"
#include "experiments/papers/protocols.hpp"
#include "millpond/parts/esn.hpp"
#include "millpond/parts/measures.hpp"

namespace millpond {
namespace {

constexpr std::string_view system_prefix = "system_";

Index longest(const Study& study, std::string_view name, Index most) {
  if (const Value* fixed = study.settings.find(name)) most = fixed->integer(name);
  if (const Value* axis = study.grid.find(name)) {
    most = 0;
    for (const Value& value : axis->list()) most = std::max(most, value.integer(name));
  }
  if (const Value* cases = study.grid.find("case")) {
    for (const Value& named : cases->list()) {
      if (const Value* value = named.find(name)) most = std::max(most, value->integer(name));
    }
  }
  Range::count(1, limits::steps).check(name, most);
  return most;
}

systems::Trajectory generate(const ForecastTrials::Setup& setup, Index rows) {
  const auto& trial = setup.trial;
  if (trial.integrator == ForecastTrials::Integrator::tutorial) {
    require(trial.system == "lorenz" && setup.system_settings.map().empty(),
            "the tutorial integrator is only for the standard Lorenz system");
    return tutorial_lorenz(rows, trial.dt.value_or(0.02), setup.seed);
  }
  Value settings = setup.system_settings.with({{"seed", setup.seed}});
  if (trial.dt) settings.set("dt", *trial.dt);
  return systems::generate(trial.system, rows, settings);
}

}  // namespace

void list_fields(ForecastTrials::Options& options, Fields& fields) {
  fields("system", options.system);
  fields.automatic("dt", options.dt, Range::above(0));
  fields.choice("integrator", options.integrator, {"exact", "tutorial"});
  fields("training_steps", options.training_steps, Range::count(1, limits::steps));
  fields("forecast_steps", options.forecast_steps, Range::count(1, limits::steps));
  fields.choice("criterion", options.criterion, {"auto", "paper", "normalised"});
  fields.automatic("threshold", options.threshold, Range::above(0));
  fields.automatic("lyapunov_exponent", options.lyapunov_exponent, Range::above(0));
}

ForecastTrials::ForecastTrials(const Study& study) : series_(study.series) {
  const auto asked = asked_measures(study, {"nrmse", "curvature", "entropy", "histogram"});
  wants_ = {asked[0], asked[1], asked[2], asked[3]};
  if (series_) defaults_.forecast_steps = std::clamp<Index>(series_->rows() / 5, 1, 1250);
  most_forecast_ = longest(study, "forecast_steps", defaults_.forecast_steps);
  if (series_) defaults_.training_steps = std::max<Index>(series_->rows() - most_forecast_ - 1, 1);
  most_training_ = longest(study, "training_steps", defaults_.training_steps);
  require(!series_ || series_->rows() >= rows_needed(), "the series has ",
          series_ ? series_->rows() : 0, " rows, but training_steps and forecast_steps need ",
          rows_needed());
}

std::vector<std::string> ForecastTrials::measures() const {
  std::vector<std::string> names{"horizon"};
  if (wants_.nrmse) names.emplace_back("nrmse");
  if (wants_.curvature) names.emplace_back("curvature");
  if (wants_.entropy) names.emplace_back("entropy");
  names.emplace_back("capped");
  return names;
}

GridResult ForecastTrials::result(const Scores& scores, const ActivationInputs& record) const {
  GridResult result{scores.status, {scores.horizon}};
  if (wants_.nrmse) result.values.push_back(scores.nrmse);
  if (wants_.curvature) result.values.push_back(record.mean_curvature());
  if (wants_.entropy) result.values.push_back(scores.entropy);
  result.values.push_back(scores.capped ? 1 : 0);
  if (wants_.histogram) std::ranges::copy(record.density(), std::back_inserter(result.values));
  return result;
}

ForecastTrials::Setup ForecastTrials::read(const Value& settings, Seed trial_seed) const {
  const Value trial_names = write_options(defaults_);
  Value of_trial;
  Value of_system;
  Value of_model;
  for (const auto& [name, value] : settings.map()) {
    require(name != "seed", "each trial draws its own seeds; set seed for the whole study");
    require(!series_ || !name.starts_with("system"), name, " does not apply to your own series");
    if (name.starts_with(system_prefix)) {
      of_system.set(name.substr(system_prefix.size()), value);
    } else {
      (trial_names.find(name) != nullptr ? of_trial : of_model).set(name, value);
    }
  }
  of_model.set("seed", trial_seed);
  return {read_options(of_trial, defaults_), of_system,
          Forecaster(Esn(), {.noise = 0, .robust = false}).with(of_model, keys_of(trial_names)),
          trial_seed};
}

Value ForecastTrials::written(const Setup& setup) const {
  Value used = write_options(setup.trial).with(setup.model.settings()).without("seed");
  for (const auto& [name, value] : setup.system_settings.map())
    used.set(concat(system_prefix, name), value);
  return series_ ? used.without("system").without("integrator") : used;
}

std::string ForecastTrials::source(const Setup& setup) {
  return concat(setup.trial.system, setup.trial.dt.value_or(0),
                std::to_underlying(setup.trial.integrator), setup.system_settings.describe());
}

// Where the user's series is longer than a trial needs, each trial takes its own stretch.
systems::Trajectory ForecastTrials::data(const Setup& setup) const {
  if (!series_) return generate(setup, rows_needed());
  const Index first =
      Random(setup.seed, Purpose::trajectory).below(series_->rows() - rows_needed() + 1);
  return {Matrix(series_->slice_rows(first, rows_needed())), {}, setup.trial.dt.value_or(1), {}};
}

Index ForecastTrials::channels(const Setup& setup) const {
  return series_ ? series_->cols() : generate(setup, 1).rows.cols();
}

ConstView ForecastTrials::training(const Setup& setup, ConstView rows) const {
  const Index steps = setup.trial.training_steps;
  return rows.slice_rows(most_training_ - steps, steps + 1);
}

ConstView ForecastTrials::truth(const Setup& setup, ConstView rows) const {
  return rows.slice_rows(most_training_ + 1, setup.trial.forecast_steps);
}

ForecastTrials::Test ForecastTrials::test(const Setup& setup) const {
  const Options& trial = setup.trial;
  const bool by_paper =
      trial.criterion == Criterion::paper ||
      (trial.criterion == Criterion::automatic && !series_ && trial.system == "lorenz");
  return {by_paper, trial.threshold.value_or(by_paper ? HorizonOptions().threshold
                                                      : ValidTimeOptions().threshold)};
}

double ForecastTrials::horizon(const Setup& setup, const systems::Trajectory& data, Index steps) {
  return real(steps) * data.dt *
         setup.trial.lyapunov_exponent.value_or(data.lyapunov_exponent.value_or(1));
}

}  // namespace millpond
