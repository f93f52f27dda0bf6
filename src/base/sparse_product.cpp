#include "base/sparse_product.hpp"

#include <algorithm>
#include <numeric>

#include "base/checks.hpp"
#include "base/vector_ops.hpp"

namespace millpond {

using kernels::slice_rows;

SparseProduct::SparseProduct(const SparseMatrix& matrix) {
  constexpr double dense_from = 0.3;
  const Index size = matrix.size();
  if (real(matrix.values.size()) > dense_from * real(size) * real(size)) {
    dense_columns_ = Matrix(size, padded_size(size));
    copy(transposed(matrix.to_dense()), dense_columns_.view().slice_cols(0, size));
  } else if (!matrix.values.empty() && !lay_out_windows(matrix)) {
    lay_out_sorted(matrix);
  }
}

bool SparseProduct::lay_out_windows(const SparseMatrix& matrix) {
  constexpr size_t fewest_entries_per_window = 3;
  const auto each_entry = [&](Index first_row, const auto& visit) {
    for (Index r = first_row; r < std::min(first_row + slice_rows, matrix.size()); ++r) {
      const auto lane = static_cast<std::int32_t>(r - first_row);
      for (Index k = matrix.starts[r]; k < matrix.starts[r + 1]; ++k) {
        visit(matrix.columns[k] - lane, lane, matrix.values[k]);
      }
    }
  };
  // The latest window at each start, shifted because a start can be negative.
  std::vector<Index> window_at(matrix.size() + slice_rows, -1);
  Integers starts;
  Integers depths;
  Vector values;
  for (Index first_row = 0; first_row < matrix.size(); first_row += slice_rows) {
    const Index first_window = std::ssize(starts);
    each_entry(first_row, [&](std::int32_t start, Index lane, double value) {
      Index& window = window_at[start + slice_rows];
      if (window < first_window) {
        window = std::ssize(starts);
        starts.push_back(start);
        values.resize(values.size() + slice_rows);
      }
      values[window * slice_rows + lane] += value;
    });
    depths.push_back(static_cast<std::int32_t>(std::ssize(starts) - first_window));
    if (starts.size() * fewest_entries_per_window > matrix.values.size()) return false;
  }
  window_starts_ = std::move(starts);
  depths_ = std::move(depths);
  values_ = Matrix(as_row(values));
  return true;
}

void SparseProduct::lay_out_sorted(const SparseMatrix& matrix) {
  const Index size = matrix.size();
  const auto degree = [&](Index r) { return matrix.starts[r + 1] - matrix.starts[r]; };
  std::vector<Index> order(size);
  std::ranges::iota(order, 0);
  std::ranges::stable_sort(order, std::greater(), degree);
  for (Index first = 0; first < size; first += slice_rows) depths_.push_back(degree(order[first]));

  values_ = Matrix(std::reduce(depths_.begin(), depths_.end(), Index{0}), slice_rows);
  wide_columns_.resize(values_.size());
  sorted_positions_.resize(padded_size(size));
  std::ranges::iota(sorted_positions_, 0);
  Index first_group = 0;
  for (Index position = 0; position < size; ++position) {
    const Index r = order[position];
    const Index lane = position % slice_rows;
    sorted_positions_[r] = position;
    for (Index k = 0; k < degree(r); ++k) {
      values_(first_group + k, lane) = matrix.values[matrix.starts[r] + k];
      wide_columns_[(first_group + k) * slice_rows + lane] = matrix.columns[matrix.starts[r] + k];
    }
    if (lane == slice_rows - 1) first_group += depths_[position / slice_rows];
  }
  if (size <= Index{std::numeric_limits<std::uint16_t>::max()}) {
    narrow_columns_.assign(wide_columns_.begin(), wide_columns_.end());
    wide_columns_ = {};
  }
}

kernels::Slices SparseProduct::slices() const {
  const auto if_any = [](const auto& items) { return items.empty() ? nullptr : items.data(); };
  return {.count = std::ssize(depths_),
          .depths = depths_.data(),
          .values = values_.data(),
          .window_starts = if_any(window_starts_),
          .narrow_columns = if_any(narrow_columns_),
          .wide_columns = wide_columns_.data(),
          .sorted_positions = sorted_positions_.data()};
}

void SparseProduct::add_to(std::span<double> sums, std::span<const double> x,
                           std::span<double> scratch) const {
  if (dense_columns_.size() > 0) return add_rows(dense_columns_, x, sums, sums);
  kernels::active().add_sparse_product(slices(), x.data(), sums.data(), scratch.data());
}

}  // namespace millpond
