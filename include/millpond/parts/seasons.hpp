#pragma once

#include "millpond/base/matrix.hpp"

namespace millpond {

/// The length in steps of the strongest season in any column, or 1 if there is none. A long one
/// need not be whole: weekly data have 52.18 steps to a year. NaN is a missing value.
double find_period(ConstView series, Index longest = 400);

/// Whether it is a multiple of 24, or within 1% of 4, 7, 12, 52 or 365.
bool is_calendar_period(double period);

}  // namespace millpond
