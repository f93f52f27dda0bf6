#pragma once

#include <algorithm>
#include <span>

#include "base/statistics.hpp"
#include "millpond/base/value.hpp"

namespace millpond {

/// A centre and a spread for each column.
struct Scaling {
  Vector centre;
  Vector spread;

  static Scaling identity(Index columns) { return {Vector(columns, 0.0), Vector(columns, 1.0)}; }
  /// Means and deviations. A constant column takes its own size as its spread, or 1 if it is zero.
  /// Throws if a column has no values.
  static Scaling of(std::span<const Moments> columns);

  /// With the mean centre and the mean spread in every column.
  Scaling pooled() const {
    return {Vector(centre.size(), Moments(centre).mean()),
            Vector(spread.size(), Moments(spread).mean())};
  }

  Scaling only(const std::vector<Index>& columns) const;

  Index columns() const { return std::ssize(centre); }
  double apply(double value, Index c) const { return (value - centre[c]) / spread[c]; }
  double undo(double value, Index c) const { return value * spread[c] + centre[c]; }
  void apply(ConstView rows, View scaled) const;

  Value store() const { return {{"centre", centre}, {"spread", spread}}; }
  static Scaling restore(const Value& stored);
};

/// The least and the greatest value of each column, as two rows.
struct Limits {
  Matrix edges;

  static Limits of(std::span<const ConstView> series);
  static Limits restore(const Value& stored, Index columns);

  double width(Index c) const { return edges(1, c) - edges(0, c); }
  /// By a quarter of their width at each end.
  Limits widened() const;
  double nearest(double value, Index c) const {
    return std::clamp(value, edges(0, c), edges(1, c));
  }
};

}  // namespace millpond
