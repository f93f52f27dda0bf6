#include "tasks/detection/watcher.hpp"

#include "base/fields.hpp"
#include "base/parallel.hpp"
#include "base/statistics.hpp"
#include "parts/multiscale/whitening.hpp"

namespace millpond::detection {

using kernels::scale_steps;
using kernels::scale_units;
using multiscale::Scale;

namespace {

constexpr Index dilations_in_a_span = 12, rows_in_a_block = 256;

constexpr double spans_to_forget = 2.5, radius = 0.92, echo_of_a_start = 5;

/// The start of a state. The last `dilation` values follow, and then each scale's memory.
enum Slot { clear_rows, gap_rows, echo, last_distance, slots };

}  // namespace

struct Watcher::Block {
  Index rows;
  /// Step i is at row first_step + i stride of the block.
  Index first_step;
  Index steps;
  std::array<double, rows_in_a_block> inputs;
  std::array<bool, rows_in_a_block> is_clear;
  /// How far starts and gaps may still have moved the state, which would stand out in clean data.
  std::array<double, rows_in_a_block> echoes;
  std::array<float, scale_steps * point_size> points;
};

Watcher::Watcher(const Post& post, Random& random) : post_(post) {
  const Index dilation = std::max<Index>(post.span / dilations_in_a_span, 1);
  const Index stride = std::max<Index>(dilation / 4, 1);
  for (Index k = 0; k < point_size / scale_units; ++k)
    scales_.emplace_back(Scale::Shape{stride, dilation / stride, {0}, radius, 0.02, 0}, random);
}

Index Watcher::dilation() const { return scales_[0].stride() * scales_[0].lag(); }

Index Watcher::state_size() const {
  return slots + dilation() + scales_[0].memory_size() + scales_[1].memory_size();
}

// A jump that is not mere noise may be an edge, which the gap has moved.
double Watcher::echo_of(double jump, double gap) const {
  const double error = jump + 16 * std::max(jump - 3 * usual_step_, 0.0);
  return error / size_ * std::min(gap / real(dilation()), 1.0);
}

void Watcher::drive(ConstView signals, Index position, std::span<double> state,
                    Block& block) const {
  const Index stride = scales_[0].stride(), length = dilation();
  const double fading = std::pow(radius, 1 / real(length));
  const auto past = state.subspan(slots, length);
  block.rows = std::min({signals.rows, rows_in_a_block, scale_steps * stride - position % stride});
  block.first_step = stride - 1 - position % stride;
  for (Index t = 0, place = position % length; t < block.rows; ++t) {
    double value = signals(t, post_.signal);
    if (position + t == 0) std::ranges::fill(past, std::isnan(value) ? 0 : value);
    // A gap holds the last value, and blinds it only if it is long for this scale.
    const double held = past[place == 0 ? length - 1 : place - 1];
    if (state[gap_rows] > 0 && !std::isnan(value))
      state[echo] += echo_of(std::abs(value - held), state[gap_rows]);
    state[gap_rows] = std::isnan(value) ? state[gap_rows] + 1 : 0;
    state[clear_rows] = 2 * state[gap_rows] >= real(length) ? 0 : state[clear_rows] + 1;
    if (state[clear_rows] == 0 || position + t == 0) state[echo] = echo_of_a_start;
    if (std::isnan(value)) value = held;
    block.is_clear[t] =
        state[gap_rows] == 0 && state[clear_rows] > spans_to_forget * real(post_.span);
    block.echoes[t] = state[echo] = state[echo] > 1e-6 ? state[echo] * fading : 0;
    block.inputs[t] = post_.sight == Sight::level ? value : value - past[place];
    past[place] = value;
    if (++place == length) place = 0;
  }
  Scale::Steps steps;  // NOLINT(*-member-init): it is written before it is read
  auto memory = state.subspan(slots + length);
  for (Index column = 0; const Scale& scale : scales_) {
    scale.advance({block.inputs.data(), block.rows, 1}, position, memory, steps);
    for (Index i = 0; i < steps.count; ++i)
      std::copy_n(steps.state(i), scale_units, &block.points[i * point_size + column]);
    block.steps = steps.count;
    memory = memory.subspan(scale.memory_size());
    column += scale_units;
  }
}

void Watcher::whiten(std::span<float> points) const {
  for (; !points.empty(); points = points.subspan(point_size)) {
    std::array<float, point_size> turned{};
    for (Index j = 0; j < point_size; ++j) {
      const float offset = points[j] - centre_[j];
      for (Index k = 0; k < point_size; ++k) turned[k] += offset * axes_[j * point_size + k];
    }
    std::ranges::copy(turned, points.begin());
  }
}

void Watcher::measure(ConstView signals, Index position, std::span<double> state,
                      std::span<double> distances) const {
  const Index stride = scales_[0].stride();
  Block block;                             // NOLINT(*-member-init): written before it is read
  std::array<float, scale_steps> nearest;  // NOLINT(*-member-init)
  for (Index first = 0; first < signals.rows; first += block.rows) {
    if (signals.rows > 1) checkpoint();
    drive(signals.slice_rows(first, signals.rows - first), position + first, state, block);
    const auto points = std::span(block.points).first(block.steps * point_size);
    whiten(points);
    known_.distances(points, position + first + block.first_step, stride,
                     std::span(nearest).first(block.steps));
    for (Index t = 0, step = 0; t < block.rows; ++t) {
      if (t == block.first_step + step * stride) state[last_distance] = nearest[step++];
      double distance = state[last_distance];
      if (distance > usual_) distance = std::max(distance - block.echoes[t], usual_);
      distances[first + t] = block.is_clear[t] ? distance : not_a_number;
    }
  }
}

// A level may wander a little for no reason, so it is not allowed to outweigh the rest.
void Watcher::normalise(std::span<double> distances) const {
  for (double& value : distances) {
    value = std::isnan(value) ? 0 : (value - usual_) / spread_;
    if (post_.sight == Sight::level) value = 2 * std::asinh(value / 2);
  }
}

void Watcher::advance(ConstView signals, Index position, std::span<double> state,
                      std::span<double> strangeness) const {
  measure(signals, position, state, strangeness);
  normalise(strangeness);
}

std::optional<Watcher> Watcher::fit(const Post& post, ConstView signals, Index most_points,
                                    Random random, std::span<double> strangeness, Vector& state) {
  Watcher watcher(post, random);
  const Index stride = watcher.scales_[0].stride();
  const auto each_block = [&](const auto& visit) {
    state.assign(watcher.state_size(), 0.0);
    Block block;  // NOLINT(*-member-init)
    for (Index first = 0; first < signals.rows; first += block.rows) {
      watcher.drive(signals.slice_rows(first, signals.rows - first), first, state, block);
      visit(first, block);
    }
  };
  Matrix inputs(signals.rows, 1);
  double clear = 0;
  each_block([&](Index first, const Block& block) {
    std::copy_n(block.inputs.begin(), block.rows, &inputs(first, 0));
    for (Index t = 0; t < block.rows; ++t) clear += block.is_clear[t] ? 1 : 0;
  });
  Vector steps;
  for (Index t = 1; t < signals.rows; ++t) {
    const double step = std::abs(signals(t, post.signal) - signals(t - 1, post.signal));
    if (!std::isnan(step)) steps.push_back(step);
  }
  watcher.usual_step_ = rough_median(steps);
  watcher.size_ = Moments(inputs).deviation() + 1e-9;
  for (Scale& scale : watcher.scales_) scale.standardise_taps({&inputs, 1});

  // They are drawn at random, since every so many could fall in step with a cycle.
  Floats points;
  std::vector<Index> rows;
  each_block([&](Index first, const Block& block) {
    for (Index i = 0, t = block.first_step; i < block.steps; ++i, t += stride) {
      if (!block.is_clear[t] || random.uniform() * clear > real(most_points * stride)) continue;
      points.append_range(std::span(block.points).subspan(i * point_size, point_size));
      rows.push_back(first + t);
    }
  });
  if (std::ssize(rows) < 3 * kernels::panel_points) return std::nullopt;
  const Vector wide(points.begin(), points.end());
  const multiscale::Whitening whitening({wide.data(), std::ssize(rows), point_size}, 0.25);
  const Matrix axes = transposed(whitening.axes);
  watcher.centre_.assign(whitening.centre.begin(), whitening.centre.end());
  watcher.axes_.assign(axes.begin(), axes.end());
  watcher.whiten(points);
  watcher.known_ = Recollection::of_usual(points, rows, std::min(2 * post.span, signals.rows / 8));

  state.assign(watcher.state_size(), 0.0);
  watcher.measure(signals, 0, state, strangeness);
  Vector seen(strangeness.begin(), strangeness.end());
  std::erase_if(seen, [](double value) { return std::isnan(value); });
  constexpr double rounding = 3e-3;  // of a distance in float32, among points of size 1
  watcher.usual_ = quantile_in_place(seen, 0.5);
  const auto excess = [&](double share) { return quantile_in_place(seen, share) - watcher.usual_; };
  // Anomalies in training would swell the first of these by itself.
  watcher.spread_ = std::min({excess(0.98), 3 * excess(0.9), 8 * excess(0.75)}) +
                    0.05 * watcher.usual_ + rounding;
  watcher.normalise(strangeness);
  return watcher;
}

Value Watcher::store() const {
  return {{"signal", post_.signal},
          {"span", post_.span},
          {"level", post_.sight == Sight::level},
          {"scales", list_of(scales_, &Scale::store)},
          {"centre", multiscale::to_value(centre_)},
          {"axes", multiscale::to_value(axes_)},
          {"known", known_.store()},
          {"size", size_},
          {"usual_step", usual_step_},
          {"usual", usual_},
          {"spread", spread_}};
}

Watcher::Watcher(const Value& stored, Index signals)
    : post_{stored["signal"].integer(), stored["span"].integer(),
            stored["level"].flag() ? Sight::level : Sight::changes},
      centre_(multiscale::floats_of(stored["centre"], point_size)),
      axes_(multiscale::floats_of(stored["axes"], point_size * point_size)),
      known_(Recollection::restore(stored["known"])),
      size_(stored["size"].number()),
      usual_step_(stored["usual_step"].number()),
      usual_(stored["usual"].number()),
      spread_(stored["spread"].number()) {
  for (const Value& scale : stored["scales"].list()) scales_.emplace_back(scale, 1);
  require(scales_.size() == 2 && scales_[0].stride() == scales_[1].stride(),
          "a watcher needs two scales that step together");
  Range::count(0, signals - 1).check("signal", post_.signal);
  Range::count(1, limits::steps).check("span", post_.span);
  Range::above(0).check("spread", spread_);
}

}  // namespace millpond::detection
