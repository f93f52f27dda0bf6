#include <algorithm>
#include <array>

#include "base/checks.hpp"
#include "base/kernels/kernels.hpp"
#include "base/linalg.hpp"
#include "base/statistics.hpp"
#include "base/vector_ops.hpp"
#include "millpond/parts/activation.hpp"

// A penalised spline (Eilers and Marx, 1996) of the same degree as an activation's pieces. The
// penalty is on third differences, and restricted maximum likelihood sets its weight.

namespace millpond {
namespace {

using kernels::piece_terms;
using Polynomial = std::array<double, piece_terms>;
using Sample = std::pair<double, double>;

/// The B-splines that are not 0 on a piece, in rising powers of t, which runs from −½ to ½.
std::array<Polynomial, piece_terms> uniform_basis() {
  std::array<Polynomial, piece_terms> basis{{{1}}};
  for (Index degree = 1; degree < piece_terms; ++degree) {
    std::array<Polynomial, piece_terms> next{};
    const auto add = [&](Index to, const Polynomial& from, double constant, double slope) {
      for (Index power = 0; power < degree; ++power) {
        next[to][power] += constant * from[power] / real(degree);
        next[to][power + 1] += slope * from[power] / real(degree);
      }
    };
    for (Index j = 0; j < degree; ++j) {
      add(j, basis[j], real(j) + 0.5, -1);
      add(j + 1, basis[j], real(degree - j) - 0.5, 1);
    }
    basis = next;
  }
  return basis;
}

/// Drops readings that stand far further from their neighbours than those do from one another.
std::vector<Sample> without_glitches(const std::vector<Sample>& sorted) {
  constexpr Index reach = 3;
  const Index count = std::ssize(sorted);
  if (count < 4 * reach) return sorted;
  Vector steps;
  for (Index i = 1; i < count; ++i)
    steps.push_back(std::abs(sorted[i].second - sorted[i - 1].second));
  const double usual_step = quantile_in_place(steps, 0.5);
  std::vector<Sample> kept;
  for (Index i = 0; i < count; ++i) {
    Vector near;
    const Index centre = std::clamp(i, reach, count - 1 - reach);
    for (Index j = centre - reach; j <= centre + reach; ++j) near.push_back(sorted[j].second);
    const double middle = quantile_in_place(near, 0.5);
    for (double& value : near) value = std::abs(value - middle);
    const double spread = std::max(usual_step, quantile_in_place(near, 0.6));
    const bool is_end = i != centre;  // where a steep curve may really leap
    if (std::abs(sorted[i].second - middle) <= (is_end ? 30 : 8) * spread)
      kept.push_back(sorted[i]);
  }
  return kept;
}

class SplineFit {
 public:
  /// The places run from 0 to `pieces`.
  SplineFit(std::vector<Sample> samples, Index pieces)
      : samples_(std::move(samples)),
        pieces_(pieces),
        gram_(pieces + piece_terms - 1, pieces + piece_terms - 1),
        sums_(gram_.rows()) {
    for (const auto& [place, y] : samples_) {
      const auto [first, heights] = basis_at(place);
      for (Index i = 0; i < piece_terms; ++i) {
        sums_[first + i] += heights[i] * y;
        add_scaled(heights[i], heights, gram_.row(first + i).subspan(first, piece_terms));
      }
    }
  }

  /// For each piece, in rising powers of the distance from its middle.
  std::vector<Polynomial> likeliest() const {
    std::pair<double, Vector> best{infinity, {}};
    for (int step = -40; step <= 48; ++step) best = std::min(best, solve(std::pow(10, step / 4.0)));
    std::vector<Polynomial> polynomials(pieces_);
    for (Index piece = 0; piece < pieces_; ++piece) {
      for (Index j = 0; j < piece_terms; ++j)
        add_scaled(best.second[piece + j], basis_[j], polynomials[piece]);
    }
    return polynomials;
  }

 private:
  static constexpr std::array<double, 4> difference{-1, 3, -3, 1};

  std::pair<Index, Polynomial> basis_at(double place) const {
    const Index piece = std::min(static_cast<Index>(place), pieces_ - 1);
    Polynomial heights{};
    for (Index j = 0; j < piece_terms; ++j) {
      for (Index power = piece_terms - 1; power >= 0; --power)
        heights[j] = heights[j] * (place - real(piece) - 0.5) + basis_[j][power];
    }
    return {piece, heights};
  }

  /// Minus twice the log of the likelihood, and the weights of the B-splines.
  std::pair<double, Vector> solve(double stiffness) const {
    const Index penalised = gram_.rows() - 3;
    Matrix factor = gram_;
    for (Index k = 0; k < penalised; ++k) {
      for (Index i = 0; i < 4; ++i)
        add_scaled(stiffness * difference[i], difference, factor.row(k + i).subspan(k, 4));
    }
    if (!cholesky(factor)) return {infinity, sums_};
    Vector weights = sums_;
    solve_factored(factor, as_row(weights));
    double squares = epsilon * epsilon;
    for (const auto& [place, y] : samples_) {
      const auto [first, heights] = basis_at(place);
      squares += std::pow(y - dot(heights, std::span(weights).subspan(first, piece_terms)), 2);
    }
    for (Index k = 0; k < penalised; ++k)
      squares += stiffness * std::pow(dot(difference, std::span(weights).subspan(k, 4)), 2);
    double cost =
        real(samples_.size() - 3) * std::log(squares) - real(penalised) * std::log(stiffness);
    for (Index k = 0; k < factor.rows(); ++k) cost += 2 * std::log(factor(k, k));
    return {cost, weights};
  }

  std::array<Polynomial, piece_terms> basis_ = uniform_basis();
  std::vector<Sample> samples_;
  Index pieces_;
  Matrix gram_;
  Vector sums_;
};

}  // namespace

Activation Activation::from_samples(std::span<const double> x, std::span<const double> y) {
  require(x.size() == y.size(), "x and y must have one length, got ", x.size(), " and ", y.size());
  require_finite("x", as_column(x), Gaps::allowed);
  require_finite("y", as_column(y), Gaps::allowed);
  std::vector<Sample> samples;
  for (size_t i = 0; i < x.size(); ++i) {
    if (!std::isnan(x[i]) && !std::isnan(y[i])) samples.emplace_back(x[i], y[i]);
  }
  std::ranges::stable_sort(samples, {}, &Sample::first);
  samples = without_glitches(samples);
  Index different = 0;
  Moments heights;
  for (size_t i = 0; i < samples.size(); ++i) {
    different += i == 0 || samples[i].first != samples[i - 1].first ? 1 : 0;
    heights.add(samples[i].second);
  }
  require(different >= 4, "a curve needs readings at 4 or more different x, got ", different);

  const Index pieces = std::clamp<Index>(different, 16, 128);
  const double low = samples.front().first, high = samples.back().first;
  const double length = (high - low) / real(pieces);
  const double size = heights.deviation() > 0 ? heights.deviation() : 1;
  for (auto& [place, height] : samples) {
    place = (place - low) / length;
    height = (height - heights.mean()) / size;
  }
  Vector coefficients;
  for (Polynomial& terms : SplineFit(std::move(samples), pieces).likeliest()) {
    for (Index power = 0; power < piece_terms; ++power)
      terms[power] *= size / std::pow(length, real(power));
    terms[0] += heights.mean();
    coefficients.append_range(terms);
  }
  return {low, high, std::move(coefficients)};
}

}  // namespace millpond
