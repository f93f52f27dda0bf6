#include "tasks/forecasting/roles.hpp"

#include <algorithm>

#include "base/checks.hpp"
#include "base/statistics.hpp"

namespace millpond::forecasting {

Roles::Roles(const ForecasterOptions& options, Index column_count)
    : columns(column_count), drivers(options.drivers) {
  Range::count(1, limits::channels).check("the number of columns", columns);
  for (const Index c : drivers) Range::count(0, columns - 1).check("a driver column", c);
  for (const Index c : options.inferred)
    Range::count(0, columns - 1).check("an inferred column", c);
  for (Index c = 0; c < columns; ++c) {
    const Index as_driver = std::ranges::count(drivers, c);
    const Index as_inferred = std::ranges::count(options.inferred, c);
    require(as_driver + as_inferred <= 1, "column ", c, " is given a role twice");
    if (as_driver == 0) outputs.push_back(c);
    if (as_driver + as_inferred == 0) fed_back.push_back(c);
  }
  require(!outputs.empty(), "every column is a driver, so there is nothing to forecast");
  require(inputs() > 0, "every column is inferred, so the loop has nothing to read");
}

bool is_parameter(std::span<const ConstView> series, Index column) {
  return series.size() > 1 && std::ranges::all_of(series, [&](const ConstView& rows) {
           return column < rows.cols && Moments(column_of(rows, column)).deviation() == 0;
         });
}

ObservedRows observed_rows(ConstView series, const Roles& roles) {
  ObservedRows rows{0, 0};
  for (const Index c : roles.outputs) {
    Index first = 0, end = series.rows;
    while (first < end && std::isnan(series(first, c))) ++first;
    while (end > first && std::isnan(series(end - 1, c))) --end;
    if (first < end) rows = {std::max(rows.first, first), std::max(rows.end, end)};
  }
  return rows.end > 0 ? rows : ObservedRows{0, series.rows};
}

}  // namespace millpond::forecasting
