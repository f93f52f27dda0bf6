#include "parts/diagnostics/lyapunov.hpp"

#include <algorithm>

#include "base/checks.hpp"
#include "base/linalg.hpp"
#include "base/parallel.hpp"
#include "base/vector_ops.hpp"
#include "millpond/base/random.hpp"
#include "millpond/parts/diagnostics.hpp"

namespace millpond {
Vector lyapunov_exponents(const Map& map, Vector point, Index count, Index steps) {
  constexpr double nudge = 1e-6;
  Range::count(1, std::ssize(point)).check("count", count);
  Range::count(10, limits::steps).check("the number of steps", steps);
  Random random(0, Purpose::start_vector);
  Matrix directions(count, std::ssize(point));
  for (double& value : directions) value = random.normal();
  for (Index k = 0; k < count; ++k) orthonormalise(directions, k);

  const Index settling = steps / 10;
  Vector exponents(count);
  Vector behind(point.size());
  for (Index step = 0; step < steps; ++step) {
    checkpoint();
    for (Index k = 0; k < count; ++k) {
      const auto ahead = directions.row(k);
      for (size_t i = 0; i < point.size(); ++i) {
        behind[i] = point[i] - nudge * ahead[i];
        ahead[i] = point[i] + nudge * ahead[i];
      }
      map(step, ahead);
      map(step, behind);
      add_scaled(-1, behind, ahead);
      const double growth = orthonormalise(directions, k) / (2 * nudge);
      if (!std::isfinite(growth))
        throw NumericalFailure(concat("the state blew up at step ", step));
      if (step >= settling) exponents[k] += std::log(growth) / real(steps - settling);
    }
    map(step, point);
  }
  std::ranges::sort(exponents, std::greater());
  return exponents;
}

Vector conditional_lyapunov_spectrum(const Reservoir& reservoir, ConstView inputs, Index count) {
  require_finite("inputs", inputs);
  const NetworkPtr network = reservoir.build(inputs.cols);
  const Network::Sizes sizes = network->sizes();
  require(sizes.is_smooth && sizes.state > 0,
          "Lyapunov exponents need a reservoir with a state that is neither binary nor random");
  Matrix scratch(1, sizes.scratch);
  Matrix features(1, sizes.features);
  const auto map = [&](Index t, std::span<double> state) {
    network->advance(inputs.slice_rows(t, 1), state, scratch, features);
  };
  return lyapunov_exponents(map, Stream(network).state(), count, inputs.rows);
}

}  // namespace millpond
