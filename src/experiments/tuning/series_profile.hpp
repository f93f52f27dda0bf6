#pragma once

#include <span>

#include "base/parallel.hpp"
#include "millpond/tasks/forecaster.hpp"

namespace millpond {

/// What a first look at a series shows, which decides what is worth searching.
struct SeriesProfile {
  /// `model` gives the roles of the columns, and nothing else.
  SeriesProfile(std::span<const ConstView> series, const Forecaster& model, const Budget& budget);

  Index inputs;
  /// The strongest season, then any others that deserve a try; 1 stands for none.
  Vector periods{1};
  /// Whether its latest level and that season hold for about as long as a reservoir's forecast.
  bool persists = false;
  /// Whether its mean wanders or grows, beyond what its scatter would explain.
  bool drifts = false;
  /// 1, then any lesser powers that its values allow and that would change its shape.
  Vector powers{1};

  // From the best of a few plain ESNs.
  double valid_steps = 0;
  double first_error = 1;

  /// Deterministic and free of noise: it needs no transform, and every digit counts.
  bool is_exact() const { return first_error < 1e-3 && !drifts; }
  /// Forecasts hold for long enough that their valid time means something.
  bool is_predictable() const { return is_exact() || (first_error < 0.15 && valid_steps >= 15); }
  /// That, and not because of a slow level or a season, which keep even a poor forecast "valid".
  bool is_chaotic() const { return is_predictable() && !drifts && !persists; }

 private:
  void try_pilots(std::span<const ConstView> series, ForecasterOptions options,
                  const Budget& budget);
};

}  // namespace millpond
