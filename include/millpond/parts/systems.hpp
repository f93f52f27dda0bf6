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

struct RosslerOptions {
  double dt = 0.1;
  Seed seed = 0;
  double a = 0.2;
  double b = 0.2;
  double c = 5.7;
  std::optional<Vector> initial = {};
};

/// (−y − z, x + a y, b + z (x − c)), as accurately as `lorenz`.
Matrix rossler(Index steps, const RosslerOptions& options = {});

struct Lorenz96Options {
  double dt = 0.05;
  Seed seed = 0;
  Index variables = 40;
  double forcing = 8;
  std::optional<Vector> initial = {};
};

/// x_i′ = (x_{i+1} − x_{i−2}) x_{i−1} − x_i + F on a ring, as accurately as `lorenz`.
Matrix lorenz96(Index steps, const Lorenz96Options& options = {});

struct MackeyGlassOptions {
  double dt = 1;
  Seed seed = 0;
  double delay = 17;
  double beta = 0.2;
  double gamma = 0.1;
  double power = 10;
  /// The value at, and at all times before, row 0.
  std::optional<double> initial = {};
};

/// x′ = β x(t − τ) / (1 + x(t − τ)ⁿ) − γ x, to fourth order in steps of at most 0.1.
Matrix mackey_glass(Index steps, const MackeyGlassOptions& options = {});

struct KuramotoSivashinskyOptions {
  double dt = 0.25;
  Seed seed = 0;
  double length = 22;
  Index points = 64;
  std::optional<Vector> initial = {};
};

/// u_t = −u u_x − u_xx − u_xxxx on a periodic domain: spectral in space, and to fourth order in
/// steps of at most 0.125.
Matrix kuramoto_sivashinsky(Index steps, const KuramotoSivashinskyOptions& options = {});

struct HenonOptions {
  Seed seed = 0;
  double a = 1.4;
  double b = 0.3;
  std::optional<Vector> initial = {};
};

/// (x, y) ← (1 − a x² + y, b x)
Matrix henon(Index steps, const HenonOptions& options = {});

struct NarmaOptions {
  Seed seed = 0;
  Index order = 10;
  double a = 0.3;
  double b = 0.05;
  double c = 1.5;
  double d = 0.1;
};

/// The columns are an input u, uniform on (0, 0.5), and the target that it determines:
/// y_t = a y_{t−1} + b y_{t−1} (y_{t−1} + ... + y_{t−n}) + c u_{t−n+1} u_t + d. Where a rare run of
/// inputs would send y to infinity, those inputs are drawn again.
Matrix narma(Index steps, const NarmaOptions& options = {});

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
