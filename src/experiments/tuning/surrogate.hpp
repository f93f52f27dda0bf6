#pragma once

#include <span>

#include "millpond/base/matrix.hpp"

namespace millpond {

/// A Gaussian process over places in the unit cube, with a Matérn 5/2 kernel that has a weight for
/// each dimension. In a dimension of choices, places are only equal or different.
class Surrogate {
 public:
  explicit Surrogate(std::vector<bool> is_choice);

  /// Conditions on the scores, and moves the kernel's weights some steps toward their best.
  void fit(const Matrix& places, const Vector& scores);

  double mean(std::span<const double> place) const;

  /// Picks `count` of the candidates by expected improvement. Each pick lowers the uncertainty
  /// near it, so that a batch spreads out.
  std::vector<Index> pick(const Matrix& candidates, Index count) const;

 private:
  double distance(std::span<const double> a, std::span<const double> b, size_t dimension) const;
  double scaled_distance(std::span<const double> a, std::span<const double> b) const;
  double covariance(std::span<const double> a, std::span<const double> b) const;
  void factorise();
  Vector gradient() const;

  std::vector<bool> is_choice_;
  Vector logs_;  // of each dimension's weight, then of the signal and noise variances
  Vector weights_;
  Matrix places_;
  Vector scores_;  // standardised
  Matrix lower_;
  Vector coefficients_;
};

}  // namespace millpond
