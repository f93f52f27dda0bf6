#pragma once

#include "tasks/forecasting/holdout.hpp"

namespace millpond::forecasting {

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
  /// If false, a ridge that forecasts well and blows up late beats one that is stable but useless.
  bool is_stable_at_any_cost = true;
};

Index total_rows(std::span<const ConstView> series);

/// One fold: the last fifth of the data, within limits.
Plan plan_for_valid_time(const ForecasterOptions& options, std::span<const ConstView> series);
/// Several folds if the series is short, since one would then say little.
Plan plan_for_error(const ForecasterOptions& options, std::span<const ConstView> series,
                    Index horizon);

/// The direct steps that cover the plan's horizon in few and equal blocks, at a modest cost. It is
/// 1 if there are drivers, or if the series or its gaps would leave a fold few examples.
Index direct_steps_for(const ForecasterOptions& options, std::span<const ConstView> series,
                       const Plan& plan);

struct Verdict {
  enum class Kind { sound, unstable, outclassed };
  Kind kind;
  double ridge;
  Outcome outcome;
};

/// Finds the stable ridge of most merit. Ridges race from origin to origin, and the worse half
/// drops out whenever enough steps have been spent. If after a few origins none has half of
/// `merit_to_beat` (which counts only without a horizon), the rest is skipped.
Verdict validate(const Reservoir& reservoir, const ForecasterOptions& options,
                 std::span<const ConstView> series, const Plan& plan, double merit_to_beat = 0);

/// What `ridge = "auto"` means to a Forecaster.
double choose_ridge(const Reservoir& reservoir, const ForecasterOptions& options,
                    std::span<const ConstView> series);

}  // namespace millpond::forecasting
