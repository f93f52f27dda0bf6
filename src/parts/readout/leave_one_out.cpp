#include "parts/readout/leave_one_out.hpp"

#include <numeric>

#include "base/checks.hpp"
#include "base/linalg.hpp"
#include "base/parallel.hpp"
#include "base/tall_factors.hpp"
#include "base/vector_ops.hpp"
#include "parts/readout/examples.hpp"

namespace millpond {
namespace {

/// Of the Gram matrix's trace. Below it, that matrix is not accurate enough.
constexpr double least_relative_ridge = 1e-11;
constexpr Index rows_at_once = 64;

void over_blocks(Index total, Index size, const std::function<void(Index, Index)>& block) {
  parallel_for((total + size - 1) / size,
               [&](Index k) { block(k * size, std::min(size, total - k * size)); });
}

/// Takes off the weighted means, which it returns, and multiplies each row by its root.
Vector centre(View rows, std::span<const double> shares, std::span<const double> roots) {
  Vector means(rows.cols);
  over_blocks(rows.cols, 512, [&](Index first, Index count) {
    const auto own = std::span(means).subspan(first, count);
    for (Index i = 0; i < rows.rows; ++i) add_scaled(shares[i], {&rows(i, first), own.size()}, own);
  });
  over_blocks(rows.rows, 1 + 65536 / rows.cols, [&](Index first, Index count) {
    for (Index i = first; i < first + count; ++i) {
      double* const row = &rows(i, 0);
      const double root = roots[i];
      for (Index j = 0; j < rows.cols; ++j) row[j] = (row[j] - means[j]) * root;
    }
  });
  return means;
}

/// The regression on centred rows, each multiplied by the root of its weight.
class Problem {
 public:
  Problem(Matrix features, ConstView targets, std::span<const double> weights)
      : x_(std::move(features)),
        y_(targets),
        targets_(targets),
        is_wide_(x_.rows() <= x_.cols()),
        gram_(std::min(x_.rows(), x_.cols())) {
    const double total = std::reduce(weights.begin(), weights.end());
    for (const double weight : weights) {
      shares_.push_back(weight / total);
      roots_.push_back(std::sqrt(weight));
    }
    x_means_ = centre(x_, shares_, roots_);
    y_means_ = centre(y_, shares_, roots_);
    is_wide_ ? gram_.add_columns(x_) : gram_.add(x_);
    const View square = gram_.lower();
    for (Index k = 0; k < square.rows; ++k) trace_ += square(k, k);
    require_finite_sums({&trace_, 1});
    if (trace_ == 0) trace_ = 1;
    sides_ = is_wide_ ? transposed(y_) : combined(transposed(y_));
    // Centring leaves one direction empty. It is filled, or small ridges would lose their digits.
    for (Index i = 0; is_wide_ && i < square.rows; ++i) {
      for (Index j = 0; j <= i; ++j) square(i, j) += trace_ * std::sqrt(shares_[i] * shares_[j]);
    }
  }

  double least_ridge() const { return least_relative_ridge * trace_; }
  double mean_eigenvalue() const { return trace_ / real(std::min(x_.rows(), x_.cols())); }
  double trace() const { return trace_; }

  struct Solution {
    double ridge;
    /// A row for each output: of weights or, with few rows, of amounts of those rows.
    Matrix unknowns;
    Matrix left_out;
    double loss;
  };

  Solution solve(double ridge) {
    Matrix factor(gram_.lower());
    for (Index k = 0; k < factor.rows(); ++k) factor(k, k) += ridge;
    if (!cholesky(factor)) throw NumericalFailure("the features are too large to be solved for");
    Solution solution{ridge, sides_, Matrix(y_.rows(), y_.cols()), 0};
    solve_factored(factor, solution.unknowns);
    const Vector free = is_wide_ ? wide_freedoms(factor, ridge) : tall_freedoms(factor);
    over_blocks(y_.rows(), 256, [&](Index first, Index count) {
      for (Index i = first; i < first + count; ++i) {
        const auto row = solution.left_out.row(i);
        if (!is_wide_) dot_rows(solution.unknowns, x_.row(i), row);
        for (Index o = 0; o < y_.cols(); ++o) {
          const double residual = is_wide_ ? ridge * solution.unknowns(o, i) : y_(i, o) - row[o];
          row[o] = targets_(i, o) - residual / roots_[i] / std::max(free[i], epsilon);
        }
      }
    });
    for (Index i = 0; i < y_.rows(); ++i) {
      for (Index o = 0; o < y_.cols(); ++o)
        solution.loss += shares_[i] * std::pow(solution.left_out(i, o) - targets_(i, o), 2);
    }
    return solution;
  }

  Readout readout(const Solution& solution) const {
    return readout(is_wide_ ? combined(solution.unknowns) : solution.unknowns, solution.ridge);
  }

  /// For a ridge that is too small for the Gram matrix.
  Readout stable_readout(double ridge) const {
    return readout(transposed(fit_readout(x_, y_, {ridge, false}).weights()), ridge);
  }

 private:
  Readout readout(Matrix weights, double ridge) const {
    Vector intercept = y_means_;
    for (Index o = 0; o < weights.rows(); ++o) intercept[o] -= dot(weights.row(o), x_means_);
    return {std::move(weights), std::move(intercept), ridge};
  }

  /// amounts · x, in blocks that stay in cache for all of the outputs.
  Matrix combined(ConstView amounts) const {
    Matrix sums(amounts.rows, x_.cols());
    over_blocks(x_.cols(), 256, [&](Index left, Index cols) {
      in_pieces(x_.rows(), rows_at_once, [&](Index top, Index rows) {
        for (Index o = 0; o < amounts.rows; ++o) {
          const auto own = sums.row(o).subspan(left, cols);
          add_rows(x_.slice_rows(top, rows).slice_cols(left, cols),
                   amounts.row(o).subspan(top, rows), own, own);
        }
      });
    });
    return sums;
  }

  // These two give 1 less each row's leverage.

  Vector wide_freedoms(ConstView factor, double ridge) const {
    Vector freedoms(factor.rows);
    over_blocks(factor.rows, rows_at_once, [&](Index first, Index count) {
      const Index rest = factor.rows - first;
      Matrix units(count, rest);
      for (Index i = 0; i < count; ++i) units(i, i) = 1;
      solve_many_lower(factor.slice_rows(first, rest).slice_cols(first, rest), units);
      for (Index i = 0; i < count; ++i) {
        freedoms[first + i] =
            ridge * (dot(units.row(i), units.row(i)) - shares_[first + i] / (trace_ + ridge));
      }
    });
    return freedoms;
  }

  /// Where rows are very many, a sample gives the leverage of the rest, for their weights.
  Vector tall_freedoms(ConstView factor) const {
    const double products = real(x_.rows()) * real(x_.cols()) * real(x_.cols());
    const Index every = std::min(1 + static_cast<Index>(products / 4e9), 1 + x_.rows() / 512);
    const ConstView sample{x_.data(), (x_.rows() + every - 1) / every, x_.cols(),
                           every * x_.cols()};
    Vector leverages(sample.rows);
    over_blocks(sample.rows, rows_at_once, [&](Index first, Index count) {
      Matrix rows(sample.slice_rows(first, count));
      solve_many_lower(factor, rows);
      for (Index i = 0; i < count; ++i) leverages[first + i] = dot(rows.row(i), rows.row(i));
    });
    double usual = 0;
    for (Index k = 0; k < sample.rows; ++k)
      usual += leverages[k] / shares_[k * every] / real(sample.rows);
    Vector freedoms;
    for (Index i = 0; i < x_.rows(); ++i) {
      freedoms.push_back(
          1 - shares_[i] -
          (i % every == 0 ? leverages[i / every] : std::min(usual * shares_[i], 0.9)));
    }
    return freedoms;
  }

  Matrix x_;
  Matrix y_;
  ConstView targets_;
  bool is_wide_;
  Gram gram_;
  Vector shares_;  // of the sum of the weights
  Vector roots_;
  Vector x_means_;
  Vector y_means_;
  double trace_ = 0;
  Matrix sides_;
};

/// Walks in half decades, down and then up, for as long as that clearly helps.
Problem::Solution least_left_out(Problem& problem) {
  const auto start = std::lround(2 * std::log10(0.1 * problem.mean_eigenvalue()));
  const auto ridge_at = [](long step) { return rounded(std::pow(10.0, real(step) / 2), 1); };
  Problem::Solution best = problem.solve(ridge_at(start));
  for (const long way : {-1, 1}) {
    bool has_moved = false;
    for (long step = start + way;
         ridge_at(step) >= problem.least_ridge() && ridge_at(step) <= problem.trace();
         step += way) {
      Problem::Solution next = problem.solve(ridge_at(step));
      if (!(next.loss < 0.998 * best.loss)) break;
      best = std::move(next);
      has_moved = true;
    }
    if (has_moved) break;
  }
  return best;
}

}  // namespace

CrossValidated fit_leaving_one_out(Matrix features, ConstView targets,
                                   std::span<const double> weights, std::optional<double> ridge) {
  Problem problem(std::move(features), targets, weights);
  Problem::Solution solution =
      ridge ? problem.solve(std::max(*ridge, problem.least_ridge())) : least_left_out(problem);
  const bool is_tiny = ridge && *ridge < 1e3 * problem.least_ridge();
  return {is_tiny ? problem.stable_readout(*ridge) : problem.readout(solution),
          std::move(solution.left_out)};
}

}  // namespace millpond
