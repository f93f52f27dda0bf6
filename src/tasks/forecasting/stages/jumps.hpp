#pragma once

#include <span>

#include "millpond/base/matrix.hpp"

// Tells the jumps of a column from its ordinary steps. NaN is a missing value throughout.

namespace millpond::forecasting {

/// Of those that are there.
Vector sizes_of(std::span<const double> steps);

/// Twice the largest ordinary step. Steps are not ordinary if they are few and stand well clear of
/// the rest; sharp dynamics and heavy tails give sizes that thin out by degrees instead.
double limit_for(std::span<const double> steps);

/// From each value that is there to the next, across any short gap.
Vector steps_across_gaps(std::span<const double> values);

/// As if each such step beyond the limit had not been taken.
Vector without_jumps(std::span<const double> values, double limit);

}  // namespace millpond::forecasting
