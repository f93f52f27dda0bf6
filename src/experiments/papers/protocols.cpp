#include "experiments/papers/protocols.hpp"

#include <algorithm>
#include <array>

#include "base/checks.hpp"

namespace millpond {
namespace {

using State = std::array<double, 3>;

State lorenz_slope(const State& u) {
  return {10 * (u[1] - u[0]), u[0] * (28 - u[2]) - u[1], u[0] * u[1] - 8.0 / 3 * u[2]};
}

/// u + factor Σ weights[i] slopes[i]
template <size_t Count>
State moved(State u, double factor, const std::array<double, Count>& weights,
            const std::array<State, Count>& slopes) {
  for (size_t c = 0; c < u.size(); ++c) {
    double sum = 0;
    for (size_t i = 0; i < Count; ++i) sum += weights[i] * slopes[i][c];
    u[c] += factor * sum;
  }
  return u;
}

State runge_kutta_step(const State& u, double dt) {
  const State k1 = lorenz_slope(u);
  const State k2 = lorenz_slope(moved<1>(u, dt / 2, {1}, {k1}));
  const State k3 = lorenz_slope(moved<1>(u, dt / 2, {1}, {k2}));
  const State k4 = lorenz_slope(moved<1>(u, dt, {1}, {k3}));
  return moved<4>(u, dt / 6, {1, 2, 2, 1}, {k1, k2, k3, k4});
}

/// `f` holds the slopes, newest first.
State adams_step(const State& u, double dt, const std::array<State, 5>& f) {
  const State predicted = moved<5>(u, dt / 720, {1901, -2774, 2616, -1274, 251}, f);
  return moved<5>(u, dt / 720, {251, 646, -264, 106, -19},
                  {lorenz_slope(predicted), f[0], f[1], f[2], f[3]});
}

}  // namespace

Value protocol_settings(std::string_view name) {
  constexpr std::array<std::string_view, 3> names{"none", "tutorial", "literal"};
  if (find_name("protocol", name, names) == 0) return {};
  const bool literal = name == "literal";
  return {{"integrator", "tutorial"},
          {"units", 300},
          {"degree", 6},
          {"topology", literal ? "binary" : "erdos_renyi"},
          {"spectral_radius", 1.2},
          {"leak_rate", 1},
          {"input_layout", literal ? "dense" : "block"},
          {"input_scaling", 0.1},
          {"bias_scaling", 0},
          {"bound", 5},
          {"standardise", false},
          {"intercept", false},
          {"warmup", 0},
          {"ridge", 0},
          {"solver", "normal"}};
}

systems::Trajectory tutorial_lorenz(Index steps, double dt, Seed seed) {
  constexpr Index dropped = 299;
  Random random(seed, Purpose::trajectory);
  State u{1, 0, 0};
  for (double& value : u) value += random.normal();
  std::array<State, 5> slopes{};
  Matrix rows(steps, 3);
  for (Index t = 0; t < dropped + steps; ++t) {
    if (t >= dropped) std::ranges::copy(u, rows.row(t - dropped).begin());
    std::ranges::copy_backward(slopes.begin(), slopes.end() - 1, slopes.end());
    slopes[0] = lorenz_slope(u);
    u = t < 4 ? runge_kutta_step(u, dt) : adams_step(u, dt, slopes);
  }
  require(all_finite(rows), "the tutorial integrator is unstable at dt ", dt);
  return {std::move(rows), {"x", "y", "z"}, dt, 0.906};
}

}  // namespace millpond
