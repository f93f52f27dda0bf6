#include "parts/readout/qr_factor.hpp"

#include <algorithm>

#include "base/checks.hpp"
#include "base/parallel.hpp"
#include "base/tall_factors.hpp"
#include "parts/readout/conditioning.hpp"

namespace millpond {
namespace {

constexpr Index rows_per_fold = 256;

}  // namespace

QrFactor::QrFactor(Centring centring)
    : centring_(std::move(centring)), lower_(centring_.width(), centring_.width()) {}

QrFactor QrFactor::of(Examples& examples) {
  QrFactor factor(examples.centring());
  examples.scan([&](ConstView rows) { factor.add(rows); });
  factor.centring_ = examples.centring();
  examples.release();
  return factor;
}

void QrFactor::add(ConstView centred_rows) {
  fold_into_qr(lower_, centred_rows);
  rows_ += centred_rows.rows;
  require_finite_sums(lower_);
}

double QrFactor::rank_tolerance() const { return epsilon * std::max(16.0, std::sqrt(real(rows_))); }

std::optional<Readout> QrFactor::solve_if_full_rank(double ridge) const {
  const Index features = centring_.features;
  const Index outputs = centring_.outputs;
  // Without its first row and column, the factor is that of the exactly centred problem.
  Matrix ridged(lower().slice_rows(1, features + outputs).slice_cols(1, features + outputs));
  in_pieces(ridge > 0 ? features : 0, rows_per_fold, [&](Index first, Index count) {
    const Index rest = ridged.rows() - first;
    Matrix penalty(count, rest);
    for (Index j = 0; j < count; ++j) penalty(j, j) = std::sqrt(ridge);
    fold_into_qr(ridged.slice_rows(first, rest).slice_cols(first, rest), penalty);
  });
  const ConstView system = ridged.slice_rows(0, features).slice_cols(0, features);
  Vector lengths(features);
  for (Index j = 0; j < features; ++j) lengths[j] = norm(system.row(j));
  if (!(smallest_singular_value(system, lengths) > rank_tolerance() * std::sqrt(real(features)))) {
    return std::nullopt;
  }
  Matrix solution(outputs, 1 + features);
  const View weights = solution.view().slice_cols(1, features);
  copy(ridged.slice_rows(features, outputs).slice_cols(0, features), weights);
  solve_lower_transposed(system, weights);
  fit_intercepts(column_of(lower_, 0), solution);
  return centring_.readout(solution, ridge);
}

double QrFactor::squared_error(ConstView solution) const {
  double total = 0;
  for (Index o = 0; o < solution.rows; ++o) {
    Vector errors(lower_.row(solution.cols + o).begin(), lower_.row(solution.cols + o).end());
    scale(-1, errors);
    add_rows(lower_.slice_rows(0, solution.cols), solution.row(o), errors, errors);
    total += dot(errors, errors);
  }
  return total;
}

QrFactor QrFactor::restore(const Value& stored, const Centring& centring) {
  require_shape("the factor", stored["lower"].matrix(), centring.width(), centring.width());
  QrFactor factor(centring);
  require_finite("the factor", factor.lower_ = stored["lower"].matrix());
  factor.rows_ = stored["rows"].integer();
  Range::count(0, Index{1} << 60).check("rows", factor.rows_);
  return factor;
}

void fit_intercepts(std::span<const double> first_row, View solution) {
  if (first_row[0] == 0) return;
  for (Index o = 0; o < solution.rows; ++o) {
    solution(o, 0) = (first_row[solution.cols + o] -
                      dot(first_row.subspan(1, solution.cols - 1), solution.row(o).subspan(1))) /
                     first_row[0];
  }
}

}  // namespace millpond
