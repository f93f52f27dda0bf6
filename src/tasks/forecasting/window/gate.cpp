#include "tasks/forecasting/window/gate.hpp"

#include <numeric>

#include "base/checks.hpp"
#include "base/vector_ops.hpp"

namespace millpond::forecasting {

Gate::Gate(ConstView rows, Index groups, Random random)
    : spreads_(Scaling::of(column_moments(rows)).spread), centres_(groups, rows.cols) {
  // Each first centre is drawn by its squared distance from the earlier ones, as in k-means++.
  Vector gaps(rows.rows, 1e100);
  for (Index group = 0; group < groups; ++group) {
    double left = random.uniform() * std::reduce(gaps.begin(), gaps.end());
    Index t = 0;
    while (t + 1 < rows.rows && (left -= gaps[t]) > 0) ++t;
    std::ranges::copy(rows.row(t), centres_.row(group).begin());
    for (t = 0; t < rows.rows; ++t) gaps[t] = std::min(gaps[t], distance(rows.row(t), group));
  }
  for (int round = 0; groups > 1 && round < 10; ++round) {
    Matrix sums(groups, rows.cols);
    Vector counts(groups);
    for (Index t = 0; t < rows.rows; ++t) {
      const Index group = group_of(rows.row(t));
      add_scaled(1, rows.row(t), sums.row(group));
      ++counts[group];
    }
    for (Index group = 0; group < groups; ++group) {
      for (Index c = 0; counts[group] > 0 && c < rows.cols; ++c)
        centres_(group, c) = sums(group, c) / counts[group];
    }
  }
}

double Gate::distance(std::span<const double> row, Index group) const {
  double sum = 0;
  for (Index c = 0; c < centres_.cols(); ++c)
    sum += std::pow((row[c] - centres_(group, c)) / spreads_[c], 2);
  return sum;
}

Index Gate::group_of(std::span<const double> row) const {
  std::pair<double, Index> nearest{infinity, 0};
  for (Index group = 0; group < groups(); ++group)
    nearest = std::min(nearest, {distance(row, group), group});
  return nearest.second;
}

Gate Gate::restore(const Value& stored, Index columns) {
  Gate gate;
  gate.spreads_ = stored["spreads"].numbers();
  gate.centres_ = stored["centres"].matrix();
  require(
      gate.groups() > 0 && gate.centres_.cols() == columns && std::ssize(gate.spreads_) == columns,
      "the gate does not fit its rows");
  return gate;
}

}  // namespace millpond::forecasting
