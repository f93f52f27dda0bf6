#pragma once

#include "parts/readout/ridge_path.hpp"
#include "tasks/forecasting/loop.hpp"

namespace millpond::forecasting {

/// How one closed-loop forecast, or the mean of several, compared with held-out rows.
struct Outcome {
  /// Steps before the normalised error passed 0.4, or the rows ran out.
  double valid_steps = 0;
  /// A smooth count of those steps that can rank any two forecasts: it gives part credit for errors
  /// near the threshold, and extrapolates the growth of an error that never reached it.
  double reach = 0;
  /// The share of forecasts that were still valid when the rows ran out.
  double outlasted = 0;
};

/// A loop fitted, at every ridge, to all but the last rows of a series, and ready to forecast those
/// rows from several origins. The series must outlive it.
class Holdout {
 public:
  /// Holds out `rows` of the last series, and spreads up to `origins` origins over them.
  Holdout(const Reservoir& reservoir, const ForecasterOptions& options,
          std::span<const ConstView> series, Index rows, Index origins);
  Holdout(const Holdout&) = delete;
  Holdout& operator=(const Holdout&) = delete;

  /// Powers of 100 within `range` that give different readouts, largest first.
  Vector ridges(double least, double most) const;
  Readout readout(double ridge) const { return path_->readout(ridge); }

  Index origins() const { return std::ssize(origins_); }
  /// Origins are numbered so that any first few are spread out.
  Outcome outcome(const Readout& readout, Index origin) const;
  /// Whether free runs of `steps` from a few origins stay anywhere near the data.
  bool is_stable(const Readout& readout, Index steps) const;

 private:
  struct Origin {
    Index row;  // the first held-out row that it forecasts
    Runner runner;
  };

  Loop loop_;
  ConstView truth_;
  Matrix drivers_;
  std::optional<RidgePath> path_;
  std::vector<Origin> origins_;
};

struct RidgeChoice {
  double ridge = 0;
  Outcome outcome;
  bool is_stable = false;
};

/// The stable ridge of the longest reach. Ridges race: the worse half drops out whenever enough
/// steps have been spent. If none is stable, gives the largest.
RidgeChoice race_ridges(const Holdout& holdout, const Vector& ridges, Index stable_steps);

/// The number of rows to hold out from the last series: a fifth of all the data, within limits.
Index rows_to_hold_out(const ForecasterOptions& options, std::span<const ConstView> series);

/// What `ridge = "auto"` means to a Forecaster.
double choose_ridge(const Reservoir& reservoir, const ForecasterOptions& options,
                    std::span<const ConstView> series);

}  // namespace millpond::forecasting
