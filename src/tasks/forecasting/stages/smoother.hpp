#pragma once

#include <span>

#include "millpond/tasks/forecaster.hpp"
#include "tasks/forecasting/stages/growth_curve.hpp"

namespace millpond::forecasting {

/// Follows the level, slope and seasons of one column by exponential smoothing, so that the
/// reservoir is left only what they do not explain. It looks only backward, which lets it run in a
/// closed loop.
///
///     expected = level + φ slope + season;   error = value − expected
///     level += φ slope + α error;   slope = φ slope + α β error;   season += (1 − α) γ error
class Smoother {
 public:
  /// Chooses α, β, γ and φ, and how to start, for the least squared error over `values`.
  Smoother(Trend trend, const Periods& periods, std::span<const double> values);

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
  static Smoother with_rates(Trend trend, const Periods& periods, const Vector& rates);

 private:
  /// A fixed Fourier series, and a learned correction for each phase. They lie in the memory.
  struct Season {
    double period;
    Index phases;
    Index corrections;
    Index terms;
    Index end;
    double gamma = 0;
  };

  Smoother(Trend trend, const Periods& periods);
  double fixed_seasons(std::span<const double> memory, double step) const;
  void step(double error, std::span<double> memory, double next_fixed) const;

  Trend trend_;
  std::vector<Season> seasons_;
  double alpha_ = 0;
  double beta_ = 0;
  double phi_ = 1;
  double opening_ = 3;  // the values that give the first level
  GrowthCurve curve_;   // which gives the slope, if the trend is saturating
};

}  // namespace millpond::forecasting
