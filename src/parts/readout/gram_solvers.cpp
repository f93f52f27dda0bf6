#include "parts/readout/gram_solvers.hpp"

#include <algorithm>

#include "base/checks.hpp"
#include "base/parallel.hpp"
#include "parts/readout/conditioning.hpp"

namespace millpond {
namespace {

/// The lower triangle of [1 X Y]ᵀ[1 X Y], with the ridge added.
Matrix ridged_gram(Examples& examples, double ridge) {
  const Centring& centring = examples.centring();
  Matrix gram = empty_gram(centring.width());
  examples.scan([&](ConstView rows) { add_to_gram(rows, gram); });
  if (!centring.intercept) gram(0, 0) = 1;
  for (Index j = 1; j < centring.unknowns(); ++j) gram(j, j) += ridge;
  return gram;
}

View system_of(Matrix& gram, const Centring& centring) {
  return gram.slice_rows(0, centring.unknowns()).slice_cols(0, centring.unknowns());
}

Matrix sides_of(const Matrix& gram, const Centring& centring) {
  return Matrix(
      gram.slice_rows(centring.unknowns(), centring.outputs).slice_cols(0, centring.unknowns()));
}

/// For each output, the row [Aᵀr − λw | ‖r‖²], where r = y − Aw.
Matrix residual_sums(Examples& examples, ConstView solution, double ridge) {
  constexpr Index band = 16;     // rows that stay in the first-level cache between their two uses
  constexpr Index share = 2048;  // rows to a task; fixed, so that threads do not change the sums
  const Index unknowns = solution.cols;
  const Index outputs = solution.rows;
  Matrix total(outputs, unknowns + 1);
  const auto sums_over = [&](ConstView rows) {
    Matrix sums(outputs, unknowns + 1);
    Vector residuals(band);
    in_pieces(rows.rows, band, [&](Index first, Index count) {
      const ConstView examples_now = rows.slice_rows(first, count);
      for (Index o = 0; o < outputs; ++o) {
        dot_rows(examples_now.slice_cols(0, unknowns), solution.row(o), residuals);
        for (Index r = 0; r < count; ++r) {
          residuals[r] = examples_now(r, unknowns + o) - residuals[r];
          sums(o, unknowns) += residuals[r] * residuals[r];
        }
        add_rows(examples_now.slice_cols(0, unknowns), residuals, sums.row(o), sums.row(o));
      }
    });
    return sums;
  };
  examples.scan([&](ConstView rows) {
    const Index step = std::max(share, 64 * outputs);
    std::vector<Matrix> parts((rows.rows + step - 1) / step);
    const ThreadLimit limit(rows.rows * rows.cols * outputs < 1'000'000 ? 1 : 0);
    parallel_for(std::ssize(parts), [&](Index i) {
      parts[i] = sums_over(rows.slice_rows(i * step, std::min(step, rows.rows - i * step)));
    });
    for (const Matrix& part : parts) add_scaled(1, part, total);
  });
  for (Index o = 0; o < outputs; ++o) {
    add_scaled(-ridge, solution.row(o).subspan(1), total.row(o).subspan(1, unknowns - 1));
  }
  return total;
}

}  // namespace

Readout solve_normal_equations(Examples& examples, double ridge) {
  Matrix gram = ridged_gram(examples, ridge);
  const Centring& centring = examples.centring();
  examples.release();
  Matrix solution = sides_of(gram, centring);
  const View system = system_of(gram, centring);
  for (Index r = 0; r < system.rows; ++r) {
    require_finite_sums(system.row(r).first(r + 1));
    for (Index c = 0; c < r; ++c) system(c, r) = system(r, c);
  }
  if (!solve_symmetric_by_lu(system, solution) || !all_finite(solution)) {
    throw SingularSystem("the normal equations are singular; use the stable solver or a ridge");
  }
  return centring.readout(solution, ridge);
}

std::optional<Readout> solve_by_refinement(Examples& examples, double ridge) {
  constexpr int most_passes = 12;
  Matrix gram = ridged_gram(examples, ridge);
  const Centring& centring = examples.centring();
  const Index unknowns = centring.unknowns();
  Vector lengths(centring.width());
  for (Index j = 0; j < centring.width(); ++j) lengths[j] = std::sqrt(gram(j, j));
  const View lower = system_of(gram, centring);
  if (!all_finite(lengths) || !cholesky(lower)) return std::nullopt;

  // An eigenvalue no larger than the rounding in the Gram matrix may really be zero.
  const double smallest = smallest_singular_value(lower, lengths);
  const Index terms = std::max({unknowns, examples.rows() / kernels::gram_depth, Index{256}});
  if (!(smallest * smallest > 4 * epsilon * std::sqrt(real(terms)))) return std::nullopt;

  Matrix solution = sides_of(gram, centring);
  solve_factored(lower, solution);
  double last_excess = 0;
  for (int pass = 0; pass < most_passes; ++pass) {
    Matrix sums = residual_sums(examples, solution, ridge);
    const View step = sums.view().slice_cols(0, unknowns);
    solve_lower(lower, step);
    // A row of `step` now has the length ‖A(w − w*)‖. Wedin's bound gives its allowance.
    double excess = 0;
    for (Index o = 0; o < centring.outputs; ++o) {
      double weighted = 0;
      for (Index j = 0; j < unknowns; ++j) weighted += std::pow(lengths[j] * solution(o, j), 2);
      const double allowed = 4 * epsilon *
                             (std::sqrt(weighted) + lengths[unknowns + o] +
                              std::sqrt(sums(o, unknowns) * real(unknowns)) / smallest);
      if (allowed > 0) excess = std::max(excess, norm(step.row(o)) / allowed);
    }
    solve_lower_transposed(lower, step);
    for (Index o = 0; o < centring.outputs; ++o) add_scaled(1, step.row(o), solution.row(o));
    if (!all_finite(solution)) break;
    const double rate = pass == 0 ? 1 : excess / last_excess;
    if (excess * std::min(1.0, 4 * rate) <= 1) return centring.readout(solution, ridge);
    if (pass > 0 && rate > 0.5) break;
    last_excess = excess;
  }
  return std::nullopt;
}

}  // namespace millpond
