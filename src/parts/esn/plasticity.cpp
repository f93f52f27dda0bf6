#include <algorithm>

#include "base/fields.hpp"
#include "base/parallel.hpp"
#include "millpond/parts/esn.hpp"

namespace millpond {

// Each unit becomes y = f(g x + c). Descending the Kullback-Leibler divergence of y from the target
// gives Δc = η (f″/f′ − (y − μ) f′/σ²) and Δg = η/g + x Δc; for tanh, that is the rule of
// Schrauwen and others (2008).
Esn Esn::adapt(std::span<const ConstView> sequences) const {
  require(!sequences.empty(), "there is no sequence to adapt to");
  const Index units = options_.units;
  const Activations f = unit_activations();
  EsnWeights weights = this->weights(sequences.front().cols);
  Stream linear_part(from_weights(weights, "identity").build(weights.input.cols()));
  Vector gains(units, 1.0);
  Vector offsets(units);
  Matrix work(5, units);
  const auto state = work.row(0), drive = work.row(1), y = work.row(2), slope = work.row(3),
             bend = work.row(4);
  const double rate = options_.plastic_rate;
  const double precision = 1 / (options_.target_deviation * options_.target_deviation);
  for (Index epoch = 0; epoch < std::max<Index>(options_.plastic_epochs, 1); ++epoch) {
    for (const ConstView& inputs : sequences) {
      std::ranges::fill(state, 0.0);
      for (Index t = 0; t < inputs.rows; ++t) {
        if (t % 64 == 0) checkpoint();
        if (!all_finite(state))
          throw NumericalFailure(
              "the states overflowed under intrinsic plasticity; lower plastic_rate");
        linear_part.set_state(state);
        const auto x = linear_part.step(inputs.row(t));
        for (Index i = 0; i < units; ++i) drive[i] = gains[i] * x[i] + offsets[i];
        f(drive, y);
        f.derivative(drive, slope, 1);
        f.derivative(drive, bend, 2);
        for (Index i = 0; i < units; ++i) {
          const double spreading = slope[i] == 0 ? 0 : std::clamp(bend[i] / slope[i], -4.0, 4.0);
          const double change =
              rate * (spreading - (y[i] - options_.target_mean) * slope[i] * precision);
          offsets[i] += change;
          gains[i] = std::max(gains[i] + rate / gains[i] + x[i] * change, 1e-3);
          state[i] = std::lerp(state[i], y[i], options_.leak_rate.of(i));
        }
      }
    }
  }
  for (Index i = 0; i < units; ++i) {
    for (Index k = weights.recurrent.starts[i]; k < weights.recurrent.starts[i + 1]; ++k)
      weights.recurrent.values[k] *= gains[i];
    for (double& weight : weights.input.row(i)) weight *= gains[i];
    weights.bias[i] = gains[i] * weights.bias[i] + offsets[i];
  }
  const Esn adapted = from_weights(std::move(weights), f, options_.leak_rate);
  const Value kept = entries_among(
      write_options(options_), {"seed", "state_noise", "state_bits", "state_range", "weight_bits"});
  return Esn(read_options(kept, adapted.options_));
}

}  // namespace millpond
