#pragma once

#include <limits>
#include <span>
#include <string_view>

#include "millpond/base/matrix.hpp"

namespace millpond {

/// The values that an argument may take. NaN and infinity are in no range.
struct Range {
  double low = -std::numeric_limits<double>::infinity();
  double high = std::numeric_limits<double>::infinity();
  bool excludes_low = false;

  static constexpr Range at_least(double low) { return {.low = low}; }
  static constexpr Range above(double low, double high = std::numeric_limits<double>::infinity()) {
    return {low, high, true};
  }
  static constexpr Range count(Index low, Index high) {
    return {static_cast<double>(low), static_cast<double>(high)};
  }

  void check(std::string_view name, double value) const;
  void check(std::string_view name, Index value) const { check(name, static_cast<double>(value)); }
};

/// The position of `name` among `known`. Otherwise throws, suggesting the nearest.
Index find_name(std::string_view what, std::string_view name,
                std::span<const std::string_view> known);

}  // namespace millpond
