#pragma once

#include "parts/multiscale/scale.hpp"

namespace millpond::detection {

using kernels::point_size;
using multiscale::Floats;

/// Points seen in training, each with the row at which it was seen.
class Recollection {
 public:
  Recollection() = default;
  /// `rows` rise. A point is never compared with those seen within `neighbourhood` of its own row.
  Recollection(const Floats& points, const std::vector<Index>& rows, Index neighbourhood);
  /// As that, but without the few points that seldom recur, since they may be anomalies.
  static Recollection of_usual(const Floats& points, const std::vector<Index>& rows,
                               Index neighbourhood);

  /// To the nearest, or 0 if there is none to compare with. Point i belongs to row first + i
  /// stride.
  void distances(std::span<const float> points, Index first, Index stride,
                 std::span<float> nearest) const;

  Value store() const;
  static Recollection restore(const Value& stored);

 private:
  Index panels() const { return std::ssize(first_rows_); }
  /// The panels from the first up to the second lie in the row's neighbourhood.
  std::pair<Index, Index> near(Index row) const;

  Floats panels_;
  Vector first_rows_;
  Vector last_rows_;
  Index neighbourhood_ = 0;
};

}  // namespace millpond::detection
