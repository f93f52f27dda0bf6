#pragma once

#include "experiments/tuning/series_profile.hpp"
#include "experiments/tuning/space_builder.hpp"
#include "millpond/experiments/tune.hpp"
#include "tasks/forecasting/validation.hpp"

namespace millpond::tuning {

/// A series to tune a forecaster for, after a first look at it. The series must outlive it.
struct Problem {
  Problem(std::span<const ConstView> all, const TuneOptions& given);

  Problem(const Problem&) = delete;
  Problem& operator=(const Problem&) = delete;

  TuneOptions options;
  std::vector<ConstView> series;
  /// With the settings that the user has fixed and that shape the data.
  Forecaster base;
  /// The latest rows of each series, with gaps for outliers and none at the very end.
  std::vector<Matrix> cleaned;
  std::vector<ConstView> known;
  SeriesProfile profile;
  /// The last so many are kept from the search, to judge its choice by. It sees the rest.
  Index unseen_rows;
  std::vector<ConstView> searched;
  Index rows;
  /// The most for one reservoir.
  Index units;

  /// The options that decide how many rows can be held out.
  ForecasterOptions shape() const;
  forecasting::Plan plan_for_valid_time() const;
  forecasting::Plan plan_for_error() const;
  /// The reservoir's own first guesses, with the task's settings filled in.
  std::vector<Value> guesses_for(Duty duty, const Value& settings = {}) const;
  /// The most units for an average: 0 if there is to be none.
  Index units_for_an_average() const;
  /// The most for one reservoir, where size may pay: 0 if the user has set a size or a budget.
  Index units_to_grow_to() const;
  /// Whether the user has fixed nothing that a model of another kind could not keep to.
  bool is_free() const;
  /// Whether a long free run should look like the series.
  bool wants_climate(const Forecaster& chosen) const;
  /// What keeps a noisy loop sound on a history that validation never met.
  Value confinement() const;

  /// Begins a space with the size, the reservoir's ranges and the readout's.
  SpaceBuilder begin_space(const forecasting::Plan& plan, double least_noise,
                           double most_noise) const;
  void offer_stages(SpaceBuilder& builder, Value::List trends) const;
  /// Also gives the plan the range of the ridge.
  Space finish_space(SpaceBuilder& builder, forecasting::Plan& plan) const;
};

/// How one kind of series is tuned.
struct Regime {
  /// The split and the goal.
  forecasting::Plan plan;
  Space space = {};
  std::vector<Value> guesses = {};

  /// Whole settings from outside the space, to try as well.
  std::vector<Value> extras = {};
  /// The most units that the best trial may be tried again with, if that is more than it has.
  Index grown_units = 0;

  // The finishing step.
  /// The most units for an average of the best trials. With 0, the best stands alone.
  Index average_units = 0;
  /// The share of the doubtful gap by which a searched candidate must beat a first guess.
  double allowance_for_luck = 0;
  /// The most by which a plain window may trail the best, where the gap is doubtful, and be chosen.
  double allowance_for_window = 0;
  /// Given to the chosen ones only, so that in the search the unstable ones show.
  Value safeguard = {};
};

/// Long windows, with direct steps for the whole horizon. None if the series is too short.
std::vector<Value> window_settings(const Problem& problem, const forecasting::Plan& plan);

/// Filters, for dynamics under noise. None if the user has fixed what they could not keep to.
std::vector<Value> filter_settings(const Problem& problem);

/// Local reservoirs with one readout, in case the columns are a field that is alike everywhere.
std::vector<Value> field_settings(const Problem& problem);

/// Higher is better. It is a logarithm.
double score_of(const forecasting::Outcome& outcome, const forecasting::Plan& plan);

// Each is empty unless it suits the problem, and the first that suits is taken.
std::optional<Regime> exact_dynamics(const Problem& problem);
std::optional<Regime> measured_dynamics(const Problem& problem);
std::optional<Regime> saturating_series(const Problem& problem);
std::optional<Regime> statistical_series(const Problem& problem);

}  // namespace millpond::tuning
