#pragma once

#include "millpond/base/execution.hpp"
#include "millpond/experiments/backtest.hpp"
#include "millpond/tasks/panel.hpp"

namespace millpond {

struct PanelOptions {
  /// The steps ahead that matter. Empty takes a season, or a tenth of a typical series.
  std::optional<Index> horizon = {};
  std::vector<Index> drivers = {};
  /// The most that a pooled method may have.
  Index units = 600;
  Seed seed = 0;
  /// Empty finds the seasons.
  std::optional<Periods> period = {};
  /// The seasons that a calendar suggests, in steps.
  Vector expected_periods = {1};
  /// With this, there is no search: it is fitted to each series or to all, whichever does better.
  std::optional<Forecaster> only = {};
  Progress progress = {};
};
void list_fields(PanelOptions& options, Fields& fields);

/// Forecasts of the last rows of a sample of the series. Each half of those is forecast with the
/// weights and widths that the other half chose. Errors are absolute, over each series' mean change
/// from one season to the next.
struct PanelBacktest {
  /// The model, then the naive and the seasonal naive baselines.
  std::vector<Backtest::Method> methods;
  const Backtest::Method& best() const { return best_of(methods); }
  /// Each series that was tested and the model's error on it, worst first.
  std::vector<std::pair<Index, double>> by_series;
  /// For each forecast and step, the least level whose interval held the truth; NaN if unknown.
  Matrix levels_needed;
  Vector coverage(double level) const;
};

struct PanelTuning {
  PanelForecaster model;
  Index horizon;
  Periods seasons;
  struct Method {
    std::string name;
    double error;
    double weight;
  };
  std::vector<Method> methods;
  PanelBacktest backtest;
};

/// Tuning in parts, so that its methods can be tried elsewhere. The result does not depend on the
/// order or the ids of the series.
class PanelSearch {
 public:
  PanelSearch(std::shared_ptr<const Panel> panel, const PanelOptions& options);

  Index methods() const;
  /// That method's forecast of each held-out stretch, as a row; NaN where it has none.
  Matrix evaluate(Index method) const;
  /// Given what `evaluate` gave for each, or nothing to have that done here.
  PanelTuning finish(std::vector<Matrix> forecasts = {}) const;

 private:
  struct Setup;
  std::shared_ptr<const Setup> setup_;
};

inline PanelTuning tune_panel(Panel panel, const PanelOptions& options = {}) {
  return PanelSearch(std::make_shared<const Panel>(std::move(panel)), options).finish();
}

}  // namespace millpond
