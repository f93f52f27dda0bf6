#pragma once

#include "millpond/parts/embedding.hpp"
#include "tasks/forecasting/roles.hpp"

namespace millpond::forecasting {

/// More fed-back columns than this make a filter too slow to learn.
inline constexpr Index most_filtered_columns = 6;

/// Those worth trying under a filter, cheap and likely ones first. Where columns are few, they may
/// not be the whole state, and most have a memory.
std::vector<Embedding> embeddings_for(ConstView series, const Roles& roles, Index most_units,
                                      Seed seed);

}  // namespace millpond::forecasting
