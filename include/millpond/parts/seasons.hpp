#pragma once

#include "millpond/base/matrix.hpp"

namespace millpond {

/// The length in steps of the strongest season in any column, or 1 if there is none. A long one
/// need not be whole: weekly data have 52.18 steps to a year. NaN is a missing value.
double find_period(ConstView series, Index longest = 400);

}  // namespace millpond
