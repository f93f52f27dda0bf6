#pragma once

#include <functional>
#include <span>

#include "millpond/base/matrix.hpp"

namespace millpond {

/// Advances a point, in place, by step number `step` of a map.
using Map = std::function<void(Index step, std::span<double> point)>;

/// The largest `count` exponents per step, by Benettin's method with central differences. The first
/// tenth of the steps only lets the directions settle.
Vector lyapunov_exponents(const Map& map, Vector point, Index count, Index steps);

}  // namespace millpond
