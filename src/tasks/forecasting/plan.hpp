#pragma once

#include "tasks/forecasting/roles.hpp"
#include "tasks/forecasting/runaway.hpp"

namespace millpond::forecasting {

/// Which rows of the last series a Holdout keeps from the fit.
struct Fold {
  Index rows;
  /// Origins are spread over the first so many of those.
  Index origin_rows;
  Index origins;
  /// The same share of each of the others is held out too, and the origins are shared out.
  bool is_of_every_series = false;
};

/// How a loop is to be judged on the end of its training data.
struct Plan {
  /// Latest first. Each is fitted afresh.
  std::vector<Fold> folds;
  /// Judge by the error over so many steps. Empty judges by how long forecasts stay valid.
  std::optional<Index> horizon;
  /// How long a free run must stay near the data.
  Index stable_steps = 0;
  double least_ridge = 1e-32;
  double most_ridge = 1e300;
  /// The rows that a flexible readout's luck is weighed against.
  Index rows_of_evidence = 1;
  /// Judge by squared errors, which ask for the mean. Absolute ones ask for the median.
  bool is_squared = false;
  /// Whether the series keeps to its range, so that a run must too.
  bool is_steady = false;
  /// The share by which later histories may swing wider or narrower than the series has yet.
  double strain = 0;

  /// Over the horizon. The first step counts apart, or a long horizon would drown it.
  double loss(double error, double first_error, double squared_error) const;
  Runaway runaway(ConstView outputs, const Scaling& scaling) const;
  /// Stretches from all along the series, strained by turns each way.
  std::vector<Matrix> trying_histories(ConstView series) const;
};

/// How often its quickest output swings from well below its mean to well above.
Index count_turns(ConstView series, const Roles& roles);

Index total_rows(std::span<const ConstView> series);

/// One fold: the last fifth of the data, within limits.
Plan plan_for_valid_time(const ForecasterOptions& options, std::span<const ConstView> series);
/// Several folds if the series is short, since one would then say little. Rows that are kept back
/// from it for later count as one.
Plan plan_for_error(const ForecasterOptions& options, std::span<const ConstView> series,
                    Index horizon, Index rows_kept_back = 0);

/// The direct steps that cover the plan's horizon in few and equal blocks, at a modest cost. It is
/// 1 if the series or its gaps would leave a fold few examples.
Index direct_steps_for(const ForecasterOptions& options, std::span<const ConstView> series,
                       const Plan& plan);

}  // namespace millpond::forecasting
