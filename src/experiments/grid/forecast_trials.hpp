#pragma once

#include "base/checks.hpp"
#include "experiments/grid/activation_tap.hpp"
#include "millpond/experiments/grid.hpp"
#include "millpond/parts/systems.hpp"
#include "millpond/tasks/forecaster.hpp"

namespace millpond {

/// What the trials of a forecast study are, wherever they run: their settings, data and measures.
class ForecastTrials {
 public:
  enum class Integrator { exact, tutorial };
  enum class Criterion { automatic, paper, normalised };

  /// The settings of a trial that are not the model's.
  struct Options {
    std::string system = "lorenz";
    std::optional<double> dt;
    Integrator integrator = Integrator::exact;
    Index training_steps = 5000;
    Index forecast_steps = 1250;
    Criterion criterion = Criterion::automatic;
    std::optional<double> threshold;
    std::optional<double> lyapunov_exponent;
  };

  struct Setup {
    Options trial;
    Value system_settings;
    Forecaster model;
    Seed seed;
  };

  struct Wanted {
    bool nrmse, curvature, entropy, histogram;
  };

  /// The paper tests the first channel's error, and counts up to the first bad row. Otherwise it
  /// is valid time.
  struct Test {
    bool by_paper;
    double threshold;
  };

  struct Scores {
    Status status = Status::ok;
    double horizon = 0;
    double nrmse = not_a_number;
    double entropy = not_a_number;
    bool capped = false;
  };

  explicit ForecastTrials(const Study& study);

  const Wanted& wants() const { return wants_; }

  Setup read(const Value& settings, Seed trial_seed) const;
  /// Every setting by name, but for the seed.
  Value written(const Setup& setup) const;

  /// Setups with one source and one seed have the same `data`.
  static std::string source(const Setup& setup);
  systems::Trajectory data(const Setup& setup) const;
  Index channels(const Setup& setup) const;
  ConstView training(const Setup& setup, ConstView rows) const;
  ConstView truth(const Setup& setup, ConstView rows) const;

  Test test(const Setup& setup) const;
  static double horizon(const Setup& setup, const systems::Trajectory& data, Index steps);

  std::vector<std::string> measures() const;
  GridResult result(const Scores& scores, const ActivationInputs& record) const;

 private:
  /// Every point forecasts from the same row, whatever its training length.
  Index rows_needed() const { return most_training_ + 1 + most_forecast_; }

  std::optional<Matrix> series_;
  Wanted wants_{};
  Options defaults_;
  Index most_training_ = 0;
  Index most_forecast_ = 0;
};

void list_fields(ForecastTrials::Options& options, Fields& fields);

}  // namespace millpond
