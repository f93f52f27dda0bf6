#pragma once

#include <span>

#include "millpond/base/matrix.hpp"

namespace millpond {

/// The mean and the population deviation of a stream of numbers. NaN is skipped. Equal numbers give
/// exactly that number and exactly 0.
class Moments {
 public:
  Moments() = default;
  explicit Moments(std::span<const double> values);

  /// A weight of 0 skips it.
  void add(double value, double weight);
  void add(double value) { add(value, 1); }
  Index count() const { return count_; }
  /// NaN if there were no numbers.
  double mean() const;
  double deviation() const;
  /// Of the mean; NaN for fewer than two numbers.
  double standard_error() const;

 private:
  Index count_ = 0;
  double weight_ = 0;
  double first_ = 0;
  // Of the differences from that. The wide exponent keeps squares of 1e±200 in range.
  long double sum_ = 0;
  long double squares_ = 0;
};

/// `weights` is empty, or has one for each series.
std::vector<Moments> column_moments(std::span<const ConstView> series,
                                    std::span<const double> weights = {});
inline std::vector<Moments> column_moments(ConstView series) {
  return column_moments({&series, 1});
}

/// Without the columns that are all NaN.
Matrix measured_columns(ConstView rows);

/// The value with this share of them below it, between the two nearest. It reorders them. There
/// must be some, and none may be NaN.
double quantile_in_place(std::span<double> values, double share);

/// Of a few hundred of them, evenly spread; 0 if there are none.
double rough_median(std::span<const double> values);

/// Gives each NaN the value above it or, at the top, its column's first; or 0 if there is none.
void hold_gaps(View rows);

/// Of equals, the first.
Index index_of_largest(std::span<const double> values);

/// Pearson's coefficient; NaN if either is constant.
double correlation(std::span<const double> x, std::span<const double> y);

}  // namespace millpond
