#pragma once

#include <cstdint>
#include <span>

#include "base/kernels/kernels.hpp"
#include "millpond/base/sparse.hpp"

namespace millpond {

/// A sparse matrix laid out for vector instructions, in the quickest of three ways.
///
/// - Windows: the rows of a slice read adjacent columns, so one load fetches a source for each.
///   That suits the default topology, rings and banded matrices.
/// - Sorted: rows are sorted by their number of entries, and each source is fetched by itself.
/// - Dense.
class SparseProduct {
 public:
  explicit SparseProduct(const SparseMatrix& matrix);

  /// Vectors are padded to whole slices.
  static Index padded_size(Index size) {
    return (size + kernels::slice_rows - 1) / kernels::slice_rows * kernels::slice_rows;
  }
  /// A window may overhang x, so x also needs a guard of finite numbers at each end.
  static Index guarded_size(Index size) { return padded_size(size) + 2 * kernels::slice_rows; }
  static std::span<double> inside_guards(std::span<double> guarded) {
    return guarded.subspan(kernels::slice_rows, guarded.size() - 2 * kernels::slice_rows);
  }

  /// sums += A x, for three separate padded vectors.
  void add_to(std::span<double> sums, std::span<const double> x, std::span<double> scratch) const;

  /// For a kernel that takes in a matrix of windows itself. All null in any other layout.
  kernels::Slices windows() const { return window_starts_.empty() ? kernels::Slices{} : slices(); }

  kernels::Slices slices() const;

 private:
  bool lay_out_windows(const SparseMatrix& matrix);
  void lay_out_sorted(const SparseMatrix& matrix);

  Matrix dense_columns_;
  Integers depths_;
  Matrix values_;
  Integers window_starts_;
  std::vector<std::uint16_t> narrow_columns_;  // half the traffic, wherever they suffice
  std::vector<std::uint32_t> wide_columns_;
  std::vector<std::uint32_t> sorted_positions_;
};

}  // namespace millpond
