#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>

#include "base/checks.hpp"
#include "base/parallel.hpp"
#include "millpond/base/random.hpp"

// Integrates polynomial differential equations by Taylor series in extended precision.

namespace millpond::systems {

inline constexpr Index taylor_order = 28;

/// The Taylor coefficients of one variable.
using Series = std::array<long double, taylor_order + 1>;

/// Coefficient k of the product of two series.
inline long double product_term(const Series& a, const Series& b, Index k) {
  long double sum = 0;
  for (Index i = 0; i <= k; ++i) sum += a[i] * b[k - i];
  return sum;
}

/// `Field` is called as field(variables, k, i), and returns coefficient k of the time derivative of
/// variable i, from the coefficients up to k.
template <class Field>
class TaylorFlow {
 public:
  TaylorFlow(Field field, std::span<const double> start) : field_(field), variables_(start.size()) {
    for (size_t i = 0; i < start.size(); ++i) variables_[i][0] = start[i];
  }

  /// Moves on by `time`, ignoring terms under `tolerance` of the size of the state.
  void advance(long double time, long double tolerance) {
    constexpr Index most_substeps = 10'000'000;
    for (Index substeps = 1; time > 0; ++substeps) {
      if (substeps % 64 == 0) checkpoint();
      time -= substep(time, tolerance);
      if (!(size_of_term(0) < 1e100L) || substeps == most_substeps) {
        throw NumericalFailure("the trajectory runs off to infinity with these settings");
      }
    }
  }

  void read(std::span<double> row) const {
    for (size_t i = 0; i < row.size(); ++i) row[i] = static_cast<double>(variables_[i][0]);
  }

 private:
  long double size_of_term(Index k) const {
    long double sum = 0;
    for (const Series& variable : variables_) sum += std::abs(variable[k]);
    return sum;
  }

  /// Takes the longest step up to `wanted` at which two successive terms are negligible.
  long double substep(long double wanted, long double tolerance) {
    const long double negligible = tolerance * size_of_term(0);
    Index order = 0;
    long double power = 1;
    for (int small_terms = 0; small_terms < 2 && order < taylor_order;) {
      const long double inverse = 1.0L / static_cast<long double>(order + 1);
      for (Index i = 0; i < std::ssize(variables_); ++i) {
        variables_[i][order + 1] = field_(variables_, order, i) * inverse;
      }
      power *= wanted;
      small_terms = size_of_term(++order) * power <= negligible ? small_terms + 1 : 0;
    }
    long double step = wanted;
    for (Index k = order - 1; order == taylor_order && k <= order; ++k) {
      const auto ratio = static_cast<double>(std::max(negligible, 1e-40L) / size_of_term(k));
      step = std::min<long double>(step, std::pow(ratio, 1 / real(k)));
    }
    for (Series& variable : variables_) {
      long double change = 0;
      for (Index k = order; k > 0; --k) change = (change + variable[k]) * step;
      variable[0] += change;
    }
    return step;
  }

  Field field_;
  std::vector<Series> variables_;
};

/// `options` has dt, seed and initial. Without the last, starts at `centre` plus standard normal
/// noise and drops `transient` time units.
template <class Field>
Matrix sample_flow(Field field, Index steps, const auto& options, Vector centre, double transient) {
  Range::count(0, limits::steps).check("steps", steps);
  Random random(options.seed, Purpose::trajectory);
  for (double& value : centre) value += random.normal();
  const Vector& start = options.initial ? *options.initial : centre;
  require_channels("initial", as_row(start), std::ssize(centre));
  Matrix rows = Matrix::uninitialised(steps, std::ssize(start));
  TaylorFlow flow(field, start);
  if (!options.initial) flow.advance(transient, 1e-9L);
  for (Index t = 0; t < steps; ++t) {
    if (t % 64 == 0) checkpoint();
    if (t > 0) flow.advance(options.dt, 1e-19L);
    flow.read(rows.row(t));
  }
  return rows;
}

}  // namespace millpond::systems
