#pragma once

#include "millpond/experiments/search.hpp"

namespace millpond::tuning {

/// Tries the best settings again with twice the units, for as long as that clearly pays, and adds
/// the trials that it did pay for.
void grow(const Objective& objective, Index most_units, std::vector<Trial>& trials);

}  // namespace millpond::tuning
