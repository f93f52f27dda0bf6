#pragma once

#include <optional>
#include <span>

#include "millpond/base/fields.hpp"
#include "millpond/base/matrix.hpp"
#include "millpond/base/value.hpp"

namespace millpond {

enum class Solver {
  /// As accurate as a QR or SVD solve at any ridge, 0 included.
  stable,
  /// The normal equations by pivoted LU, as the activation study had them. Loses half the digits.
  normal,
};

struct ReadoutOptions {
  /// The λ of ‖XW + b − Y‖² + λ‖W‖², not divided by the number of rows. Empty chooses it on the
  /// last fifth of the rows, then fits them all.
  std::optional<double> ridge = {};
  /// Fit b, which is never penalised.
  bool intercept = true;
  Solver solver = Solver::stable;
};

/// A linear map from features to outputs: Y = XW + b.
class Readout {
 public:
  Readout() = default;
  /// `weights_by_output` is Wᵀ.
  Readout(Matrix weights_by_output, Vector intercept, double ridge);

  Index features() const { return by_output_.cols(); }
  Index outputs() const { return by_output_.rows(); }
  /// (features, outputs)
  Matrix weights() const { return transposed(by_output_); }
  const Vector& intercept() const { return intercept_; }
  /// The ridge that it was fitted with.
  double ridge() const { return ridge_; }

  Matrix predict(ConstView states) const;
  /// One row, with no allocation and nothing checked. Given several rows end to end, it maps each.
  void apply(std::span<const double> features, std::span<double> outputs) const;

  double apply_one(std::span<const double> features, Index output) const;

  static constexpr std::string_view kind = "readout";
  Value store() const;
  static Readout restore(const Value& stored);

 private:
  Matrix by_output_;
  Vector intercept_;
  double ridge_ = 0;
};

/// A ridge, and how badly it did in validation.
struct RidgeScore {
  double ridge;
  double loss;
};

/// Ridge regression. Rows with a NaN among their targets are left out. Where features repeat or
/// are constant, the weights are those of least norm. Working memory stays under 256 MB or eight
/// times features² doubles, whichever is more. `row_weights` is empty, or a column that multiplies
/// each row's squared error.
Readout fit_readout(ConstView states, ConstView targets, const ReadoutOptions& options = {},
                    ConstView row_weights = {});

void list_fields(ReadoutOptions& options, Fields& fields);

}  // namespace millpond
