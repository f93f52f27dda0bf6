#include <algorithm>

#include "base/parallel.hpp"
#include "experiments/grid/experiment.hpp"
#include "experiments/grid/forecast_trials.hpp"
#include "millpond/parts/diagnostics.hpp"
#include "millpond/parts/measures.hpp"
#include "tasks/forecasting/model.hpp"
#include "tasks/forecasting/runaway.hpp"
#include "tasks/forecasting/training.hpp"
#include "tasks/forecasting/validation.hpp"

namespace millpond {
namespace {

class ForecastExperiment final : public Experiment {
 public:
  explicit ForecastExperiment(const Study& study) : trials_(study) {}

  std::vector<std::string> measures() const override { return trials_.measures(); }

  Vector histogram_bins() const override {
    return trials_.wants().histogram ? ActivationInputs::bin_centres() : Vector();
  }

  Value resolve(const Value& settings) const override {
    return trials_.written(trials_.read(settings, 0));
  }

  void rehearse(const Value& settings) const override {
    const Setup setup = trials_.read(settings, 0);
    const ForecasterOptions& options = setup.model.options();
    const Index warmup = forecasting::warmup_for(options, setup.trial.training_steps + 1);
    require(warmup < setup.trial.training_steps, "warmup ", warmup, " leaves none of the ",
            setup.trial.training_steps, " training_steps");
    require(options.drivers.empty() && !options.fill_gaps, "a sweep takes no drivers and no gaps");
    ActivationInputs record{trials_.wants().curvature, trials_.wants().histogram};
    require_buildable(*tapped(setup.model.reservoir(), record),
                      forecasting::Roles(options, trials_.channels(setup)).inputs());
  }

  void run(std::span<const Value> settings, Seed trial_seed,
           const std::function<void(const GridResult&)>& report) const override {
    std::string source;
    systems::Trajectory data;
    for (const Value& point : settings) {
      const Setup setup = trials_.read(point, trial_seed);
      if (ForecastTrials::source(setup) != source) data = trials_.data(setup);
      source = ForecastTrials::source(setup);
      report(run_trial(setup, data));
    }
  }

 private:
  using Setup = ForecastTrials::Setup;
  using Scores = ForecastTrials::Scores;

  GridResult run_trial(const Setup& setup, const systems::Trajectory& data) const {
    const ConstView training = trials_.training(setup, data.rows);
    ActivationInputs record{trials_.wants().curvature, trials_.wants().histogram,
                            setup.trial.training_steps};
    Scores scores;
    try {
      Description<ForecasterOptions> member{tapped(setup.model.reservoir(), record),
                                            setup.model.options()};
      forecasting::require_trainable(member.options, {&training, 1});
      member.options =
          forecasting::with_damping(*setup.model.reservoir(), member.options, {&training, 1});
      scores = score(forecasting::Member::fit(member, {&training, 1}), setup, data);
    } catch (const SingularSystem&) {
      scores.status = Status::singular;
    } catch (const NumericalFailure&) {
      scores.status = Status::failed;
    }
    return trials_.result(scores, record);
  }

  /// Stops at the horizon, unless the error over the whole forecast is wanted.
  Scores score(forecasting::Member member, const Setup& setup,
               const systems::Trajectory& data) const {
    const ForecastTrials::Wanted& wants = trials_.wants();
    const auto [by_paper, threshold] = trials_.test(setup);
    const ConstView truth = trials_.truth(setup, data.rows);
    const forecasting::Loop& loop = member.model->loop;
    ValidSteps valid{threshold};
    Matrix forecast = Matrix::uninitialised(wants.nrmse ? truth.rows : 0, truth.cols);
    Moments entropy;
    Scores scores{.capped = true};
    Index steps = 0;
    for (Index t = 0; t < truth.rows && (scores.capped || wants.nrmse); ++t) {
      if (t % 64 == 0) checkpoint();
      const auto predicted = member.state.predict(member.model->head());
      if (scores.capped) {
        if (wants.entropy && all_finite(predicted))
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
      if (wants.nrmse) std::ranges::copy(predicted, forecast.row(t).begin());
    }
    scores.horizon = ForecastTrials::horizon(setup, data, steps);
    scores.entropy = entropy.mean();
    if (wants.nrmse && scores.status == Status::ok) scores.nrmse = nrmse(forecast, truth);
    return scores;
  }

  ForecastTrials trials_;
};

}  // namespace

std::shared_ptr<const Experiment> make_forecast_experiment(const Study& study) {
  return std::make_shared<ForecastExperiment>(study);
}

}  // namespace millpond
