#pragma once

#include <vector>

#include "millpond/base/matrix.hpp"

// Summaries of tall data that take it a block of rows at a time. They use all threads, and their
// bits do not depend on how many there are.

namespace millpond {

/// The sum of rowsᵀ · rows.
class Gram {
 public:
  explicit Gram(Index cols);
  void add(ConstView rows);
  /// As `add` of the transpose.
  void add_columns(ConstView columns);
  /// The sums are in the lower triangle; what lies above the diagonal is junk.
  View lower() { return sums_.slice_rows(0, cols_).slice_cols(0, cols_); }
  /// The same, with the junk replaced by the mirror image.
  View symmetric();

 private:
  Index cols_;
  Matrix sums_;
  std::vector<Matrix> packed_;  // for each thread
};

/// Householder QR. If `lower` is Rᵀ for the rows so far (at first, zero), it becomes Rᵀ for those
/// and `rows` together.
void fold_into_qr(View lower, ConstView rows);

}  // namespace millpond
