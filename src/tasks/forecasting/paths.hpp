#pragma once

#include "tasks/forecasting/average.hpp"

namespace millpond::forecasting {

struct PathsWanted {
  /// What the paths go with: the average's own forecast, or one from a history that is not known.
  ConstView forecast;
  /// A row for each step. With none, the drivers stay as they last were.
  ConstView drivers;
  Index count;
  Seed seed = 0;
};

/// False if no member has kept its errors.
bool can_sample(const Average& average);

/// Each row is a path: a copy of one member, stepped with errors drawn from those that it made in
/// training. It holds the steps end to end.
Matrix sample_paths(const Average& average, const Calibration& calibration,
                    const PathsWanted& wanted);

/// Holds `level` of such paths at each step, as near their middle as keeps the forecast inside.
Interval interval_of_paths(const Average& average, const Calibration& calibration,
                           ConstView forecast, ConstView drivers, double level);

/// How many paths of so many steps take about that long, within limits.
Index affordable_paths(const Average& average, Index steps, double seconds, Index fewest,
                       Index most);

/// How far the spread of paths is toward the width of the data, from 0 to 1. It stays near 0 unless
/// that spread starts far below the width and is bounded by it, as with chaos.
double saturation(double spread, double first_spread, double deviation);

}  // namespace millpond::forecasting
