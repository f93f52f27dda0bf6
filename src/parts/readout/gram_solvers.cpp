#include "parts/readout/gram_solvers.hpp"

#include <algorithm>
#include <cmath>

#include "base/checks.hpp"
#include "base/linalg.hpp"
#include "base/parallel.hpp"
#include "base/vector_ops.hpp"
#include "millpond/base/errors.hpp"
#include "parts/readout/conditioning.hpp"
#include "parts/readout/sketch.hpp"

namespace millpond {
namespace {

View system_of(View gram, const Centring& centring) {
  return gram.slice_rows(0, centring.unknowns()).slice_cols(0, centring.unknowns());
}

Matrix sides_of(ConstView gram, const Centring& centring) {
  return Matrix(
      gram.slice_rows(centring.unknowns(), centring.outputs).slice_cols(0, centring.unknowns()));
}

/// For each output, the row [Aᵀr − λw | ... | ‖r‖²], where r = y − Aw.
Matrix residual_sums(Examples& examples, ConstView solution, double ridge) {
  constexpr Index share = 256;  // rows to a task; fixed, so that threads do not change the sums
  const Index unknowns = solution.cols;
  const Index outputs = solution.rows;
  const Index padded = (unknowns + outputs + 7) / 8 * 8;
  // A residual is the product of a whole example with one of these rows.
  Matrix weights(outputs, padded);
  for (Index o = 0; o < outputs; ++o) {
    add_scaled(-1, solution.row(o), weights.row(o).first(unknowns));
    weights(o, unknowns + o) = 1;
  }
  Matrix total(outputs, padded + 8);
  examples.scan(
      [&](ConstView rows) {
        const Index step = share * (1 + outputs / 4);
        std::vector<Matrix> parts((rows.rows + step - 1) / step);
        const ThreadLimit limit(rows.rows * rows.cols * outputs < 3'000'000 ? 1 : 0);
        parallel_for(std::ssize(parts), [&](Index i) {
          parts[i] = Matrix(outputs, total.cols());
          kernels::active().add_gradients(
              {rows.row(i * step).data(), std::min(step, rows.rows - i * step), rows.cols,
               rows.stride, outputs, weights.data(), padded, parts[i].data(), total.cols()});
        });
        for (const Matrix& part : parts) add_scaled(1, part, total);
      },
      outputs < 8 ? Examples::Blocks::small : Examples::Blocks::large);
  for (Index o = 0; o < outputs; ++o) {
    add_scaled(-ridge, solution.row(o).subspan(1), total.row(o).subspan(1, unknowns - 1));
  }
  return total;
}

/// The error in a Gram matrix over so many rows, once its diagonal is scaled to 1.
double gram_rounding(Index unknowns, Index rows) {
  return 4 * epsilon *
         std::sqrt(real(std::max({unknowns, rows / kernels::gram_depth, Index{256}})));
}

Vector root_of_diagonal(ConstView gram) {
  Vector lengths(gram.rows);
  for (Index j = 0; j < gram.rows; ++j) lengths[j] = std::sqrt(gram(j, j));
  return lengths;
}

/// Factors in place, and gives the smallest singular value once the columns are scaled; 0 if the
/// factorisation fails.
double factor_and_measure(View system, const Vector& lengths) {
  return all_finite(lengths) && cholesky(system) ? smallest_singular_value(system, lengths) : 0;
}

/// Whether the Gram matrix of the first `rows` shows that the whole will be too ill-conditioned.
bool is_hopeless(ConstView early, Index rows, const Examples& examples, double ridge) {
  const Index unknowns = early.rows;
  const double share_of_ridge = ridge * real(rows) / real(examples.most_rows());
  // A few rows are always worse conditioned than many.
  const double least =
      gram_rounding(unknowns, examples.most_rows()) / (1 + 100 * real(unknowns) / real(rows));
  const Vector lengths = root_of_diagonal(early);
  if (share_of_ridge > least * std::pow(std::ranges::max(std::span(lengths).subspan(1)), 2))
    return false;
  Matrix system(early);
  add_ridge(system, examples.centring(), share_of_ridge);
  return !(std::pow(factor_and_measure(system, root_of_diagonal(system)), 2) > least);
}

/// As `ridged_gram`, but gives up early on a matrix that could not precondition.
std::optional<Gram> promising_gram(Examples& examples, double ridge) {
  struct Hopeless : std::exception {};
  const Centring& centring = examples.centring();
  const Index wanted = std::max(3 * centring.unknowns(), examples.most_rows() / 50);
  const Index probe = (wanted / kernels::gram_depth + 1) * kernels::gram_depth;
  Index left = 3 * probe < examples.most_rows() ? probe : 0;
  Gram gram(centring.width());
  try {
    examples.scan([&](ConstView rows) {
      const Index early = std::min(left, rows.rows);
      gram.add(rows.slice_rows(0, early));
      left -= early;
      if (early > 0 && left == 0 &&
          is_hopeless(system_of(gram.lower(), centring), probe, examples, ridge))
        throw Hopeless();
      gram.add(rows.slice_rows(early, rows.rows - early));
    });
  } catch (const Hopeless&) {
    return std::nullopt;
  }
  add_ridge(gram.lower(), centring, ridge);
  return gram;
}

}  // namespace

std::optional<Readout> solve_by_refinement(Examples& examples, double ridge) {
  const Sketch sketch = choose_sketch(examples, ridge);
  const int most_passes = sketch.fold == 1 ? 12 : 24;
  std::optional<Gram> sums = sketch.fold == 1 ? promising_gram(examples, ridge)
                                              : ridged_gram(examples, ridge, sketch.fold);
  if (!sums) return std::nullopt;
  const View gram = sums->lower();
  const Centring& centring = examples.centring();
  const Index unknowns = centring.unknowns();
  const Vector lengths = root_of_diagonal(gram);
  const View lower = system_of(gram, centring);
  const double smallest = factor_and_measure(lower, lengths);
  // An eigenvalue no larger than the rounding in the Gram matrix may really be zero.
  const double rounding = gram_rounding(unknowns, examples.rows()) / (smallest * smallest);
  if (!(rounding < 1)) return std::nullopt;

  Matrix solution = sides_of(gram, centring);
  solve_factored(lower, solution);
  Matrix move(solution.rows(), unknowns);
  double first_excess = 0;
  for (int pass = 0; pass < most_passes; ++pass) {
    Matrix residuals = residual_sums(examples, solution, ridge);
    const View step = residuals.view().slice_cols(0, unknowns);
    solve_lower(lower, step);

    // A row of `step` now has the length ‖A(w − w*)‖. Wedin's bound gives its allowance.
    double excess = 0;
    for (Index o = 0; o < centring.outputs; ++o) {
      double weighted = 0;
      for (Index j = 0; j < unknowns; ++j) weighted += std::pow(lengths[j] * solution(o, j), 2);
      const double allowed = 4 * epsilon *
                             (std::sqrt(weighted) + lengths[unknowns + o] +
                              std::sqrt(residuals.row(o).back() * real(unknowns)) / smallest);
      if (allowed > 0) excess = std::max(excess, norm(step.row(o)) / allowed);
    }
    // Heavy-ball steps, which are plain ones if the Gram matrix is exact.
    solve_lower_transposed(lower, step);
    scale(sketch.distortion, move);
    for (Index o = 0; o < centring.outputs; ++o)
      add_scaled(std::pow(1 - sketch.distortion, 2), step.row(o), move.row(o));
    add_scaled(1, move, solution);
    if (!all_finite(solution)) break;
    // Until it can be measured, the rounding bounds how much of its error a plain step leaves.
    // Heavy-ball steps gain unevenly, so the rate is a mean over all the passes.
    if (pass == 0) first_excess = excess;
    const double rate = pass > 0           ? std::pow(excess / first_excess, 1.0 / pass)
                        : sketch.fold == 1 ? rounding
                                           : 1;
    if (excess * std::min(1.0, 4 * rate) <= 1) return centring.readout(solution, ridge);
    if (pass > 0 && rate > (sketch.fold == 1 ? 0.5 : 0.7)) break;
  }
  return std::nullopt;
}

Readout solve_normal_equations(Examples& examples, double ridge) {
  examples.keep_none();
  Gram sums = ridged_gram(examples, ridge);
  const Centring& centring = examples.centring();
  examples.release();
  Matrix solution = sides_of(sums.lower(), centring);
  const View system = system_of(sums.symmetric(), centring);
  for (Index r = 0; r < system.rows; ++r) require_finite_sums(system.row(r));
  if (!solve_symmetric_by_lu(system, solution) || !all_finite(solution)) {
    throw SingularSystem("the normal equations are singular; use the stable solver or a ridge");
  }
  return centring.readout(solution, ridge);
}

}  // namespace millpond
