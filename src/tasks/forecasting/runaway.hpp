#pragma once

#include <algorithm>

#include "base/checks.hpp"
#include "tasks/scaling.hpp"

namespace millpond::forecasting {

/// The largest distance of a row from the training mean, in training deviations. It is infinite if
/// the row is not finite.
inline double excursion(std::span<const double> row, const Scaling& training) {
  double largest = 0;
  for (Index c = 0; c < std::ssize(row); ++c) {
    const double distance = std::abs(training.apply(row[c], c));
    largest = std::isnan(distance) ? infinity : std::max(largest, distance);
  }
  return largest;
}

/// The largest excursion of any value that is there.
inline double furthest(ConstView rows, const Scaling& training) {
  double largest = 0;
  for (Index t = 0; t < rows.rows; ++t) {
    for (Index c = 0; c < rows.cols; ++c)
      largest = std::max(largest, std::abs(training.apply(rows(t, c), c)));
  }
  return largest;
}

/// The one test of whether a free run has run away. It may follow a trend out of the training
/// range, but no faster than the data left it.
struct Runaway {
  /// In training deviations, at the first step; and the steps after which it is twice that.
  double reach = 10;
  double span = infinity;

  /// For runs that follow these rows.
  static Runaway after(ConstView rows, const Scaling& training, Index span) {
    return {std::max(Runaway().reach, 3 * furthest(rows, training)), real(span)};
  }

  bool is_at(double excursion, Index step) const {
    return excursion > reach * (1 + real(step) / span);
  }
};

/// So far that no trend explains it, and Diverged is thrown.
inline constexpr Runaway blow_up{.reach = 1e6};

}  // namespace millpond::forecasting
