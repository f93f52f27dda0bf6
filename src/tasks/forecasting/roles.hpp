#pragma once

#include "millpond/tasks/forecaster.hpp"

namespace millpond::forecasting {

/// What each column of a series is to the loop. To predict row t, the network reads the fed-back
/// columns of row t − 1 and then the drivers of row t.
struct Roles {
  Roles() = default;
  /// Throws unless the loop has something to read and something to predict.
  Roles(const ForecasterOptions& options, Index column_count);

  Index inputs() const { return std::ssize(fed_back) + std::ssize(drivers); }

  bool is_closed() const { return std::ssize(fed_back) == columns; }

  bool operator==(const Roles&) const = default;

  Index columns = 0;
  std::vector<Index> fed_back;
  std::vector<Index> drivers;
  std::vector<Index> outputs;  ///< Fed back or inferred, in column order.
};

/// Whether there are several series, and this column is fixed within each.
bool is_parameter(std::span<const ConstView> series, Index column);

/// From where every output has begun, to after the last row that has any.
struct ObservedRows {
  Index first;
  Index end;
  Index count() const { return end - first; }
};
ObservedRows observed_rows(ConstView series, const Roles& roles);

}  // namespace millpond::forecasting
