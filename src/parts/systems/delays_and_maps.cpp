#include <algorithm>
#include <numeric>

#include "base/parallel.hpp"
#include "parts/systems/options.hpp"

namespace millpond::systems {
namespace {

/// x′ = β x(t − τ) / (1 + x(t − τ)ⁿ) − γ x by RK4, with the past read by cubic Hermite
/// interpolation.
class DelayFlow {
 public:
  DelayFlow(const MackeyGlassOptions& options, double step, double start)
      : options_(options),
        step_(step),
        lag_(options.delay / step),
        start_(start),
        x_(start),
        past_(static_cast<size_t>(lag_) + 3) {}

  double value() const { return x_; }

  void advance() {
    const double first = production(0) - options_.gamma * x_;
    past_[steps_ % past_.size()] = {x_, first};
    const double middle = production(0.5);
    const double second = middle - options_.gamma * (x_ + step_ / 2 * first);
    const double third = middle - options_.gamma * (x_ + step_ / 2 * second);
    const double fourth = production(1) - options_.gamma * (x_ + step_ * third);
    x_ += step_ / 6 * (first + 2 * second + 2 * third + fourth);
    ++steps_;
  }

 private:
  struct Sample {
    double value;
    double slope;
  };

  /// The delayed term, `ahead` of a step from now.
  double production(double ahead) const {
    const double back = std::ceil(lag_ - ahead);
    double delayed = start_;
    if (real(steps_) >= back) {
      const size_t index = steps_ - static_cast<size_t>(back);
      const Sample& a = past_[index % past_.size()];
      const Sample& b = past_[(index + 1) % past_.size()];
      const double s = back - (lag_ - ahead);
      const double rise = b.value - a.value;
      delayed = a.value + s * rise +
                s * (1 - s) * ((1 - s) * (step_ * a.slope - rise) - s * (step_ * b.slope - rise));
    }
    return options_.beta * delayed / (1 + std::pow(delayed, options_.power));
  }

  MackeyGlassOptions options_;
  double step_;
  double lag_;  // in steps
  double start_;
  double x_;
  std::vector<Sample> past_;
  size_t steps_ = 0;
};

}  // namespace

void list_fields(MackeyGlassOptions& options, Fields& fields) {
  fields("dt", options.dt, Range{1e-3, 1000});
  fields("seed", options.seed);
  fields("delay", options.delay, Range{1, 1e4});
  fields("beta", options.beta, Range::above(0));
  fields("gamma", options.gamma, Range::above(0, 10));
  fields("power", options.power, Range::above(0));
  fields.optional("initial", options.initial, Range::above(0));
}

Matrix mackey_glass(Index steps, const MackeyGlassOptions& options) {
  constexpr double longest_step = 0.1;
  constexpr double transient = 2000;
  checked(options);
  Matrix rows = empty_trajectory(steps, 1);
  const auto substeps = static_cast<Index>(std::ceil(options.dt / longest_step));
  const double start =
      options.initial.value_or(Random(options.seed, Purpose::trajectory).uniform(0.5, 1.3));
  DelayFlow flow(options, options.dt / real(substeps), start);
  for (Index t = options.initial ? 0 : -static_cast<Index>(transient / options.dt); t < steps;
       ++t) {
    if (t % 64 == 0) checkpoint();
    if (t >= 0) rows(t, 0) = flow.value();
    for (Index i = 0; i < substeps; ++i) flow.advance();
  }
  return rows;
}

void list_fields(HenonOptions& options, Fields& fields) {
  fields("seed", options.seed);
  fields("a", options.a);
  fields("b", options.b);
  fields.optional("initial", options.initial);
}

Matrix henon(Index steps, const HenonOptions& options) {
  checked(options);
  Matrix rows = empty_trajectory(steps, 2);
  Random random(options.seed, Purpose::trajectory);
  const Vector start =
      options.initial.value_or(Vector{random.uniform(-0.1, 0.1), random.uniform(-0.1, 0.1)});
  require_channels("initial", as_row(start), 2);
  double x = start[0];
  double y = start[1];
  for (Index t = options.initial ? 0 : -1000; t < steps; ++t) {
    if (t >= 0) std::tie(rows(t, 0), rows(t, 1)) = std::pair(x, y);
    std::tie(x, y) = std::pair(1 - options.a * x * x + y, options.b * x);
  }
  return require_bounded(std::move(rows));
}

void list_fields(NarmaOptions& options, Fields& fields) {
  fields("seed", options.seed);
  fields("order", options.order, Range::count(2, 1000));
  fields("a", options.a);
  fields("b", options.b);
  fields("c", options.c);
  fields("d", options.d);
}

Matrix narma(Index steps, const NarmaOptions& options) {
  constexpr double runaway = 2;
  checked(options);
  Matrix rows = empty_trajectory(steps, 2);
  Random random(options.seed, Purpose::trajectory);
  const auto at = [&](Index t, Index column) { return t < 0 ? 0 : rows(t, column); };
  for (Index t = 0, redraws = 0; t < steps; ++t) {
    if (t % 4096 == 0) checkpoint();
    rows(t, 0) = random.uniform(0, 0.5);
    double recent = 0;
    for (Index back = 1; back <= options.order; ++back) recent += at(t - back, 1);
    const double last = at(t - 1, 1);
    rows(t, 1) = options.a * last + options.b * last * recent +
                 options.c * at(t - options.order + 1, 0) * rows(t, 0) + options.d;
    if (std::abs(rows(t, 1)) < runaway) continue;
    if (++redraws > 20 + steps / 1000)
      throw NumericalFailure(
          "NARMA runs off to infinity with these settings; a higher order needs a smaller b");
    t = std::max<Index>(t - 10 * options.order, -1);
  }
  return rows;
}

}  // namespace millpond::systems
