#include <algorithm>

#include "base/fields.hpp"
#include "experiments/tuning/space_builder.hpp"
#include "millpond/experiments/tune.hpp"
#include "tasks/regression/model.hpp"

namespace millpond {
namespace {

bool takes(const Reservoir& reservoir, Index inputs) try {
  return reservoir.build(inputs) != nullptr;
} catch (const std::invalid_argument&) {
  return false;
}

/// A classifier starts from a Multiscale, unless the settings name an option that only an ESN has.
template <class Model>
ReservoirPtr first_reservoir(const TuneOptions& options) {
  const auto suits_multiscale = [](const Value::Entry& wish) {
    return Classifier().settings().find(wish.first) != nullptr;
  };
  if (!std::is_same_v<Model, Classifier> || options.reservoir ||
      !std::ranges::all_of(options.settings.map(), suits_multiscale))
    return starting_reservoir(options);
  return std::make_shared<Multiscale>();
}

/// Scores a Regressor or a Classifier by minus the log of its validation loss.
template <class Model, class Targets>
class SupervisedObjective final : public Objective {
 public:
  SupervisedObjective(std::span<const ConstView> inputs, std::span<const Targets> targets,
                      const TuneOptions& options)
      : inputs_(inputs.begin(), inputs.end()),
        targets_(targets.begin(), targets.end()),
        base_(*first_reservoir<Model>(checked(options))),
        pools_statistics_(classifies && base_.reservoir()->settings()["kind"] == Multiscale::kind) {
    require(!inputs.empty() && !targets.empty(), "there is no sequence to tune on");
    require(!options.horizon, "horizon applies only to forecasts");
    const Index units = options.units.value_or(base_.reservoir()->units());
    SpaceBuilder builder(options.settings);
    if (!options.reservoir) {
      constexpr Index sequences_per_unit = 7;
      const Index worth_fitting = std::max<Index>(std::ssize(inputs) / sequences_per_unit, 30);
      if (classifies && !builder.is_wished("units") && !pools_statistics_)
        members_ = std::clamp<Index>(std::lround(real(units) / real(worth_fitting)), 1, 8);
      builder.fix("units", units / members_);
      builder.fix("seed", options.seed);
      if (pools_statistics_ && !options.units) members_ = 3;
    }
    // What is fed back makes more channels, so those are then not scaled one by one.
    const Dimension::Condition no_feedback{"feedback", {Value(false).describe()}};
    if constexpr (!classifies) {
      const bool is_free =
          !options.reservoir || takes(*options.reservoir, inputs[0].cols + targets[0].cols);
      builder.offer(
          {.name = "feedback", .choices = is_free ? Value::List{false, true} : Value::List{false}});
    }
    builder.offer_reservoir(*base_.reservoir(), Aim::supervised_loss, inputs.front().cols,
                            classifies ? Dimension::Condition() : no_feedback);
    if (!pools_statistics_) {
      builder.offer({.name = "include_inputs", .choices = {false, true}});
      builder.offer({.name = "include_squares", .choices = {false, true}});
      if (classifies) builder.offer({.name = "segments", .low = 1, .high = 5, .whole = true});
    }
    space_ = builder.finish(
        [&](const Value& settings) { require_within(*base_.with(settings).reservoir(), units); });
  }

  const Space& space() const override { return space_; }

  std::vector<Value> first_guesses() const override {
    const Value plain{
        {"segments", 3}, {"include_inputs", true}, {"include_squares", false}, {"feedback", false}};
    std::vector<Value> guesses =
        base_.reservoir()->first_guesses(Duty::supervised, inputs_.front().cols);
    for (Value& guess : guesses) guess = plain.with(guess);
    if (!classifies && !guesses.empty())
      guesses.push_back(guesses.front().with({{"feedback", true}}));
    return guesses;
  }

  Trial evaluate(const Value& settings, std::optional<double>) const override {
    Trial trial{space_.fixed.with(settings), Trial::Status::failed, -infinity};
    try {
      const RidgeScore scored = base_.with(trial.settings).validate(inputs_, targets_);
      trial.settings.set("ridge", scored.ridge);
      return {trial.settings,
              Trial::Status::ok,
              -std::log(scored.loss + epsilon * epsilon),
              {{"loss", scored.loss}}};
    } catch (const NumericalFailure& error) {
      trial.failure = error.what();
      return trial;
    }
  }

  SupervisedTuning<Model> tune(const TuneOptions& options) const {
    const Index default_trials = pools_statistics_ ? 16 : 96;
    SearchResult found = search(*this, search_options(options, default_trials));
    std::vector<Index> chosen;
    for (Index i = 0; i < std::ssize(found.trials); ++i) {
      if (found.trials[i].status == Trial::Status::ok) chosen.push_back(i);
    }
    if (chosen.empty()) throw NumericalFailure("every trial failed: " + found.trials[0].failure);
    // A loop is more fragile than a plain map, so it must do much better to be worth it.
    const auto merit = [&](Index i) {
      const Value* feedback = found.trials[i].settings.find("feedback");
      return found.trials[i].score - (feedback != nullptr && feedback->flag() ? std::log(4) : 0);
    };
    std::ranges::stable_sort(chosen, std::greater(), merit);
    Model model = finish(found.trials, chosen, options);
    return {std::move(model), std::move(found), std::move(chosen)};
  }

 private:
  static constexpr bool classifies = std::is_same_v<Model, Classifier>;

  /// Fits the model, and leaves in `ranking` only the trials that it is made of.
  Model finish(const std::vector<Trial>& trials, std::vector<Index>& ranking,
               const TuneOptions& options) const;

  Index members_ = 1;
  std::vector<ConstView> inputs_;
  std::vector<Targets> targets_;
  Model base_;
  bool pools_statistics_;
  Space space_;
};

template <>
Classifier SupervisedObjective<Classifier, Index>::finish(const std::vector<Trial>& trials,
                                                          std::vector<Index>& ranking,
                                                          const TuneOptions& options) const {
  ranking.resize(std::min(members_, std::ssize(ranking)));
  std::vector<Classifier> members;
  for (const Index i : ranking) {
    Value settings = trials[i].settings;
    if (!members.empty()) settings.set("seed", derive_seed(options.seed, Purpose::member, i));
    members.push_back(base_.with(settings));
  }
  return Classifier::average(members).fit(inputs_, targets_);
}

/// The refit on all the rows is another loop than the one that was validated, and may not hold.
template <>
Regressor SupervisedObjective<Regressor, ConstView>::finish(const std::vector<Trial>& trials,
                                                            std::vector<Index>& ranking,
                                                            const TuneOptions&) const {
  for (const Index i : ranking) {
    Regressor model = base_.with(trials[i].settings).fit(inputs_, targets_);
    const double allowed = 4 * std::exp(-trials[i].score) + 1e-6;
    if (model.options().feedback &&
        !(regression::free_running_loss(model.stream(), {inputs_, targets_}) <= allowed))
      continue;
    ranking = {i};
    return model;
  }
  ranking = {ranking.front()};
  return base_.with(trials[ranking.front()].settings).fit(inputs_, targets_);
}

}  // namespace

std::shared_ptr<const Objective> regression_objective(std::span<const ConstView> inputs,
                                                      std::span<const ConstView> targets,
                                                      const TuneOptions& options) {
  return std::make_shared<SupervisedObjective<Regressor, ConstView>>(inputs, targets, options);
}

std::shared_ptr<const Objective> classification_objective(std::span<const ConstView> sequences,
                                                          std::span<const Index> labels,
                                                          const TuneOptions& options) {
  return std::make_shared<SupervisedObjective<Classifier, Index>>(sequences, labels, options);
}

SupervisedTuning<Regressor> tune_regressor(std::span<const ConstView> inputs,
                                           std::span<const ConstView> targets,
                                           const TuneOptions& options) {
  return SupervisedObjective<Regressor, ConstView>(inputs, targets, options).tune(options);
}

SupervisedTuning<Classifier> tune_classifier(std::span<const ConstView> sequences,
                                             std::span<const Index> labels,
                                             const TuneOptions& options) {
  return SupervisedObjective<Classifier, Index>(sequences, labels, options).tune(options);
}

}  // namespace millpond
