#include "parts/readout/leave_one_out.hpp"

#include <algorithm>
#include <numeric>

#include "base/checks.hpp"
#include "base/linalg.hpp"
#include "base/parallel.hpp"
#include "base/statistics.hpp"
#include "base/tall_factors.hpp"
#include "base/vector_ops.hpp"
#include "parts/readout/examples.hpp"

namespace millpond {
namespace {

constexpr double least_relative_ridge = 1e-11;

Svd decompose_gram(ConstView rows) {
  Gram gram(rows.cols);
  gram.add(rows);
  const View square = gram.symmetric();
  for (Index r = 0; r < square.rows; ++r) require_finite_sums(square.row(r));
  return svd(square);
}

}  // namespace

LeaveOneOut::LeaveOneOut(ConstView features, ConstView targets, std::span<const double> weights)
    : targets_(targets) {
  const double total = std::reduce(weights.begin(), weights.end());
  for (const double weight : weights) {
    roots_.push_back(std::sqrt(weight));
    shares_.push_back(weight / total);
  }
  const auto centre = [&](std::span<double> values) {
    Moments moments;
    for (size_t i = 0; i < values.size(); ++i) moments.add(values[i], weights[i]);
    const double mean = moments.mean();
    for (size_t i = 0; i < values.size(); ++i) values[i] = (values[i] - mean) * roots_[i];
    return mean;
  };
  Matrix by_feature = transposed(features);
  for (Index j = 0; j < by_feature.rows(); ++j) centre(by_feature.row(j));
  const bool is_wide = features.rows <= features.cols;
  Svd parts = is_wide ? decompose_gram(by_feature) : decompose_gram(transposed(by_feature));
  squares_ = std::move(parts.values);
  std::erase_if(squares_, [top = squares_[0]](double square) {
    return square <= 1e-3 * least_relative_ridge * top;
  });
  directions_ = is_wide ? Matrix(parts.left.slice_rows(0, std::ssize(squares_)))
                        : Matrix(std::ssize(squares_), features.rows);
  parallel_for(is_wide ? 0 : directions_.rows(), [&](Index k) {
    scale(1 / std::sqrt(squares_[k]), parts.left.row(k));
    add_rows(by_feature, parts.left.row(k), directions_.row(k), directions_.row(k));
  });

  projections_ = Matrix(targets.cols, directions_.rows());
  for (Index o = 0; o < targets.cols; ++o) {
    Vector centred = column_of(targets, o);
    means_.push_back(centre(centred));
    dot_rows(directions_, centred, projections_.row(o));
  }
}

Matrix LeaveOneOut::predictions(double ridge) const {
  checkpoint();
  const Index rows = targets_.rows();
  Vector kept(squares_.size());
  Vector leverages = shares_;
  for (Index k = 0; k < std::ssize(kept); ++k) {
    kept[k] = squares_[k] / (squares_[k] + std::max(ridge, least_relative_ridge * squares_[0]));
    for (Index i = 0; i < rows; ++i)
      leverages[i] += kept[k] * directions_(k, i) * directions_(k, i);
  }
  Matrix result(rows, targets_.cols());
  Vector amounts(kept.size());
  for (Index o = 0; o < result.cols(); ++o) {
    Vector fitted(rows);
    add_scaled(means_[o], roots_, fitted);
    std::ranges::transform(kept, projections_.row(o), amounts.begin(), std::multiplies());
    add_rows(directions_, amounts, fitted, fitted);
    for (Index i = 0; i < rows; ++i)
      result(i, o) = targets_(i, o) -
                     (targets_(i, o) - fitted[i] / roots_[i]) / std::max(1 - leverages[i], epsilon);
  }
  return result;
}

Vector LeaveOneOut::ridges() const {
  if (squares_.empty()) return {1};
  const double least = std::max(least_relative_ridge * squares_.front(), squares_.back() / 100);
  Vector ridges;
  for (auto half_decades = static_cast<int>(2 * std::log10(squares_.front())) + 1;
       ridges.empty() || ridges.back() > least; --half_decades) {
    ridges.push_back(rounded(std::pow(10.0, half_decades / 2.0), 1));
  }
  return ridges;
}

}  // namespace millpond
