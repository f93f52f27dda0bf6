#pragma once

#include "millpond/experiments/panel_tuning.hpp"
#include "tasks/panel/method.hpp"

namespace millpond::panel {

/// Those that a fair share of the tracks show, and that a typical one holds twice.
Periods shared_periods(std::span<const Track> tracks, Index typical_rows,
                       std::span<const double> expected);

/// The first so many candidates are the naive and the seasonal naive baselines.
inline constexpr Index baseline_count = 2;

std::vector<Method> candidates(const PanelOptions& options, const Periods& periods, Index horizon,
                               Index typical_rows);

}  // namespace millpond::panel
