#pragma once

#include "millpond/base/value.hpp"

namespace millpond::detection {

/// Flags a change from one row to the next that is far larger than is usual in training. Reservoirs
/// spread such a point thin, and in a short series it spoils their idea of the usual.
struct Leaps {
  /// For each channel: twice the largest change in a typical eighth of the series.
  Vector limits;

  static Leaps fit(ConstView scaled);
  /// Raises the scores, which have a row for each channel. `last` holds the row before, or NaN.
  void mark(ConstView scaled, std::span<double> last, View by_channel) const;
};

}  // namespace millpond::detection
