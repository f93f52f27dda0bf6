#pragma once

#include <string>
#include <vector>

#include "millpond/base/value.hpp"

namespace millpond {

/// One setting that a search varies, as a function of a place between 0 and 1.
struct Dimension {
  std::string name;
  /// If there are any, the value is one of these. Otherwise it is a number from `low` to `high`.
  Value::List choices = {};
  double low = 0;
  double high = 1;
  bool log = false;
  bool whole = false;
  /// Places under this give exactly 0, and places within `top_share` of 1 give exactly `high`.
  double zero_share = 0;
  double top_share = 0;
  /// If it names a setting, this applies only while that has one of the values, as text.
  struct Condition {
    std::string setting = {};
    std::vector<std::string> values = {};
    bool is_met_by(const Value& value) const;
  } only_with = {};
  /// If it names a setting, this is one channel's factor in it. The factors only share that
  /// setting out: their geometric mean is taken off.
  std::string shares = {};
  /// Whether each of its choices must be tried, as those that a user lists are.
  bool is_exhaustive = false;

  Value value_at(double place) const;
  /// The place whose value is nearest.
  double place_of(const Value& value) const;
};

}  // namespace millpond
