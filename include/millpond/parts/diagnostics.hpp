#pragma once

#include "millpond/base/matrix.hpp"

// What a reservoir's states say about it. States are (time, units), and may as well have been
// measured on a physical system.

namespace millpond {

/// Rényi's quadratic entropy of each row: −ln[(1/N²) Σ_i Σ_j G(r_j − r_i)], where G is the normal
/// density whose deviation is 0.3 times that of the row. NaN for a constant or non-finite row.
Vector state_entropy(ConstView states);

}  // namespace millpond
