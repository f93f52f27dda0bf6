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

}  // namespace millpond
