#include "tasks/forecasting/window/window_readout.hpp"

#include <algorithm>

#include "base/fields.hpp"
#include "base/parallel.hpp"
#include "base/vector_ops.hpp"

namespace millpond::forecasting {
namespace {

using Track = WindowReadout::Track;

struct Example {
  const Track* track;
  Index origin;  // its first target
};

/// An equal share from each track, as far as it has them.
std::vector<Example> draw_examples(const WindowOptions& options, std::span<const Track> tracks,
                                   Index steps) {
  constexpr Index most_numbers = 26'000'000;
  const Index width = WindowShape::feature_count(options) + options.units + steps;
  const Index wanted = std::clamp<Index>(most_numbers / width, 2000, 40'000);
  const Index each = std::max<Index>(wanted / std::ssize(tracks), 1);
  const Index earliest = std::max(options.rows / 3, std::min(options.season + 2, options.rows));
  Random random(options.seed, Purpose::trajectory);
  std::vector<Example> examples;
  for (const Track& track : tracks) {
    const Index origins = std::ssize(track.values) - steps - earliest + 1;
    const Index count = std::min(origins, each);
    for (Index i = 0; i < count; ++i) {
      const Index first = i * origins / count;
      const Index origin = earliest + first + random.below((i + 1) * origins / count - first);
      const auto truths = std::span(track.truths).subspan(origin, steps);
      if (4 * std::ranges::count_if(truths, [](double x) { return std::isnan(x); }) <= steps)
        examples.push_back({&track, origin});
    }
  }
  if (examples.empty())
    throw NumericalFailure(concat("a window of ", options.rows, " rows and ", steps,
                                  " direct steps needs a series of at least ", earliest + steps,
                                  " rows"));
  return examples;
}

Matrix some_rows(ConstView rows, std::span<const Index> chosen) {
  Matrix copy = Matrix::uninitialised(std::ssize(chosen), rows.cols);
  for (Index i = 0; i < copy.rows(); ++i)
    std::ranges::copy(rows.row(chosen[i]), copy.row(i).begin());
  return copy;
}

/// Weights that make squared errors count as absolute ones, down to a share of the median.
Matrix weights_against(ConstView truths, ConstView fitted, double share) {
  Matrix weights(truths.rows, 1);
  for (Index t = 0; t < truths.rows; ++t) {
    for (Index s = 0; s < truths.cols; ++s)
      weights(t, 0) += std::abs(truths(t, s) - (fitted.rows > 0 ? fitted(t, s) : 0));
  }
  const double least = std::max(share * rough_median(weights), 1e-6);
  for (double& weight : weights) weight = 1 / std::max(weight, least);
  scale(1 / Moments(weights).mean(), weights);
  return weights;
}

/// The share of the targets' squares that is left, on a sample of the rows.
double unexplained(const Readout& readout, ConstView features, ConstView targets) {
  Vector fitted(targets.cols);
  double left = 0, all = std::numeric_limits<double>::min();
  for (Index t = 0; t < targets.rows; t += targets.rows / 500 + 1) {
    readout.apply(features.row(t), fitted);
    add_scaled(-1, targets.row(t), fitted);
    left += dot(fitted, fitted);
    all += dot(targets.row(t), targets.row(t));
  }
  return left / all;
}

}  // namespace

WindowReadout::WindowReadout(const WindowOptions& options, std::span<const Track> tracks,
                             Index steps, std::optional<double> ridge)
    : options_(options) {
  const std::vector<Example> examples = draw_examples(options, tracks, steps);
  const Index count = std::ssize(examples), plain = WindowShape::feature_count(options);
  const Index units = std::min(options.units, count / 10);
  Moments changes;
  for (const Track& track : tracks) {
    for (Index t = options.season; t < std::ssize(track.values); ++t)
      changes.add(std::abs(track.values[t] - track.values[t - options.season]));
  }
  fixed_size_ = changes.mean() > 0 ? changes.mean() : 1;

  Matrix features = Matrix::uninitialised(count, plain + units);
  Matrix targets(count, steps), signatures(count, WindowShape::signature_size);
  constexpr Index at_once = 256;
  parallel_for((count + at_once - 1) / at_once, [&](Index piece) {
    const Index first = piece * at_once, rows = std::min(at_once, count - first);
    for (Index i = first; i < first + rows; ++i) {
      const auto [track, origin] = examples[i];
      const WindowShape shape(
          options, std::span(track->values).first(origin).last(std::min(origin, options.rows)),
          fixed_size_, features.row(i));
      std::ranges::copy(shape.signature(), signatures.row(i).begin());
      // A window that was flat has no size, and what follows it must not swamp the rest.
      for (Index s = 0; s < steps; ++s) {
        const double target = (track->truths[origin + s] - shape.base(s)) / shape.size();
        targets(i, s) = std::isnan(target) ? 0 : std::clamp(target, -1e3, 1e3);
      }
    }
  });
  units_ = WindowUnits(options, units, signatures);
  parallel_for((count + at_once - 1) / at_once, [&](Index piece) {
    const Index first = piece * at_once, rows = std::min(at_once, count - first);
    units_.fill(signatures.slice_rows(first, rows), features.slice_rows(first, rows));
  });
  double used =
      ridge.value_or(options.adapts ? std::clamp(real(count) / 10, 10.0, 1000.0) : real(count));
  fit_experts(features, targets, signatures, used);
  // That ridge suits a series that is mostly noise. One that is not needs less.
  for (int round = 0; round < 2 && !ridge && !options.adapts && experts_.size() == 1; ++round) {
    const double wanted = real(count) * std::max(unexplained(experts_[0], features, targets), 1e-3);
    if (wanted > used / 3) break;
    fit_experts(features, targets, signatures, used = wanted / 3);
  }
}

void WindowReadout::fit_experts(ConstView features, ConstView targets, ConstView signatures,
                                double ridge) {
  constexpr Index examples_for_one = 3000;
  gate_ = Gate(signatures, std::clamp<Index>(features.rows / examples_for_one, 1, options_.experts),
               Random(options_.seed, Purpose::start_vector));
  std::vector<std::vector<Index>> groups(gate_.groups());
  for (Index i = 0; i < features.rows; ++i) groups[gate_.group_of(signatures.row(i))].push_back(i);
  experts_.resize(groups.size());
  // The ridge is large enough for the normal equations.
  const ReadoutOptions solving{ridge, options_.adapts,
                               ridge >= 1e-3 ? Solver::normal : Solver::stable};
  parallel_for(gate_.groups(), [&](Index group) {
    if (groups[group].empty()) {
      experts_[group] = Readout(Matrix(targets.cols, features.cols), Vector(targets.cols), ridge);
      return;
    }
    const Matrix own = groups.size() > 1 ? some_rows(features, groups[group]) : Matrix();
    const ConstView rows = groups.size() > 1 ? own.view() : features;
    const Matrix truths = some_rows(targets, groups[group]);
    Readout& expert = experts_[group];
    expert = fit_readout(rows, truths, solving,
                         options_.adapts ? weights_against(truths, {}, 1) : Matrix());
    if (options_.adapts)
      expert =
          fit_readout(rows, truths, solving, weights_against(truths, expert.predict(rows), 0.5));
  });
}

void WindowReadout::plan(std::span<const double> features, View plan,
                         std::span<double> room) const {
  const Index rows = options_.rows, plain = WindowShape::feature_count(options_);
  const auto seen =
      static_cast<Index>(features.back() >= 1 ? std::min(features.back(), real(rows)) : 1);
  const auto all = room.first(plain + units_.count());
  const auto outputs = room.subspan(all.size(), steps());
  for (Index c = 0; c < plan.cols; ++c) {
    const WindowShape shape(options_, features.subspan(c * rows, rows).last(seen), fixed_size_,
                            all);
    units_.fill(shape.signature(), all, room.subspan(all.size()));
    experts_[gate_.group_of(shape.signature())].apply(all, outputs);
    for (Index s = 0; s < plan.rows; ++s) plan(s, c) = shape.base(s) + shape.size() * outputs[s];
  }
}

Value WindowReadout::store() const {
  return {{"options", write_options(options_)},
          {"fixed_size", fixed_size_},
          {"units", units_.store()},
          {"gate", gate_.store()},
          {"experts", list_of(experts_, &Readout::store)}};
}

WindowReadout WindowReadout::restore(const Value& stored) {
  WindowReadout readout;
  readout.options_ = read_options<WindowOptions>(stored["options"]);
  readout.fixed_size_ = stored["fixed_size"].number();
  readout.units_ = WindowUnits::restore(stored["units"], readout.options_);
  readout.gate_ = Gate::restore(stored["gate"], WindowShape::signature_size);
  for (const Value& expert : stored["experts"].list())
    readout.experts_.push_back(Readout::restore(expert));
  const Index plain = WindowShape::feature_count(readout.options_), units = readout.units_.count();
  const auto fits = [&](const Readout& expert) {
    return expert.features() == plain + units && expert.outputs() == readout.steps();
  };
  require(std::ssize(readout.experts_) == readout.gate_.groups() &&

              std::ranges::all_of(readout.experts_, fits),
          "the parts of the window's readout do not fit together");
  return readout;
}

}  // namespace millpond::forecasting
