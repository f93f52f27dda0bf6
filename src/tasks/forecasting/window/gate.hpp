#pragma once

#include "millpond/base/random.hpp"
#include "tasks/scaling.hpp"

namespace millpond::forecasting {

/// Sorts rows into groups by the nearest of a few centres, which k-means finds.
class Gate {
 public:
  Gate() = default;
  Gate(ConstView rows, Index groups, Random random);

  Index groups() const { return centres_.rows(); }
  Index group_of(std::span<const double> row) const;

  Value store() const { return {{"spreads", spreads_}, {"centres", centres_}}; }
  static Gate restore(const Value& stored, Index columns);

 private:
  double distance(std::span<const double> row, Index group) const;

  Vector spreads_;
  Matrix centres_;
};

}  // namespace millpond::forecasting
