#include <algorithm>

#include "base/fields.hpp"
#include "experiments/grid/experiment.hpp"
#include "millpond/parts/esn.hpp"
#include "millpond/parts/measures.hpp"
#include "millpond/parts/systems.hpp"
#include "millpond/tasks/classifier.hpp"
#include "millpond/tasks/regressor.hpp"

namespace millpond {
namespace {

constexpr double test_share = 0.25;

/// Fits a Regressor or a Classifier at each point, and scores it on data that were held out.
template <class Model>
class SupervisedExperiment : public Experiment {
 public:
  Value resolve(const Value& settings) const override {
    require(settings.find("seed") == nullptr,
            "each trial draws its own seeds; set seed for the whole study");
    return Model(Esn()).with(settings).settings().without("seed");
  }

  void run(std::span<const Value> settings, Seed trial_seed,
           const std::function<void(const GridResult&)>& report) const override {
    for (const Value& point : settings) {
      GridResult result{Status::failed, {not_a_number}};
      try {
        result = {Status::ok,
                  {score(Model(Esn()).with(point.with({{"seed", trial_seed}})), trial_seed)}};
      } catch (const Diverged&) {
        result.status = Status::diverged;
      } catch (const SingularSystem&) {
        result.status = Status::singular;
      } catch (const NumericalFailure&) {  // NOLINT(bugprone-empty-catch): counted as failed
      }
      report(result);
    }
  }

  void rehearse(const Value& settings) const override {
    require_buildable(*Model(Esn()).with(settings).reservoir(), inputs());
  }

 private:
  virtual Index inputs() const = 0;
  virtual double score(Model model, Seed trial_seed) const = 0;
};

/// The last column is the target, and the last quarter of the rows is the test. NARMA-10 by
/// default.
class RegressionExperiment final : public SupervisedExperiment<Regressor> {
 public:
  explicit RegressionExperiment(std::optional<Matrix> series) : series_(std::move(series)) {
    require(!series_ || (series_->cols() > 1 && series_->rows() >= 20),
            "the series needs input columns, a target column and 20 rows");
  }
  std::vector<std::string> measures() const override { return {"nrmse"}; }

 private:
  Index inputs() const override { return series_ ? series_->cols() - 1 : 1; }

  double score(Regressor model, Seed trial_seed) const override {
    const Matrix generated = systems::narma(series_ ? 0 : 8000, {.seed = trial_seed});
    const ConstView rows = series_ ? *series_ : generated;
    const ConstView given = rows.slice_cols(0, inputs());
    const ConstView targets = rows.slice_cols(inputs(), 1);
    const auto tested = static_cast<Index>(test_share * real(rows.rows));
    const Index split = rows.rows - tested;
    const Matrix predicted =
        model.fit(given.slice_rows(0, split), targets.slice_rows(0, split)).predict(given);
    return nrmse(predicted.slice_rows(split, tested), targets.slice_rows(split, tested));
  }

  std::optional<Matrix> series_;
};

/// The first column numbers the sequences and the second gives their labels. Each trial draws its
/// own quarter of them as the test.
class ClassificationExperiment final : public SupervisedExperiment<Classifier> {
 public:
  explicit ClassificationExperiment(Matrix series) : series_(std::move(series)) {
    require(series_.cols() > 2,
            "the series needs columns for the sequence, the label and the values");
    for (Index t = 0; t < series_.rows(); ++t) {
      if (t == 0 || series_(t, 0) != series_(t - 1, 0)) {
        sequences_.push_back(series_.slice_rows(t, 0).slice_cols(2, inputs()));
        labels_.push_back(Value(series_(t, 1)).integer("a label"));
      }
      ++sequences_.back().rows;
    }
    require(sequences_.size() >= 8, "the series must hold at least 8 sequences, got ",
            sequences_.size());
  }
  std::vector<std::string> measures() const override { return {"accuracy"}; }

 private:
  Index inputs() const override { return series_.cols() - 2; }

  double score(Classifier model, Seed trial_seed) const override {
    std::vector<ConstView> sequences = sequences_;
    std::vector<Index> labels = labels_;
    const auto tested = static_cast<Index>(test_share * real(labels.size()));
    Random random(trial_seed, Purpose::trajectory);
    for (Index i = 0; i < tested; ++i) {
      const Index other = i + random.below(std::ssize(labels) - i);
      std::swap(sequences[i], sequences[other]);
      std::swap(labels[i], labels[other]);
    }
    model.fit(std::span(sequences).subspan(tested), std::span(labels).subspan(tested));
    double right = 0;
    for (Index i = 0; const Index label : model.predict(std::span(sequences).first(tested)))
      right += label == labels[i++] ? 1 : 0;
    return right / real(tested);
  }

  Matrix series_;
  std::vector<ConstView> sequences_;
  std::vector<Index> labels_;
};

}  // namespace

std::shared_ptr<const Experiment> make_supervised_experiment(const Study& study) {
  asked_measures(study, {});
  require(study.protocol == "none", "only the forecast experiment has protocols");
  if (study.experiment == "regress") return std::make_shared<RegressionExperiment>(study.series);
  require(study.series.has_value(), "the classify experiment needs a series");
  return std::make_shared<ClassificationExperiment>(*study.series);
}

}  // namespace millpond
