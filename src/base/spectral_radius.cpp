#include <algorithm>
#include <cmath>
#include <optional>

#include "base/checks.hpp"
#include "base/linalg.hpp"
#include "base/parallel.hpp"
#include "base/sparse_product.hpp"
#include "base/vector_ops.hpp"
#include "millpond/base/random.hpp"
#include "millpond/base/sparse.hpp"

// The spectrum of a matrix is the union of those of its strongly connected blocks. Taking blocks
// apart first removes the nilpotent part, on which any eigenvalue routine is inaccurate.

namespace millpond {
namespace {

/// Tarjan's algorithm, with its own stack because a delay line is as deep as it is long.
std::vector<Integers> strong_components(const SparseMatrix& matrix) {
  constexpr std::int32_t unseen = -1;
  constexpr std::int32_t placed = std::numeric_limits<std::int32_t>::max();
  Integers found_at(matrix.size(), unseen);
  Integers reaches(matrix.size());
  Integers next_entry = matrix.starts;
  Integers path;
  Integers open;
  std::vector<Integers> components;
  std::int32_t clock = 0;
  const auto enter = [&](std::int32_t unit) {
    found_at[unit] = reaches[unit] = clock++;
    path.push_back(unit);
    open.push_back(unit);
  };
  for (std::int32_t root = 0; root < matrix.size(); ++root) {
    if (found_at[root] == unseen) enter(root);
    while (!path.empty()) {
      const std::int32_t unit = path.back();
      if (next_entry[unit] < matrix.starts[unit + 1]) {
        const std::int32_t entry = next_entry[unit]++;
        const std::int32_t other = matrix.columns[entry];
        if (matrix.values[entry] == 0) continue;
        if (found_at[other] == unseen) enter(other);
        reaches[unit] = std::min(reaches[unit], found_at[other]);
        continue;
      }
      path.pop_back();
      if (!path.empty()) reaches[path.back()] = std::min(reaches[path.back()], reaches[unit]);
      if (reaches[unit] != found_at[unit]) continue;
      const auto first = std::ranges::find(open.rbegin(), open.rend(), unit).base() - 1;
      for (const std::int32_t member : components.emplace_back(first, open.end())) {
        found_at[member] = placed;
      }
      open.erase(first, open.end());
    }
  }
  return components;
}

/// `positions` is all -1 on entry and on return.
SparseMatrix submatrix(const SparseMatrix& matrix, const Integers& units, Integers& positions) {
  for (std::int32_t i = 0; i < std::ssize(units); ++i) positions[units[i]] = i;
  SparseMatrix block;
  for (const Index unit : units) {
    for (Index k = matrix.starts[unit]; k < matrix.starts[unit + 1]; ++k) {
      const Index column = positions[matrix.columns[k]];
      if (column >= 0 && matrix.values[k] != 0) block.add(column, matrix.values[k]);
    }
    block.end_row();
  }
  for (const Index unit : units) positions[unit] = -1;
  return block;
}

/// Arnoldi's method on a power of the matrix. The top eigenvalues of a random matrix crowd near a
/// circle, where plain Arnoldi can settle on the wrong one; the power spreads their moduli.
class PowerArnoldi {
 public:
  explicit PowerArnoldi(const SparseMatrix& matrix)
      : product_(matrix),
        work_(3, SparseProduct::guarded_size(matrix.size())),
        start_(matrix.size()) {
    Random random(0, Purpose::start_vector);
    for (double& value : start_) value = random.uniform(-1, 1);
  }

  /// The radius, if it converges at this power. A failure leaves the start vector filtered further.
  std::optional<double> attempt(Index power) {
    constexpr Index dimension = 12;
    constexpr double tolerance = 1e-9;
    if (!log_rate_) {
      raise(start_, 2 * power);
      log_rate_ = raise(start_, power) / real(power);
    }
    const double log_growth = *log_rate_ * real(power);

    // Row k of `projected` is column k of the Hessenberg matrix of (A / growth)^power.
    Matrix basis(dimension + 1, std::ssize(start_));
    Matrix projected(dimension, dimension);
    std::ranges::copy(start_, basis.row(0).begin());
    Index size = 0;
    double remainder = 1;
    while (size < dimension && remainder > tolerance) {
      const auto next = basis.row(size + 1);
      std::ranges::copy(basis.row(size), next.begin());
      scale(std::exp(raise(next, power) - log_growth), next);
      for (int pass = 0; pass < 2; ++pass) {
        for (Index j = 0; j <= size; ++j) {
          const double overlap = dot(basis.row(j), next);
          projected(size, j) += overlap;
          add_scaled(-overlap, basis.row(j), next);
        }
      }
      remainder = norm(next);
      if (!std::isfinite(remainder)) return std::nullopt;
      if (remainder > 0) scale(1 / remainder, next);
      if (++size < dimension) projected(size - 1, size) = remainder;
    }
    const Eigenpair top =
        dominant_eigenpair(Matrix(projected.slice_rows(0, size).slice_cols(0, size)));
    const double modulus = std::abs(top.value);
    log_rate_ = (std::log(modulus) + log_growth) / real(power);
    if (remainder * std::abs(top.row_vector.back()) <= tolerance * modulus)
      return std::exp(*log_rate_);

    // The basis spans the highest power of the start vector too. Restarting from the Ritz vector
    // instead could lose the eigenvalue that is wanted.
    Vector mix(dimension);
    mix[0] = 1;
    for (Index k = 1; k < size; ++k) {
      add_rows(projected, Vector(mix), Vector(dimension), mix);
      scale(1 / norm(mix), mix);
    }
    add_rows(basis.slice_rows(0, dimension), mix, Vector(start_.size()), start_);
    return std::nullopt;
  }

 private:
  /// Sets x to the unit vector along A^power x, and returns the log of the length it would have.
  /// `power` is a multiple of 8.
  double raise(std::span<double> x, Index power) {
    const auto padded = [&](Index row) { return SparseProduct::inside_guards(work_.row(row)); };
    std::ranges::copy(x, padded(0).begin());
    double log_length = 0;
    for (Index done = 1; done <= power; ++done) {
      const auto next = padded(done % 2);
      std::ranges::fill(next, 0.0);
      product_.add_to(next, padded(1 - done % 2), work_.row(2));
      if (done % 8 != 0) continue;
      checkpoint();
      const double length = norm(next);
      scale(1 / length, next);
      log_length += std::log(length);
    }
    std::ranges::copy(padded(0).first(x.size()), x.begin());
    return log_length;
  }

  SparseProduct product_;
  Matrix work_;
  Vector start_;
  std::optional<double> log_rate_;  // of the growth in one product, which keeps the powers in range
};

double radius_of_block(SparseMatrix block) {
  constexpr Index dense_up_to = 32;
  constexpr Index most_for_dense = 5000;
  const Index size = block.size();
  if (block.values.empty()) return 0;
  if (std::ssize(block.values) == size) {  // one cycle: the geometric mean of its weights
    long double log_product = 0;
    for (const long double value : block.values) log_product += std::log(std::abs(value));
    return static_cast<double>(std::exp(log_product / static_cast<long double>(size)));
  }
  const double largest =
      std::abs(std::ranges::max(block.values, {}, [](double v) { return std::abs(v); }));
  for (double& value : block.values) value /= largest;
  if (size > dense_up_to) {
    PowerArnoldi arnoldi(block);
    const Index first_power = 8 * (1 + static_cast<Index>(std::sqrt(real(size)) / 4));
    const Index last_power = first_power * (size > most_for_dense ? 256 : 32);
    for (Index power = first_power; power <= last_power; power *= 2) {
      if (const auto radius = arnoldi.attempt(power)) return *radius * largest;
    }
  }
  if (size > most_for_dense) {
    throw NumericalFailure(
        concat("the spectral radius of a block of ", size,
               " units did not converge, as too many eigenvalues share the "
               "largest modulus; scale the weights yourself and give no radius"));
  }
  return largest_eigenvalue_modulus(block.to_dense()) * largest;
}

}  // namespace

double spectral_radius(const SparseMatrix& matrix) {
  matrix.check();
  Integers positions(matrix.size(), -1);
  double radius = 0;
  for (const Integers& units : strong_components(matrix)) {
    radius = std::max(radius, radius_of_block(submatrix(matrix, units, positions)));
  }
  return radius;
}

}  // namespace millpond
