#pragma once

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

  Index columns() const { return std::ssize(centre); }
  double apply(double value, Index c) const { return (value - centre[c]) / spread[c]; }
  double undo(double value, Index c) const { return value * spread[c] + centre[c]; }
  void apply(ConstView rows, View scaled) const;

  Value store() const { return {{"centre", centre}, {"spread", spread}}; }
  static Scaling restore(const Value& stored);
};

}  // namespace millpond
