#pragma once

#include <cmath>
#include <span>

#include "millpond/base/value.hpp"

namespace millpond {

/// The lengths in steps of a series' seasons, which need not be whole. One number is one season,
/// and 1 is none.
class Periods {
 public:
  Periods(double one = 1) : Periods(Vector{one}) {}
  Periods(std::initializer_list<double> several) : Periods(Vector(several)) {}
  /// Throws unless each is 1, or from 2 to a million.
  explicit Periods(Vector lengths);

  /// Shortest first.
  const Vector& lengths() const { return lengths_; }
  double shortest() const { return lengths_.empty() ? 1 : lengths_.front(); }
  double longest() const { return lengths_.empty() ? 1 : lengths_.back(); }
  /// The longest, unless that does not hold the shortest whole, as a year does not hold its weeks.
  double cycle() const { return std::fmod(longest(), shortest()) == 0 ? longest() : shortest(); }
  bool any() const { return !lengths_.empty(); }
  bool operator==(const Periods&) const = default;

  /// A number, or a list of several.
  static Periods from_value(const Value& value);
  Value to_value() const;

 private:
  Vector lengths_;
};

/// The length in steps of the strongest season in any column, or 1 if there is none. A long one
/// need not be whole: weekly data have 52.18 steps to a year. NaN is a missing value.
double find_period(ConstView series, Index longest = 400);

/// That, with any others that explain what it leaves: a week, a year, or those of `expected`, which
/// a calendar suggests and which need less evidence.
Periods find_periods(ConstView series, std::span<const double> expected = {});

/// The share of a column's variance about its moving average that a season of whole steps explains,
/// as a mean over the columns.
double season_strength(ConstView series, Index period);

/// Whether it is a multiple of 24, or within 1% of 4, 7, 12, 52 or 365.
bool is_calendar_period(double period);

}  // namespace millpond
