#pragma once

#include "millpond/base/matrix.hpp"

namespace millpond::multiscale {

/// A reservoir's states lie mostly along a few directions. This evens them out, part of the way.
struct Whitening {
  /// A direction is divided by its variance to this power; 0.5 would make all alike.
  Whitening(ConstView states, double power);

  Vector centre;
  /// Each row takes a centred state to one new coordinate, whose variance is in `variances`. Those
  /// sum to 1, unless the states are constant.
  Matrix axes;
  Vector variances;
};

}  // namespace millpond::multiscale
