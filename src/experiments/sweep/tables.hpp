#pragma once

#include <filesystem>

#include "millpond/experiments/grid.hpp"

namespace millpond {

using ResultReader = std::function<GridResult(Index point, Index trial)>;

/// Writes trials.csv, summary.csv and any histogram.csv, holding one point in memory at a time.
void write_sweep_tables(const Grid& grid, const ResultReader& read,
                        const std::filesystem::path& folder);

}  // namespace millpond
