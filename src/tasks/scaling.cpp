#include "tasks/scaling.hpp"

#include <cmath>

#include "base/checks.hpp"

namespace millpond {

Scaling Scaling::of(std::span<const Moments> columns) {
  Scaling scaling;
  for (const Moments& column : columns) {
    require(column.count() > 0, "column ", scaling.columns(), " (counting from 0) has no values");
    const double size = column.mean() == 0 ? 1 : std::abs(column.mean());
    scaling.centre.push_back(column.mean());
    scaling.spread.push_back(column.deviation() > 0 ? column.deviation() : size);
  }
  return scaling;
}

void Scaling::apply(ConstView rows, View scaled) const {
  for (Index r = 0; r < rows.rows; ++r) {
    for (Index c = 0; c < rows.cols; ++c) scaled(r, c) = apply(rows(r, c), c);
  }
}

Scaling Scaling::restore(const Value& stored) {
  Scaling scaling{stored["centre"].numbers(), stored["spread"].numbers()};
  require_channels("spread", as_row(scaling.spread), scaling.columns());
  require_finite("centre", as_row(scaling.centre));
  for (const double spread : scaling.spread) Range::above(0).check("spread", spread);
  return scaling;
}

Scaling Scaling::only(const std::vector<Index>& columns) const {
  Scaling some;
  for (const Index c : columns) {
    some.centre.push_back(centre[c]);
    some.spread.push_back(spread[c]);
  }
  return some;
}

Limits Limits::of(std::span<const ConstView> series) {
  Matrix edges(2, series.front().cols, not_a_number);
  for (const ConstView& rows : series) {
    for (Index t = 0; t < rows.rows; ++t) {
      for (Index c = 0; c < rows.cols; ++c) {
        edges(0, c) = std::fmin(edges(0, c), rows(t, c));
        edges(1, c) = std::fmax(edges(1, c), rows(t, c));
      }
    }
  }
  return {edges};
}

Limits Limits::restore(const Value& stored, Index columns) {
  Limits limits{stored.matrix()};
  require_shape("limits", limits.edges, 2, columns);
  for (Index c = 0; c < columns; ++c) require(limits.width(c) >= 0, "the limits are out of order");
  return limits;
}

Limits Limits::widened() const {
  Limits wider = *this;
  for (Index c = 0; c < edges.cols(); ++c) {
    wider.edges(0, c) -= width(c) / 4;
    wider.edges(1, c) += width(c) / 4;
  }
  return wider;
}

}  // namespace millpond
