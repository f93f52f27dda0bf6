#include "tasks/forecasting/filter/measurements.hpp"

#include <algorithm>

#include "base/parallel.hpp"
#include "tasks/forecasting/filter/hindsight.hpp"

namespace millpond::forecasting {

Measurements::Measurements(const Loop& loop, ConstView series)
    : loop_(loop), memories_(series.rows, loop.stages.memory_size()) {
  Vector memory = loop.stages.start(series.slice_rows(0, std::min(series.rows, loop.opening_rows)));
  Matrix seen(series);
  for (Index t = 0; t < series.rows; ++t) {
    loop.stages.observe(seen.row(t), memory);
    std::ranges::copy(memory, memories_.row(t).begin());
  }
  std::vector<Index> columns = loop.roles.fed_back;
  columns.append_range(loop.roles.drivers);
  rows_ = some_columns(seen, columns);
  hold_gaps(
      rows_.view().slice_cols(std::ssize(loop.roles.fed_back), std::ssize(loop.roles.drivers)));
}

// In pieces that overlap, so that memory stays flat.
Matrix Measurements::smoothed(const Dynamics& dynamics) const {
  constexpr Index piece = 6000, margin = 500;
  const Index count = rows_.rows(), columns = dynamics.columns();
  Matrix result(count, columns);
  parallel_for((count + piece - 1) / piece, [&](Index i) {
    const Index first = std::max<Index>(i * piece - margin, 0);
    const ConstView rows =
        rows_.slice_rows(first, std::min((i + 1) * piece + margin, count) - first);
    const Hindsight hindsight(dynamics, rows, Hindsight(dynamics, rows).points);
    Vector row(loop_.roles.columns);
    for (Index t = i * piece; t < std::min((i + 1) * piece, count); ++t) {
      const auto values = hindsight.points.row(t - first).last(columns);
      for (Index c = 0; c < columns; ++c) row[loop_.roles.fed_back[c]] = values[c];
      for (Index d = columns; d < rows.cols; ++d)
        row[loop_.roles.drivers[d - columns]] = rows_(t, d);
      loop_.stages.invert(row, memories_.row(t));
      for (Index c = 0; c < columns; ++c) result(t, c) = row[loop_.roles.fed_back[c]];
    }
  });
  return result;
}

}  // namespace millpond::forecasting
