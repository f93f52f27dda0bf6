#pragma once

#include "tasks/panel/method.hpp"

namespace millpond::panel {

/// How a panel's errors compare with their scales.
struct Widths {
  static constexpr Index levels = 200;

  /// Errors grow as the steps ahead to this power.
  double growth = 0.5;
  /// Entry k holds k / levels of them at the first step. Empty if there were too few to tell.
  Vector multiples;

  /// Each row is one forecast's errors over their scales, with NaN where there is none.
  static Widths of(ConstView ratios);
  double multiple(double level) const;
};

/// A track's forecast before its drivers' effects are put back.
struct Blend {
  Vector values;
  /// What its errors should be in proportion to, but for their growth with the step.
  Vector scales;
};

/// At each step, the weighted mean of the middle half of the forecasts that are not empty. With
/// none, it repeats the last value.
Blend blend(std::span<const Vector> forecasts, std::span<const double> weights, const Track& track,
            Index steps);

/// The weights that a track gives the methods.
Vector weights_for(const Track& track, std::span<const Method> methods, const Vector& usual);

struct Model {
  Common common;
  std::vector<Method> methods;
  Vector weights;
  Widths widths;
};

}  // namespace millpond::panel
