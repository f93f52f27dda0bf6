#pragma once

#include <span>

#include "millpond/base/fields.hpp"
#include "millpond/base/limits.hpp"
#include "millpond/experiments/backtest.hpp"
#include "millpond/experiments/search.hpp"
#include "millpond/tasks/classifier.hpp"
#include "millpond/tasks/forecaster.hpp"
#include "millpond/tasks/regressor.hpp"

namespace millpond {

enum class Goal {
  automatic,   ///< Chosen from the data and the horizon.
  valid_time,  ///< The steps before a forecast fails.
  error,       ///< The error over the horizon.
  climate,     ///< A long free run that keeps the data's deviations and spectrum; then skill.
};

struct TuneOptions {
  /// The most units that the model may have, over all of its reservoirs. Empty means the size of
  /// `reservoir` if one is given, or else 300; for a forecaster, 300 in each that it averages, or
  /// more on exact data where that pays.
  std::optional<Index> units = {};
  /// Empty chooses by the size of the data: about ten seconds' worth on 5,000 rows.
  std::optional<Index> trials = {};
  /// For all of it: the first look at the data, the search and the final fit.
  std::optional<double> seconds = {};
  Index batch = 8;
  Seed seed = 0;
  /// The steps ahead that matter. Empty, or longer than forecasts stay valid, tunes a predictable
  /// series for valid time.
  std::optional<Index> horizon = {};
  Goal goal = Goal::automatic;
  /// The seasons that a calendar suggests, in steps. They need less evidence than others.
  Vector expected_periods = {1};
  /// One to start from, in place of an ESN. It keeps its size.
  ReservoirPtr reservoir = {};
  /// For any option of the model: a value that fixes it, a list of choices, or {from, to, log}.
  /// To fix an option whose value is a list, such as `drivers`, give it as the only choice.
  Value settings = {};

  // As in SearchOptions.
  Progress progress = {};
  decltype(SearchOptions::evaluate) evaluate = {};
};

struct Tuning {
  /// Fitted to the whole series, with intervals if there were enough rows to calibrate them.
  Forecaster model;
  SearchResult search;
  /// The trial that each member of the model comes from. Any baselines follow those members.
  std::vector<Index> chosen;
  /// As `ForecastObjective::horizon`.
  std::optional<Index> horizon;
  /// Over the last rows, of what the search chose without having seen them.
  Backtest backtest;
  /// Those that were found, whether or not the model takes them off.
  Periods seasons;
};

/// Scores settings by closed-loop forecasts from several origins near the end of the series, after
/// fitting on what comes before. The ridge is not searched: one factorisation serves every value.
class ForecastObjective final : public Objective {
 public:
  /// The series must outlive it.
  ForecastObjective(std::span<const ConstView> series, const TuneOptions& options);

  const Space& space() const override;
  std::vector<Value> first_guesses() const override;
  /// Measures "valid_steps", "outlasted" (the share of forecasts that were valid to their end),
  /// "error" and "first_error" (in training deviations).
  Trial evaluate(const Value& settings, std::optional<double> score_to_beat = {}) const override;

  /// The horizon over which the score is minus the log of the error, raised a little for each
  /// degree of freedom of the readout. Empty if it is the log of the valid time.
  std::optional<Index> horizon() const;
  Index default_trials() const;
  /// The best of the trials, or an average of several, fitted to the whole series. Throws if none
  /// of them is sound.
  Forecaster best_model(const std::vector<Trial>& trials) const;
  /// That, with its intervals and its verdict.
  Tuning finish(SearchResult found, Index most_members = limits::units) const;

 private:
  struct Setup;
  std::shared_ptr<const Setup> setup_;
};

/// Searches the activation function together with the other settings, and fits the best.
/// Without `seconds`, the result is the same on any number of threads.
Tuning tune(std::span<const ConstView> series, const TuneOptions& options = {});
Tuning tune(ConstView series, const TuneOptions& options = {});

template <class Model>
struct SupervisedTuning {
  /// Fitted to all of the data.
  Model model;
  SearchResult search;
  /// The trials that the model is made of.
  std::vector<Index> chosen;
};

/// The same search for the other tasks. A trial's score is minus the log of its `validate` loss.
/// Where sequences are few, the units are shared among up to eight classifiers, which are averaged.
SupervisedTuning<Regressor> tune_regressor(std::span<const ConstView> inputs,
                                           std::span<const ConstView> targets,
                                           const TuneOptions& options = {});
SupervisedTuning<Classifier> tune_classifier(std::span<const ConstView> sequences,
                                             std::span<const Index> labels,
                                             const TuneOptions& options = {});

/// What those two maximise. The numbers that the views point to must outlive them.
std::shared_ptr<const Objective> regression_objective(std::span<const ConstView> inputs,
                                                      std::span<const ConstView> targets,
                                                      const TuneOptions& options = {});
std::shared_ptr<const Objective> classification_objective(std::span<const ConstView> sequences,
                                                          std::span<const Index> labels,
                                                          const TuneOptions& options = {});

/// The budget of `options`, for running `search` on an objective.
SearchOptions search_options(const TuneOptions& options, Index default_trials);

/// The centres and the density of a histogram of what the activation of the model's (first) ESN is
/// given over a series, as two columns.
Matrix activation_inputs(const Forecaster& model, ConstView series);

void list_fields(TuneOptions& options, Fields& fields);

}  // namespace millpond
