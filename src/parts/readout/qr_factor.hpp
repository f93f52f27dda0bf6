#pragma once

#include "parts/readout/examples.hpp"

namespace millpond {

/// The triangular factor of [1 X Y] for the centred examples so far. It holds all that any ridge
/// regression on them needs, in memory that does not grow with their number.
class QrFactor {
 public:
  explicit QrFactor(Centring centring);
  /// Takes in every example, then releases them.
  static QrFactor of(Examples& examples);

  void add(ConstView centred_rows);

  /// The solution by back substitution, unless the ridged problem is near numerical rank
  /// deficiency.
  std::optional<Readout> solve_if_full_rank(double ridge) const;
  /// ‖[1 X] w − y‖² over these examples, summed over the rows w of `solution`.
  double squared_error(ConstView solution) const;

  /// Singular values under this fraction of the largest may be rounding error.
  double rank_tolerance() const;
  const Centring& centring() const { return centring_; }
  Index rows() const { return rows_; }
  /// Rᵀ
  ConstView lower() const { return lower_; }

  /// Without the centring.
  Value store() const { return {{"lower", lower_}, {"rows", rows_}}; }
  static QrFactor restore(const Value& stored, const Centring& centring);

 private:
  Centring centring_;
  Matrix lower_;
  Index rows_ = 0;
};

/// Sets the first column of `solution` to suit the rest, given the first row of R.
void fit_intercepts(std::span<const double> first_row, View solution);

}  // namespace millpond
