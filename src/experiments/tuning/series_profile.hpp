#pragma once

#include <span>

#include "base/parallel.hpp"
#include "millpond/tasks/forecaster.hpp"

namespace millpond {

/// What a first look at a series shows, which decides what is worth searching.
struct SeriesProfile {
  /// `given` is the series with its outliers. `model` gives the roles of the columns and their
  /// scaling.
  SeriesProfile(std::span<const ConstView> series, std::span<const ConstView> given,
                const Forecaster& model, std::span<const double> expected_periods,
                const Budget& budget);

  Index inputs;
  /// The seasons found, then any other choices that deserve a try.
  std::vector<Periods> periods = std::vector<Periods>(1);
  /// Whether its latest level and that season hold for about as long as a reservoir's forecast.
  bool persists = false;
  /// Whether its mean wanders or grows, beyond what its scatter would explain.
  bool drifts = false;
  /// Whether every column has grown, or shrunk, and then slowed toward a limit.
  bool saturates = false;
  /// Whether a column is often zero, so that its median says little of its rate.
  bool is_intermittent = false;
  /// Whether it swings about its mean many times.
  bool oscillates = false;
  /// 1, then any lesser powers that its values allow and that would change its shape.
  Vector powers{1};

  // From the best of a few plain ESNs.
  double valid_steps = 0;
  double first_error = 1;
  /// Whether only a filter could follow it, as under much noise or between sparse values.
  bool needs_filter = false;

  /// Deterministic and free of noise: it needs no transform, and every digit counts.
  bool is_exact() const { return first_error < 1e-3 && !drifts; }
  /// Forecasts hold for long enough that their valid time means something.
  bool is_predictable() const {
    return is_exact() || needs_filter || (first_error < 0.15 && valid_steps >= 15);
  }
  /// That, and not because of a slow level or a season, which keep even a poor forecast "valid".
  bool is_chaotic() const { return is_predictable() && !drifts && !persists; }

 private:
  void try_pilots(std::span<const ConstView> series, ForecasterOptions options,
                  const Budget& budget);
  void try_filter(std::span<const ConstView> series, ForecasterOptions options);
};

}  // namespace millpond
