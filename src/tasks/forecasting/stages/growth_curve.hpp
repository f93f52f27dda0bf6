#pragma once

#include <span>

#include "millpond/base/matrix.hpp"

namespace millpond::forecasting {

/// A series' slope as a quadratic in its level. That is exact for logistic growth and for a steady
/// approach to a limit, and near for curves between. The slope never changes sign.
class GrowthCurve {
 public:
  static constexpr Index size = 6;

  /// One that never moves.
  GrowthCurve() = default;
  GrowthCurve(std::span<const double> values, double period);
  explicit GrowthCurve(std::span<const double> numbers);
  Vector numbers() const { return {first_, span_, steepest_, terms_[0], terms_[1], terms_[2]}; }

  double step_from(double level) const { return slope_at(level + slope_at(level) / 2); }
  /// Whether the values that it was fitted to clearly keep to it, and have slowed toward a limit.
  bool has_saturated() const { return has_saturated_; }

 private:
  double slope_at(double level) const;

  // The terms take and give shares of the way from the first level to the last.
  double first_ = 0;
  double span_ = 1;
  double steepest_ = 0;
  double terms_[3] = {};
  bool has_saturated_ = false;
};

}  // namespace millpond::forecasting
