#include <algorithm>
#include <array>
#include <numbers>

#include "base/checks.hpp"
#include "base/kernels/kernels.hpp"
#include "base/parallel.hpp"
#include "millpond/parts/activation.hpp"

namespace millpond {
namespace {

using kernels::piece_terms;

/// Interpolates at the Chebyshev points of one piece. Gives rising powers of the distance from its
/// middle.
std::array<long double, piece_terms> fit_piece(const std::function<double(double)>& function,
                                               double middle, double length) {
  std::array<long double, piece_terms> nodes{};
  std::array<long double, piece_terms> differences{};
  for (Index i = 0; i < piece_terms; ++i) {
    const double x =
        middle + length / 2 * std::cos(std::numbers::pi * (real(i) + 0.5) / piece_terms);
    nodes[i] = static_cast<long double>(x) - middle;
    differences[i] = function(x);
  }
  for (Index order = 1; order < piece_terms; ++order) {
    for (Index i = piece_terms - 1; i >= order; --i) {
      differences[i] = (differences[i] - differences[i - 1]) / (nodes[i] - nodes[i - order]);
    }
  }
  // Multiplies out Newton's form, from the innermost bracket.
  for (Index node = piece_terms - 2; node >= 0; --node) {
    for (Index i = node; i < piece_terms - 1; ++i)
      differences[i] -= nodes[node] * differences[i + 1];
  }
  return differences;
}

}  // namespace

Activation Activation::from_function(const std::function<double(double)>& function, double low,
                                     double high, double tolerance) {
  constexpr Index probes = 20'011;
  constexpr Index most_pieces_in_cache = 512;
  constexpr Index most_pieces = 4096;
  Range().check("low", low);
  Range::above(low).check("high", high);
  Range::above(0, 1).check("tolerance", tolerance);
  const auto sample = [&](double x) {
    const double y = function(x);
    require(std::isfinite(y), "the function must be finite on its range, but at ", x, " it is ", y);
    return y;
  };
  Vector points(probes);
  Vector exact(probes);
  double size = 0;
  for (Index i = 0; i < probes; ++i) {
    points[i] = std::lerp(low, high, real(i) / (probes - 1));
    exact[i] = sample(points[i]);
    size = std::max(size, std::abs(exact[i]));
  }

  Vector errors(probes);
  for (Index pieces = 16;; pieces *= 2) {
    checkpoint();
    const double length = (high - low) / real(pieces);
    Vector coefficients;
    for (Index piece = 0; piece < pieces; ++piece) {
      for (const long double term : fit_piece(sample, (real(piece) + 0.5) * length + low, length)) {
        coefficients.push_back(static_cast<double>(term));
      }
    }
    Activation fitted(low, high, std::move(coefficients));
    fitted(points, errors);
    for (Index i = 0; i < probes; ++i) errors[i] = std::abs(errors[i] - exact[i]);
    const auto worst = std::ranges::max_element(errors);
    // More digits than were asked for are taken while they cost no time.
    const double wanted =
        pieces < most_pieces_in_cache ? std::min(tolerance, 4 * epsilon) : tolerance;
    if (*worst <= wanted * size) return fitted;
    require(pieces < most_pieces, "the function cannot be represented to the tolerance ", tolerance,
            ": near ", points[worst - errors.begin()], " the fit is off by ", *worst,
            ". It has a jump, a kink or noise there, or varies too fast; narrow the range or raise "
            "the tolerance");
  }
}

}  // namespace millpond
