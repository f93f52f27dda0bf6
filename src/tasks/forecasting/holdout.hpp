#pragma once

#include "parts/readout/ridge_path.hpp"
#include "tasks/forecasting/model.hpp"
#include "tasks/forecasting/plan.hpp"

namespace millpond::forecasting {

/// How one closed-loop forecast, or the mean of several, compared with held-out rows.
struct Outcome {
  /// What ranks it; higher is better. Over a horizon, it is minus the `Plan::loss`. With none, it
  /// is a smooth count of the valid steps, which gives part credit for errors near the threshold
  /// and extrapolates the growth of an error that never reached it.
  double merit = 0;
  /// Steps before the normalised error passed 0.4, or the forecast ended.
  double valid_steps = 0;
  /// The share of forecasts that were still valid at their end.
  double outlasted = 0;
  /// Mean absolute errors, in training deviations: over the horizon, and at the first step.
  double error = 0;
  double first_error = 0;
  double squared_error = 0;
  /// What it cost.
  double steps = 0;

  void add(const Outcome& other, double weight = 1);
};

/// A loop fitted, at every ridge, to all but the last rows of a series, and ready to forecast those
/// rows from several origins. The series must outlive it.
class Holdout {
 public:
  Holdout(const Reservoir& reservoir, const ForecasterOptions& options,
          std::span<const ConstView> series, const Fold& fold, bool wants_path);
  Holdout(const Holdout&) = delete;
  Holdout& operator=(const Holdout&) = delete;

  /// Without one, as for a Window or a filter, it is fitted once.
  const RidgePath* path() const { return path_ ? &*path_ : nullptr; }
  const Model& fitted() const { return *fitted_; }
  Index origins() const { return std::ssize(origins_); }
  /// Origins are numbered so that any first few are spread out. With no horizon, the forecast goes
  /// on until it fails.
  Outcome outcome(Head head, Index origin, std::optional<Index> horizon) const;
  /// Whether free runs from a few origins, and from the plan's trying histories, do not run away.
  bool is_stable(Head head, const Plan& plan);

 private:
  /// The held-out end of one series.
  struct Tail {
    ConstView series;
    Scaling scaling;  // of the outputs
    Matrix truth;
    Matrix drivers;
  };
  struct Origin {
    Index tail;
    Index row;  // the first held-out row that it forecasts
    State state;
  };
  void add_tail(ConstView series, Index rows, State state, Index origin_rows, Index count,
                bool has_own_scale);

  Loop loop_;
  std::vector<Tail> tails_;  // that of the last series first
  std::optional<RidgePath> path_;
  std::shared_ptr<const Model> fitted_;
  std::vector<Origin> origins_;
  std::vector<Origin> starts_;  // of the free runs, once they are needed
};

}  // namespace millpond::forecasting
