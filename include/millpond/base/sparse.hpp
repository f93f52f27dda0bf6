#pragma once

#include "millpond/base/matrix.hpp"
#include "millpond/base/value.hpp"

namespace millpond {

/// A square matrix in compressed sparse rows: the entries of row r are those from starts[r] up to
/// starts[r + 1]. Entries at one position add up.
struct SparseMatrix {
  Integers starts{0};
  Integers columns;
  Vector values;

  Index size() const { return std::ssize(starts) - 1; }

  /// Builds the matrix row by row: `add` to the open row, then `end_row`.
  void add(Index column, double value);
  void end_row();

  static SparseMatrix from_dense(ConstView dense);
  Matrix to_dense() const;
  /// Its rows have their columns in rising order, with entries at one position added.
  SparseMatrix transposed() const;

  /// Throws unless the three arrays agree and every value is finite.
  void check() const;
  static SparseMatrix from_value(const Value& value);
  Value to_value() const;
};

/// The largest modulus of an eigenvalue, to a relative error under 1e-8.
double spectral_radius(const SparseMatrix& matrix);

}  // namespace millpond
