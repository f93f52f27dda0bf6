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

void list_fields(RosslerOptions& options, Fields& fields) {
  fields("dt", options.dt, Range::above(0, 1000));
  fields("seed", options.seed);
  fields("a", options.a);
  fields("b", options.b);
  fields("c", options.c);
  fields.optional("initial", options.initial);
}

Matrix rossler(Index steps, const RosslerOptions& options) {
  const auto field = [&](const std::vector<Series>& v, Index k, Index i) {
    const Series &x = v[0], &y = v[1], &z = v[2];
    if (i == 0) return -y[k] - z[k];
    if (i == 1) return x[k] + options.a * y[k];
    return (k == 0 ? options.b : 0) + product_term(x, z, k) - options.c * z[k];
  };
  return sample_flow(field, steps, checked(options), {-4, 0, 0}, 500);
}

void list_fields(Lorenz96Options& options, Fields& fields) {
  fields("dt", options.dt, Range::above(0, 1000));
  fields("seed", options.seed);
  fields("variables", options.variables, Range::count(4, limits::channels));
  fields("forcing", options.forcing);
  fields.optional("initial", options.initial);
}

Matrix lorenz96(Index steps, const Lorenz96Options& options) {
  const Index n = checked(options).variables;
  const auto field = [&](const std::vector<Series>& v, Index k, Index i) {
    const Series &ahead = v[(i + 1) % n], &behind = v[(i + n - 1) % n],
                 &further = v[(i + n - 2) % n];
    long double sum = (k == 0 ? options.forcing : 0) - v[i][k];
    for (Index j = 0; j <= k; ++j) sum += (ahead[j] - further[j]) * behind[k - j];
    return sum;
  };
  return sample_flow(field, steps, options, Vector(n, options.forcing), 20);
}

}  // namespace millpond::systems
