#include "tasks/forecasting/filter/weight_fit.hpp"

#include <algorithm>

#include "base/checks.hpp"
#include "base/linalg.hpp"
#include "base/parallel.hpp"
#include "base/tall_factors.hpp"
#include "base/vector_ops.hpp"

namespace millpond::forecasting {
namespace {

Vector flattened(const Readout& readout) {
  const Matrix weights = readout.weights();
  Vector all;
  for (Index o = 0; o < readout.outputs(); ++o) {
    all.append_range(column_of(weights, o));
    all.push_back(readout.intercept()[o]);
  }
  return all;
}

Readout unflattened(const Vector& all, Index outputs) {
  const ConstView rows{all.data(), outputs, std::ssize(all) / outputs};
  return {Matrix(rows.slice_cols(0, rows.cols - 1)), column_of(rows, rows.cols - 1), 0};
}

/// The Gram matrix of each value's sensitivity to the weights and then its error, over that error's
/// deviation; and a sample of the features.
struct Equations {
  Equations(const Dynamics& dynamics, Index weights)
      : gram(weights + 1), block_(256 + dynamics.columns(), weights + 1) {}

  void add(const Dynamics& dynamics, ConstView rows, ConstView points, Index sampled_every) {
    const Index columns = dynamics.columns(), size = points.cols, first = size - columns;
    const Index weights = block_.cols() - 1, each = weights / columns;
    const Vector zeros(weights);
    Matrix moves(size, weights), next = moves;
    Filter filter(dynamics);
    Vector opening(std::from_range, rows.row(0));
    filter.observe(opening);
    for (Index t = 1; t < rows.rows; ++t) {
      filter.advance(rows.row(t).subspan(columns), points.row(t - 1));
      filter.brace_for(rows.row(t));
      for (Index i = 0; i < size; ++i) add_rows(moves, filter.slopes.row(i), zeros, next.row(i));
      std::swap(moves, next);
      // Until the delays have filled, the features are of no real point.
      for (Index c = 0; t > first && c < columns; ++c) {
        add_scaled(1, filter.features, moves.row(first + c).subspan(c * each, each - 1));
        moves(first + c, (c + 1) * each - 1) += 1;
      }
      if (t > first && t % sampled_every == 0) {
        sample.append_range(filter.features);
        sample.push_back(1);
      }
      for (Index c = 0; c < columns; ++c) {
        if (std::isnan(rows(t, c))) continue;
        const auto [error, variance] = filter.correct(c, rows(t, c));
        const auto row = block_.row(filled_++);
        std::ranges::copy(moves.row(first + c), row.begin());
        for (Index i = 0; i < size; ++i)
          add_scaled(-filter.gain[i], row.first(weights), moves.row(i));
        row.back() = error;
        scale(1 / std::sqrt(variance), row);
      }
      if (filled_ >= 256) flush();
    }
    flush();
  }

  Gram gram;
  Vector sample;

 private:
  void flush() {
    checkpoint();
    if (filled_ > 0) gram.add(block_.slice_rows(0, std::exchange(filled_, 0)));
  }

  Matrix block_;
  Index filled_ = 0;
};

}  // namespace

Readout between(const Readout& from, const Readout& to, double share) {
  Vector all = flattened(from);
  scale(1 - share, all);
  add_scaled(share, flattened(to), all);
  return unflattened(all, from.outputs());
}

WeightFit::WeightFit(const Readout& centre)
    : centre_(flattened(centre)), precisions_(centre_.size(), 10), doubts_(centre.outputs()) {}

double WeightFit::penalty(const Readout& readout) const {
  const Vector weights = flattened(readout);
  double sum = 0;
  for (size_t i = 0; i < weights.size(); ++i)
    sum += precisions_[i] * std::pow(weights[i] - centre_[i], 2) / 2;
  return sum;
}

// A weight that the rows say little about is drawn toward the rest of its output's.
void WeightFit::update_prior(const Vector& offsets, const Vector& variances) {
  constexpr double pooling = 0.01;
  const size_t each = offsets.size() / doubts_.size();
  for (size_t first = 0; first < offsets.size(); first += each) {
    Vector known;
    double log_precision = 0;
    for (size_t i = first; i < first + each; ++i) {
      known.push_back(std::clamp(1 - precisions_[i] * variances[i], 1e-9, 1.0));
      log_precision += std::log(known.back() / (offsets[i] * offsets[i] + 1e-30)) / real(each);
    }
    for (size_t i = first; i < first + each; ++i) {
      const double wanted = (known[i - first] + pooling) /
                            (offsets[i] * offsets[i] + pooling * std::exp(-log_precision));
      precisions_[i] = std::clamp(wanted, 1e-2, 1e14);
    }
  }
}

Readout WeightFit::refit(const Dynamics& dynamics, std::span<const Hindsight> smoothed) {
  const Index count = std::ssize(centre_), each = count / dynamics.columns();
  Index rows = 0;
  for (const Hindsight& one : smoothed) rows += one.points.rows();
  Equations equations(dynamics, count);
  for (const Hindsight& one : smoothed)
    equations.add(dynamics, one.believed, one.points, rows / 100 + 1);
  const ConstView gram = equations.gram.lower();
  Vector start = flattened(dynamics.readout);
  add_scaled(-1, centre_, start);

  Matrix factor;
  Vector offsets;
  for (int round = 0;; ++round) {
    factor = Matrix(gram.slice_rows(0, count).slice_cols(0, count));
    offsets.assign_range(gram.row(count).first(count));
    for (Index i = 0; i < count; ++i) {
      // Rounding in the Gram matrix must not pass for knowledge.
      precisions_[i] = std::max(precisions_[i], 1e-13 * gram(i, i));
      factor(i, i) += precisions_[i];
      offsets[i] -= precisions_[i] * start[i];
    }
    if (!cholesky(factor)) throw NumericalFailure("the filter's readout cannot be solved for");
    solve_factored(factor, as_row(offsets));
    add_scaled(1, start, offsets);
    if (round == 2) break;
    Matrix inverse(count, count);
    for (Index i = 0; i < count; ++i) inverse(i, i) = 1;
    solve_lower(factor, inverse);
    Vector variances;
    for (Index i = 0; i < count; ++i) variances.push_back(dot(inverse.row(i), inverse.row(i)));
    update_prior(offsets, variances);
  }

  complexity_ = 0;
  for (Index i = 0; i < count; ++i)
    complexity_ += std::log(factor(i, i) / std::sqrt(precisions_[i]));
  const ConstView sample{equations.sample.data(), std::ssize(equations.sample) / each, each};
  for (Index c = 0; c < dynamics.columns() && sample.rows > 0; ++c) {
    Matrix sides(sample.rows, count);
    copy(sample, sides.view().slice_cols(c * each, each));
    solve_lower(factor, sides);
    doubts_[c] = dot(sides, sides) / real(sample.rows);
  }
  add_scaled(1, centre_, offsets);
  return unflattened(offsets, dynamics.columns());
}

}  // namespace millpond::forecasting
