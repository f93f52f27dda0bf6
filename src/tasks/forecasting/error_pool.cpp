#include "tasks/forecasting/error_pool.hpp"

#include "tasks/forecasting/model.hpp"
#include "tasks/forecasting/training.hpp"

namespace millpond::forecasting {

ErrorPool::ErrorPool(const Model& model, ConstView series)
    : ErrorPool(std::ssize(model.loop.roles.outputs)) {
  if (model.window) {
    collect_runs(model, series);
    return;
  }
  const ForecasterOptions& options = model.options;
  const Index warmup = warmup_for(options, series.rows);
  const Index end = observed_rows(series, model.loop.roles).end;
  const Index first = std::max(end - std::clamp<Index>(series.rows / 16, 250, 2000), warmup + 1);
  if (first >= end) return;
  // Stages that learn from a series need all of it; a reservoir needs only its warm-up.
  const bool needs_all = model.loop.stages.follows() || options.scale_each == true;
  const Index start = needs_all ? 0 : first - 1 - warmup;
  State state(model.loop, series.slice_rows(start, series.rows - start));
  state.observe(series.slice_rows(start + 1, first - start - 1), model.head());

  Matrix errors(end - first, outputs()), levels(end - first, outputs());
  Index count = 0;
  for (Index t = first; t < end; ++t) {
    std::ranges::copy(state.step(series.row(t), model.head()), levels.row(count).begin());
    state.write_errors(errors.row(count));
    count += all_finite(errors.row(count)) && all_finite(levels.row(count)) ? 1 : 0;
  }
  errors_ = Matrix(errors.slice_rows(0, count));
  for (Index o = 0; count > 0 && o < outputs(); ++o) {
    const Vector expected = column_of(levels.slice_rows(0, count), o);
    find_law(o, expected, options.power);
    for (Index t = 0; t < count; ++t) errors_(t, o) /= size_at(o, expected[t]);
    const double mean = Moments(column_of(errors_, o)).mean();
    for (Index t = 0; t < count; ++t) errors_(t, o) -= mean;
  }
}

void ErrorPool::collect_runs(const Model& model, ConstView series) {
  const Transformed seen(model.loop, series);
  steps_ = model.loop.direct_steps;
  const Index rows = model.window->options().rows, last = seen.targets.rows() - steps_;
  const Index span =
      std::min(last + 1 - std::min(rows / 3, last), std::max<Index>(1000, 6 * steps_));
  const Index count = std::min(span, std::clamp<Index>(100'000 / (steps_ * outputs()), 16, 200));
  errors_ = Matrix(std::max<Index>(count, 0) * steps_, outputs());
  Vector features(model.loop.network->sizes().features), room(model.loop.room);
  for (Index i = 0; i < count; ++i) {
    const Index origin = last - i * span / count, known = std::min(origin + 1, rows);
    for (Index c = 0; c < outputs(); ++c) {
      copy(seen.inputs.slice_rows(origin + 1 - known, known).slice_cols(c, 1),
           as_column(std::span(features).subspan((c + 1) * rows - known, known)));
    }
    features.back() = real(known);
    const View run = errors_.slice_rows(i * steps_, steps_);
    model.window->plan(features, run, room);
    for (Index s = 0; s < steps_; ++s) {
      for (Index c = 0; c < outputs(); ++c) {
        const double error = seen.targets(origin + s, c) - run(s, c);
        run(s, c) = std::isfinite(error) ? error : s > 0 ? run(s - 1, c) : 0;
      }
    }
  }
}

double ErrorPool::size_at(Index output, double level) const {
  return exponent(output) == 0
             ? 1
             : std::pow(std::max(level / laws_(output, 1), 1.0), exponent(output));
}

// By the likelihood of Laplace's law. In the data's units, errors are constant, go as the level, or
// go as its root; and the model's own power has done part of that.
void ErrorPool::find_law(Index output, const Vector& levels, double power) {
  constexpr double clear_evidence = 3;
  const auto [least, most] = std::ranges::minmax(levels);
  if (!(least > 0 && most > 1.2 * least)) return;
  laws_(output, 1) = least;
  Vector logs;
  for (const double level : levels) logs.push_back(std::log(level / least));
  const auto likelihood = [&](double tried) {
    double sum = 0;
    for (Index t = 0; t < size(); ++t)
      sum += std::abs(errors_(t, output)) * std::exp(-tried * logs[t]);
    return -real(size()) * (std::log(sum) + tried * Moments(logs).mean());
  };
  double best = likelihood(0) + clear_evidence;
  for (const double tried : {power - 1, power - 0.5, power}) {
    if (const double now = likelihood(tried); now > best) {
      best = now;
      laws_(output, 0) = tried;
    }
  }
}

ErrorPool ErrorPool::restore(const Value& stored) {
  ErrorPool pool;
  pool.errors_ = stored["errors"].matrix();
  Range::count(1, limits::steps)
      .check("the steps of the errors", pool.steps_ = stored["steps"].integer());
  pool.laws_ = stored["laws"].matrix();
  require_shape("the laws of the errors", pool.laws_, pool.outputs(), 2);
  require_finite("the errors", pool.errors_);
  require_finite("the laws of the errors", pool.laws_);
  return pool;
}

}  // namespace millpond::forecasting
