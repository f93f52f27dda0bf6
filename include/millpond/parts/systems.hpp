#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "millpond/base/random.hpp"
#include "millpond/base/value.hpp"

/// Generators of the field's benchmark series. Each returns (steps, channels). Where `initial` is
/// given it is row 0; otherwise the seed picks a start, and the approach to the attractor is
/// dropped.
namespace millpond::systems {

struct LorenzOptions {
  double dt = 0.02;
  Seed seed = 0;
  double sigma = 10;
  double rho = 28;
  double beta = 8.0 / 3;
  std::optional<Vector> initial = {};
};

/// By Taylor series in extended precision, so each step is right to rounding for any `dt`.
Matrix lorenz(Index steps, const LorenzOptions& options = {});

/// A generated series with what is known about it.
struct Trajectory {
  Matrix rows;
  std::vector<std::string> channels;
  double dt = 1;
  /// The largest exponent, where the parameters are the standard ones.
  std::optional<double> lyapunov_exponent;
};

std::vector<std::string_view> names();
/// Any of the generators by name, with its options as settings.
Trajectory generate(std::string_view name, Index steps, const Value& settings = {});

}  // namespace millpond::systems
