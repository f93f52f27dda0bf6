#include "parts/multiscale/scale.hpp"

#include "base/checks.hpp"
#include "base/linalg.hpp"

namespace millpond::multiscale {

Value to_value(const Floats& numbers) { return Vector(numbers.begin(), numbers.end()); }

Floats floats_of(const Value& stored, Index count) {
  const Vector numbers = stored.numbers();
  require_channels("the weights of a scale", as_row(numbers), count);
  for (const double number : numbers) Range{-1e30, 1e30}.check("a weight", number);
  return {numbers.begin(), numbers.end()};
}

Scale::Scale(const Shape& shape, Random& random)
    : stride_(shape.stride), lag_(shape.lag), taps_(shape.taps) {
  const auto append = [&](Floats& weights, Index count, double deviation) {
    for (Index i = 0; i < count; ++i)
      weights.push_back(static_cast<float>(deviation * random.normal()));
  };
  // The kernel is given sums, so the weights turn them into means.
  append(input_weights_, std::ssize(taps_) * scale_units,
         shape.input_scaling / std::sqrt(real(taps_.size())) / real(stride_ * lag_));
  append(bias_, scale_units, shape.bias_scaling);
  for (const double weight : random_orthogonal(scale_units, random))
    recurrent_.push_back(static_cast<float>(shape.radius * weight));
}

// A tap's memory is its sum over the stride under way, and then over each of the last `lag`.
Index Scale::read(ConstView rows, Index position, std::span<double> memory, Steps& steps) const {
  constexpr double largest = 1e12;  // whose square float32 can still hold, however it is weighed
  const Index phase = position % stride_;
  const Index taken = std::min(rows.rows, scale_steps * stride_ - phase);
  const Index count = steps.count = (phase + taken) / stride_;
  std::array<float, longest_lag + scale_steps> sums;  // NOLINT(*-member-init)
  for (Index tap = 0; tap < std::ssize(taps_); ++tap) {
    const auto own = memory.subspan(tap * (lag_ + 1), lag_ + 1);
    std::ranges::copy(own.subspan(1), sums.begin());
    double sum = own[0];
    Index t = 0;
    for (Index step = 0; step < count; ++step, sum = 0) {
      for (; t < (step + 1) * stride_ - phase; ++t) sum += rows(t, taps_[tap]);
      sums[lag_ + step] = static_cast<float>(std::clamp(sum, -largest, largest));
    }
    for (; t < taken; ++t) sum += rows(t, taps_[tap]);
    own[0] = sum;
    std::copy_n(&sums[count], lag_, own.begin() + 1);
    float* const inputs = &steps.inputs[tap * scale_steps];
    std::copy_n(&sums[1], count, inputs);
    for (Index back = 2; back <= lag_; ++back) {
      for (Index step = 0; step < count; ++step) inputs[step] += sums[back + step];
    }
  }
  return taken;
}

Index Scale::advance(ConstView rows, Index position, std::span<double> memory, Steps& steps) const {
  const Index taken = read(rows, position, memory, steps);
  const auto latest = memory.subspan(taps_.size() * (lag_ + 1), lag_ * scale_units);
  float* const states = &steps.all_states[longest_lag * scale_units];
  std::ranges::copy(latest, states - latest.size());
  kernels::active().run_scale({steps.count, lag_, std::ssize(taps_), steps.inputs.data(),
                               input_weights_.data(), recurrent_.data(), bias_.data(), states});
  std::copy_n(states + (steps.count - lag_) * scale_units, latest.size(), latest.begin());
  return taken;
}

void Scale::standardise_taps(std::span<const Matrix> sequences) {
  std::array<double, most_taps> squares{};
  double count = 0;
  Steps steps;  // NOLINT(*-member-init)
  for (const Matrix& rows : sequences) {
    Vector memory(memory_size());
    for (Index t = 0; t < rows.rows(); count += real(steps.count)) {
      t += read(rows.slice_rows(t, rows.rows() - t), t, memory, steps);
      for (size_t tap = 0; tap < taps_.size(); ++tap) {
        for (const double sum : std::span(&steps.inputs[tap * scale_steps], steps.count))
          squares[tap] += sum * sum;
      }
    }
  }
  for (Index i = 0; i < std::ssize(input_weights_); ++i) {
    const double deviation = std::sqrt(squares[i / scale_units] / count) / real(stride_ * lag_);
    if (deviation > 1e-6) input_weights_[i] /= static_cast<float>(deviation);
  }
}

Value Scale::store() const {
  return {{"stride", stride_},
          {"lag", lag_},
          {"taps", taps_},
          {"input", to_value(input_weights_)},
          {"recurrent", to_value(recurrent_)},
          {"bias", to_value(bias_)}};
}

Scale::Scale(const Value& stored, Index columns)
    : stride_(stored["stride"].integer()),
      lag_(stored["lag"].integer()),
      taps_(stored["taps"].integers()),
      input_weights_(floats_of(stored["input"], std::ssize(taps_) * scale_units)),
      recurrent_(floats_of(stored["recurrent"], scale_units * scale_units)),
      bias_(floats_of(stored["bias"], scale_units)) {
  Range::count(1, limits::steps).check("stride", stride_);
  Range::count(1, longest_lag).check("lag", lag_);
  Range::count(1, most_taps).check("the number of taps", std::ssize(taps_));
  for (const Index tap : taps_) Range::count(0, columns - 1).check("a tap", tap);
}

}  // namespace millpond::multiscale
