#pragma once

#include <span>

#include "base/checks.hpp"
#include "millpond/base/value.hpp"

namespace millpond::forecasting {

/// Notices when values that kept to one level in training have left it, and then finds the new one.
/// The sign is that their running mean strays further than it ever did and came back from.
class LevelWatch {
 public:
  static constexpr Index memory_size = 2;
  static constexpr Index fewest_values = 24;

  /// One that never acts.
  LevelWatch() = default;
  /// It never acts either if the values do not keep returning to their middle.
  LevelWatch(std::span<const double> values, double period);

  /// How much to add to the level, given a value from which the level so far has been taken.
  double correction(double value, std::span<double> memory) const;
  /// Whether such a value is so far out that only a runaway explains it.
  bool is_astray(double value) const { return std::abs(value - centre_) > 100 * reach_; }

  /// Whether it would never act on the values that it was made from.
  bool is_idle() const { return is_idle_; }

  Value store() const { return Vector{rate_, centre_, limit_, reach_}; }
  static LevelWatch restore(const Value& stored);

 private:
  double rate_ = 0;
  double centre_ = 0;
  double limit_ = infinity;  // of the running mean
  double reach_ = infinity;  // of the values
  bool is_idle_ = true;
};

}  // namespace millpond::forecasting
