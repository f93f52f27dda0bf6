#include "experiments/tuning/surrogate.hpp"

#include <algorithm>
#include <numbers>

#include "base/checks.hpp"
#include "base/linalg.hpp"
#include "base/parallel.hpp"
#include "base/statistics.hpp"
#include "base/vector_ops.hpp"

namespace millpond {
namespace {

// Normal priors on the logarithms of the kernel's weights.
constexpr double prior_deviation = 1.3;
constexpr double prior_of_numbers = 0;
constexpr double prior_of_choices = -2.5;
constexpr double prior_of_noise = -4;

double expected_improvement(double excess, double deviation) {
  const double z = excess / deviation;
  return excess * std::erfc(-z / std::numbers::sqrt2) / 2 +
         deviation * std::exp(-z * z / 2) * std::numbers::inv_sqrtpi / std::numbers::sqrt2;
}

Vector prior_means(const std::vector<bool>& is_choice) {
  Vector means;
  for (const bool choice : is_choice) means.push_back(choice ? prior_of_choices : prior_of_numbers);
  means.insert(means.end(), {0, prior_of_noise});
  return means;
}

}  // namespace

Surrogate::Surrogate(std::vector<bool> is_choice)
    : is_choice_(std::move(is_choice)), logs_(prior_means(is_choice_)) {}

double Surrogate::distance(std::span<const double> a, std::span<const double> b,
                           size_t dimension) const {
  const double difference = a[dimension] - b[dimension];
  return is_choice_[dimension] && difference != 0 ? 1 : difference * difference;
}

double Surrogate::scaled_distance(std::span<const double> a, std::span<const double> b) const {
  double sum = 0;
  for (size_t d = 0; d < a.size(); ++d) sum += weights_[d] * distance(a, b, d);
  return std::sqrt(5 * sum);
}

double Surrogate::covariance(std::span<const double> a, std::span<const double> b) const {
  const double r = scaled_distance(a, b);
  return weights_[a.size()] * (1 + r + r * r / 3) * std::exp(-r);
}

void Surrogate::factorise() {
  weights_ = logs_;
  for (double& weight : weights_) weight = std::exp(weight);
  const Index count = places_.rows();
  lower_ = Matrix(count, count);
  for (Index i = 0; i < count; ++i) {
    for (Index j = 0; j <= i; ++j) lower_(i, j) = covariance(places_.row(i), places_.row(j));
    lower_(i, i) += weights_.back() + 1e-6;
  }
  cholesky(lower_);  // cannot fail, given what was added to the diagonal
  coefficients_ = scores_;
  solve_factored(lower_, as_row(coefficients_));
}

/// Of the log posterior, with respect to `logs_`.
Vector Surrogate::gradient() const {
  const Index count = places_.rows();
  const size_t dimensions = is_choice_.size();
  Matrix inverse(count, count);
  for (Index i = 0; i < count; ++i) inverse(i, i) = 1;
  solve_factored(lower_, inverse);
  Vector slopes(logs_.size());
  for (Index i = 0; i < count; ++i) {
    for (Index j = 0; j <= i; ++j) {
      const double pull =
          (coefficients_[i] * coefficients_[j] - inverse(i, j)) * (i == j ? 0.5 : 1);
      const double r = scaled_distance(places_.row(i), places_.row(j));
      const double decay = pull * weights_[dimensions] * std::exp(-r);
      for (size_t d = 0; d < dimensions; ++d) {
        slopes[d] -=
            decay * (1 + r) * 5 / 6 * weights_[d] * distance(places_.row(i), places_.row(j), d);
      }
      slopes[dimensions] += decay * (1 + r + r * r / 3);
      if (i == j) slopes.back() += pull * weights_.back();
    }
  }
  const Vector means = prior_means(is_choice_);
  for (size_t k = 0; k < slopes.size(); ++k)
    slopes[k] -= (logs_[k] - means[k]) / (prior_deviation * prior_deviation);
  return slopes;
}

void Surrogate::fit(const Matrix& places, const Vector& scores) {
  places_ = places;
  scores_ = scores;
  const Moments moments(scores);
  for (double& score : scores_)
    score = moments.deviation() > 0 ? (score - moments.mean()) / moments.deviation() : 0;
  // Resilient steps: only the sign of each slope is used, and a step halves when it flips.
  Vector steps(logs_.size(), 0.3);
  Vector last(logs_.size());
  for (int iteration = 0; iteration < (places.rows() < 80 ? 8 : 3); ++iteration) {
    checkpoint();
    factorise();
    const Vector slopes = gradient();
    for (size_t k = 0; k < logs_.size(); ++k) {
      if (slopes[k] * last[k] < 0) steps[k] /= 2;
      logs_[k] = std::clamp(logs_[k] + std::copysign(steps[k], slopes[k]), -9.0, 7.0);
    }
    last = slopes;
  }
  factorise();
}

double Surrogate::mean(std::span<const double> place) const {
  double sum = 0;
  for (Index i = 0; i < places_.rows(); ++i)
    sum += coefficients_[i] * covariance(place, places_.row(i));
  return sum;
}

std::vector<Index> Surrogate::pick(const Matrix& candidates, Index count) const {
  const Index known = places_.rows();
  double best = -infinity;
  for (Index i = 0; i < known; ++i)
    best = std::max(best, scores_[i] - weights_.back() * coefficients_[i]);

  // Row c is L⁻¹ k(c), which grows by a column for each pick.
  Matrix whitened(candidates.rows(), known + count);
  Vector means(candidates.rows());
  for (Index c = 0; c < candidates.rows(); ++c) {
    for (Index i = 0; i < known; ++i)
      whitened(c, i) = covariance(candidates.row(c), places_.row(i));
    means[c] = dot(whitened.row(c).first(known), coefficients_);
  }
  in_pieces(candidates.rows(), 32, [&](Index first, Index rows) {
    solve_lower(lower_, whitened.slice_rows(first, rows));
  });
  const auto variance = [&](Index c) {
    return std::max(weights_[is_choice_.size()] - dot(whitened.row(c), whitened.row(c)), 1e-12);
  };

  std::vector<Index> picks;
  Vector gains(candidates.rows());
  for (Index n = 0; n < std::min(count, candidates.rows()); ++n) {
    for (Index c = 0; c < candidates.rows(); ++c)
      gains[c] = expected_improvement(means[c] - best, std::sqrt(variance(c)));
    for (const Index taken : picks) gains[taken] = -1;
    const Index chosen = picks.emplace_back(index_of_largest(gains));
    best = std::max(best, means[chosen]);
    const double pivot = std::sqrt(variance(chosen) + 1e-6);
    const Vector chosen_row(whitened.row(chosen).begin(), whitened.row(chosen).end());
    for (Index c = 0; c < candidates.rows(); ++c) {
      whitened(c, known + n) = (covariance(candidates.row(c), candidates.row(chosen)) -
                                dot(whitened.row(c), chosen_row)) /
                               pivot;
    }
  }
  return picks;
}

}  // namespace millpond
