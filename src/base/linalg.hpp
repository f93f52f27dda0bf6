#pragma once

#include <complex>
#include <optional>

#include "millpond/base/random.hpp"

// Dense factorisations. Every matrix is row-major, and several right-hand sides are the rows of
// one matrix. LAPACK runs on one thread, since a threaded one rounds differently.

namespace millpond {

/// Overwrites the lower triangle of the symmetric `matrix` with L, where matrix = L Lᵀ. Reads only
/// that triangle. False if the matrix is not positive definite to working precision.
bool cholesky(View matrix);

/// x ← L⁻¹ x and x ← L⁻ᵀ x for each row x of `sides`, with L the lower triangle of `lower`.
void solve_lower(ConstView lower, View sides);
void solve_lower_transposed(ConstView lower, View sides);

/// As `solve_lower`, and several times as fast for dozens of rows.
void solve_many_lower(ConstView lower, View sides);

/// x ← (L Lᵀ)⁻¹ x
inline void solve_factored(ConstView lower, View sides) {
  solve_lower(lower, sides);
  solve_lower_transposed(lower, sides);
}

/// x ← A⁻¹ x for each row x of `sides`, by LU with partial pivoting. False if A is singular.
/// Overwrites A.
bool solve_symmetric_by_lu(View symmetric, View sides);

/// Takes from row `last` its parts along the orthonormal rows before it, makes it a unit vector
/// unless nothing is left, and returns the length that was left. Gram-Schmidt, twice over.
double orthonormalise(View rows, Index last);

/// From the uniform (Haar) distribution.
Matrix random_orthogonal(Index size, Random& random);

/// matrix = Σ values[i] · left.row(i)ᵀ · right.row(i), with values falling.
struct Svd {
  Matrix left;
  Vector values;
  Matrix right;
};
Svd svd(ConstView square);

/// The eigenvalue of largest modulus, and a unit vector y with yᵀ A = λ yᵀ.
struct Eigenpair {
  std::complex<double> value;
  std::vector<std::complex<double>> row_vector;
};
Eigenpair dominant_eigenpair(Matrix square);
double largest_eigenvalue_modulus(Matrix square);

}  // namespace millpond
