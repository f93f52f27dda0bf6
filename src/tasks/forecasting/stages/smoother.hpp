#pragma once

#include <span>

#include "millpond/tasks/forecaster.hpp"
#include "tasks/forecasting/stages/growth_curve.hpp"

namespace millpond::forecasting {

/// Follows the level, slope and season of one column by exponential smoothing, so that the
/// reservoir is left only what they do not explain. It looks only backward, which lets it run in a
/// closed loop.
///
///     expected = level + φ slope + season;   error = value − expected
///     level += φ slope + α error;   slope = φ slope + α β error;   season += (1 − α) γ error
class Smoother {
 public:
  /// Chooses α, β, γ and φ, and how to start, for the least squared error over `values`.
  Smoother(Trend trend, double period, std::span<const double> values);

  /// Its running state is kept by the caller, in so many numbers.
  Index memory_size() const;
  /// Readies `memory` for the first of `values`. They give the starting season and slope.
  void start(std::span<const double> values, std::span<double> memory) const;
  static double expected(std::span<const double> memory) { return memory[0]; }
  void update(double error, std::span<double> memory) const;

  static void move_level(double amount, std::span<double> memory);
  /// What it leaves of each value.
  Vector errors(std::span<const double> values) const;

  Vector rates() const;
  static Smoother with_rates(Trend trend, double period, const Vector& rates);

 private:
  Smoother(Trend trend, double period) : trend_(trend), period_(period) {}
  Index phases() const;
  std::span<double> terms_in(std::span<double> memory) const;
  void step(double error, std::span<double> memory, double next_season) const;

  Trend trend_;
  double period_;
  double alpha_ = 0;
  double beta_ = 0;
  double gamma_ = 0;
  double phi_ = 1;
  double opening_ = 3;  // the values that give the first level
  GrowthCurve curve_;   // which gives the slope, if the trend is saturating
};

}  // namespace millpond::forecasting
