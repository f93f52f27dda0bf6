#include "parts/systems/options.hpp"
#include "parts/systems/taylor.hpp"

namespace millpond::systems {

void list_fields(LorenzOptions& options, Fields& fields) {
  fields("dt", options.dt, Range::above(0, 1000));
  fields("seed", options.seed);
  fields("sigma", options.sigma);
  fields("rho", options.rho);
  fields("beta", options.beta);
  fields.optional("initial", options.initial);
}

Matrix lorenz(Index steps, const LorenzOptions& options) {
  const auto field = [&](const std::vector<Series>& v, Index k, Index i) {
    const Series &x = v[0], &y = v[1], &z = v[2];
    if (i == 0) return options.sigma * (y[k] - x[k]);
    if (i == 1) return options.rho * x[k] - y[k] - product_term(x, z, k);
    return product_term(x, y, k) - options.beta * z[k];
  };
  return sample_flow(field, steps, checked(options), {1, 1, 20}, 50);
}

}  // namespace millpond::systems
