#include <algorithm>

#include "base/fields.hpp"

#include "base/parallel.hpp"
#include "experiments/grid/activation_tap.hpp"
#include "experiments/grid/experiment.hpp"
#include "experiments/papers/protocols.hpp"
#include "millpond/parts/diagnostics.hpp"
#include "millpond/parts/esn.hpp"
#include "millpond/parts/measures.hpp"
#include "millpond/parts/systems.hpp"
#include "tasks/forecasting/model.hpp"
#include "tasks/forecasting/training.hpp"
#include "tasks/forecasting/validation.hpp"

namespace millpond {
namespace {

constexpr std::string_view system_prefix = "system_";

enum class Integrator { exact, tutorial };
enum class Criterion { automatic, paper, normalised };

/// The settings of a trial that are not the model's.
struct TrialOptions {
  std::string system = "lorenz";
  std::optional<double> dt;
  Integrator integrator = Integrator::exact;
  Index training_steps = 5000;
  Index forecast_steps = 1250;
  Criterion criterion = Criterion::automatic;
  std::optional<double> threshold;
  std::optional<double> lyapunov_exponent;
};

void list_fields(TrialOptions& options, Fields& fields) {
  fields("system", options.system);
  fields.automatic("dt", options.dt, Range::above(0));
  fields.choice("integrator", options.integrator, {"exact", "tutorial"});
  fields("training_steps", options.training_steps, Range::count(1, limits::steps));
  fields("forecast_steps", options.forecast_steps, Range::count(1, limits::steps));
  fields.choice("criterion", options.criterion, {"auto", "paper", "normalised"});
  fields.automatic("threshold", options.threshold, Range::above(0));
  fields.automatic("lyapunov_exponent", options.lyapunov_exponent, Range::above(0));
}

struct Setup {
  TrialOptions trial;
  Value system_settings;
  Forecaster model;
};

class ForecastExperiment final : public Experiment {
 public:
  explicit ForecastExperiment(const Study& study) : series_(study.series) {
    const auto asked = asked_measures(study, {"nrmse", "curvature", "entropy", "histogram"});
    wants_ = {asked[0], asked[1], asked[2], asked[3]};
    if (series_) defaults_.forecast_steps = std::clamp<Index>(series_->rows() / 5, 1, 1250);
    most_forecast_ = longest(study, "forecast_steps", defaults_.forecast_steps);
    if (series_)
      defaults_.training_steps = std::max<Index>(series_->rows() - most_forecast_ - 1, 1);
    most_training_ = longest(study, "training_steps", defaults_.training_steps);
    require(!series_ || series_->rows() >= rows_needed(), "the series has ",
            series_ ? series_->rows() : 0, " rows, but training_steps and forecast_steps need ",
            rows_needed());
  }

  std::vector<std::string> measures() const override {
    std::vector<std::string> names{"horizon"};
    if (wants_.nrmse) names.emplace_back("nrmse");
    if (wants_.curvature) names.emplace_back("curvature");
    if (wants_.entropy) names.emplace_back("entropy");
    names.emplace_back("capped");
    return names;
  }

  Vector histogram_bins() const override {
    return wants_.histogram ? ActivationInputs::bin_centres() : Vector();
  }

  Value resolve(const Value& settings) const override {
    const Setup setup = read(settings, 0);
    Value used = write_options(setup.trial).with(setup.model.settings()).without("seed");
    for (const auto& [name, value] : setup.system_settings.map())
      used.set(concat(system_prefix, name), value);
    return series_ ? used.without("system").without("integrator") : used;
  }

  void rehearse(const Value& settings) const override {
    const Setup setup = read(settings, 0);
    const ForecasterOptions& options = setup.model.options();
    const Index warmup = forecasting::warmup_for(options, setup.trial.training_steps + 1);
    require(warmup < setup.trial.training_steps, "warmup ", warmup, " leaves none of the ",
            setup.trial.training_steps, " training_steps");
    require(options.drivers.empty() && !options.fill_gaps, "a sweep takes no drivers and no gaps");
    const Index columns = series_ ? series_->cols() : generate(setup, 0, 1).rows.cols();
    ActivationInputs record{wants_.curvature, wants_.histogram};
    require_buildable(*tapped(setup.model.reservoir(), record),
                      forecasting::Roles(options, columns).inputs());
  }

  void run(std::span<const Value> settings, Seed trial_seed,
           const std::function<void(const GridResult&)>& report) const override {
    std::string generated_for;
    systems::Trajectory data;
    for (const Value& point : settings) {
      const Setup setup = read(point, trial_seed);
      const std::string wanted =
          concat(setup.trial.system, setup.trial.dt.value_or(0),
                 static_cast<int>(setup.trial.integrator), setup.system_settings.describe());
      if (wanted != generated_for)
        data = series_ ? window(setup, trial_seed) : generate(setup, trial_seed, rows_needed());
      generated_for = wanted;
      report(run_trial(setup, data));
    }
  }

 private:
  struct Wanted {
    bool nrmse, curvature, entropy, histogram;
  };

  static Index longest(const Study& study, std::string_view name, Index most) {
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

  /// Every point forecasts from the same row, whatever its training length.
  Index rows_needed() const { return most_training_ + 1 + most_forecast_; }

  Setup read(const Value& settings, Seed trial_seed) const {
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
            Forecaster(Esn()).with(of_model, keys_of(trial_names))};
  }

  static systems::Trajectory generate(const Setup& setup, Seed seed, Index rows) {
    const TrialOptions& trial = setup.trial;
    if (trial.integrator == Integrator::tutorial) {
      require(trial.system == "lorenz" && setup.system_settings.map().empty(),
              "the tutorial integrator is only for the standard Lorenz system");
      return tutorial_lorenz(rows, trial.dt.value_or(0.02), seed);
    }
    Value settings = setup.system_settings.with({{"seed", seed}});
    if (trial.dt) settings.set("dt", *trial.dt);
    return systems::generate(trial.system, rows, settings);
  }

  /// Where the series is longer than a trial needs, each trial takes its own stretch.
  systems::Trajectory window(const Setup& setup, Seed seed) const {
    const Index first =
        Random(seed, Purpose::trajectory).below(series_->rows() - rows_needed() + 1);
    return {Matrix(series_->slice_rows(first, rows_needed())), {}, setup.trial.dt.value_or(1), {}};
  }

  GridResult run_trial(const Setup& setup, const systems::Trajectory& data) const {
    const TrialOptions& trial = setup.trial;
    const ConstView training =
        data.rows.slice_rows(most_training_ - trial.training_steps, trial.training_steps + 1);
    ActivationInputs record{wants_.curvature, wants_.histogram, trial.training_steps};
    Scores scores;
    try {
      Description<ForecasterOptions> member{tapped(setup.model.reservoir(), record),
                                            setup.model.options()};
      if (!member.options.ridge) {
        member.options.ridge =
            forecasting::choose_ridge(*setup.model.reservoir(), member.options, {&training, 1});
      }
      scores = score(forecasting::Member::fit(member, {&training, 1}), trial, data);
    } catch (const SingularSystem&) {
      scores.status = Status::singular;
    } catch (const NumericalFailure&) {
      scores.status = Status::failed;
    }
    GridResult result{scores.status, {scores.horizon}};
    if (wants_.nrmse) result.values.push_back(scores.nrmse);
    if (wants_.curvature) result.values.push_back(record.mean_curvature());
    if (wants_.entropy) result.values.push_back(scores.entropy);
    result.values.push_back(scores.capped ? 1 : 0);
    if (wants_.histogram) std::ranges::copy(record.density(), std::back_inserter(result.values));
    return result;
  }

  struct Scores {
    Status status = Status::ok;
    double horizon = 0;
    double nrmse = not_a_number;
    double entropy = not_a_number;
    bool capped = false;
  };

  /// Stops at the horizon, unless the error over the whole forecast is wanted.
  Scores score(forecasting::Member member, const TrialOptions& trial,
               const systems::Trajectory& data) const {
    const bool by_paper =
        trial.criterion == Criterion::paper ||
        (trial.criterion == Criterion::automatic && !series_ && trial.system == "lorenz");
    const double threshold = trial.threshold.value_or(by_paper ? HorizonOptions().threshold
                                                               : ValidTimeOptions().threshold);
    const ConstView truth = data.rows.slice_rows(most_training_ + 1, trial.forecast_steps);
    const forecasting::Loop& loop = member.model->loop;
    ValidSteps valid{threshold};
    Matrix forecast = Matrix::uninitialised(wants_.nrmse ? truth.rows : 0, truth.cols);
    Moments entropy;
    Scores scores{.capped = true};
    Index steps = 0;
    for (Index t = 0; t < truth.rows && (scores.capped || wants_.nrmse); ++t) {
      if (t % 64 == 0) checkpoint();
      const auto predicted = member.state.predict(member.model->readout);
      if (scores.capped) {
        if (wants_.entropy && all_finite(predicted))
          entropy.add(state_entropy(as_row(member.state.features()))[0]);
        if (!by_paper) valid.add({predicted, truth.row(t), loop.outputs.spread});
        scores.capped =
            by_paper ? std::abs(predicted[0] - truth(t, 0)) <= threshold : valid.holds();
        // The paper counts up to the first bad row, and valid time only the rows before it.
        steps += scores.capped || by_paper ? 1 : 0;
      }
      if (forecasting::blow_up.is_at(member.state.excursion(), t)) {
        scores.status = Status::diverged;
        scores.capped = false;
        break;
      }
      if (wants_.nrmse) std::ranges::copy(predicted, forecast.row(t).begin());
    }
    scores.horizon = real(steps) * data.dt *
                     trial.lyapunov_exponent.value_or(data.lyapunov_exponent.value_or(1));
    scores.entropy = entropy.mean();
    if (wants_.nrmse && scores.status == Status::ok) scores.nrmse = nrmse(forecast, truth);
    return scores;
  }

  std::optional<Matrix> series_;
  Wanted wants_{};
  TrialOptions defaults_;
  Index most_training_ = 0;
  Index most_forecast_ = 0;
};

}  // namespace

std::shared_ptr<const Experiment> make_forecast_experiment(const Study& study) {
  return std::make_shared<ForecastExperiment>(study);
}

}  // namespace millpond
