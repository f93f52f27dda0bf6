#include "parts/multiscale/bank.hpp"

#include "base/checks.hpp"
#include "base/parallel.hpp"
#include "base/statistics.hpp"

namespace millpond::multiscale {

Matrix signals_of(ConstView sequence) {
  Matrix signals = Matrix::uninitialised(sequence.rows, 2 * sequence.cols);
  for (Index t = 0; t < sequence.rows; ++t) {
    for (Index c = 0; c < sequence.cols; ++c) {
      signals(t, c) = sequence(t, c);
      signals(t, sequence.cols + c) = sequence(t, c) - sequence(std::max<Index>(t - 1, 0), c);
    }
  }
  return signals;
}

std::vector<Scale> draw_scales(const MultiscaleOptions& options, Index channels, Index reach,
                               std::span<const Matrix> samples) {
  constexpr Index steps_in_a_dilation = 4;
  static_assert(2 * steps_in_a_dilation - 1 <= Scale::longest_lag);
  const Index count = (options.units + scale_units - 1) / scale_units;
  std::vector<Scale> scales;
  for (Index k = 0; k < count; ++k) {
    Random random(options.seed, Purpose::recurrent_weights, k);
    // Each pair, on values and on changes, takes its own part of the logarithm of the reach.
    const double place = (real(k / 2) + random.uniform()) / real((count + 1) / 2);
    const auto dilation = static_cast<Index>(std::pow(real(reach) + 0.5, place));
    const Index stride = std::max<Index>(dilation / steps_in_a_dilation, 1);
    const std::vector<Index> order = random.shuffled(channels);
    Integers taps(static_cast<size_t>(
        std::pow(real(std::min(channels, Scale::most_taps) + 1), random.uniform())));
    for (size_t i = 0; i < taps.size(); ++i)
      taps[i] = static_cast<std::int32_t>(order[i] + k % 2 * channels);
    const double radius = options.spectral_radius * random.uniform(0.6, 1);
    const double gain = options.input_scaling * std::pow(25, -random.uniform());
    scales.emplace_back(Scale::Shape{stride, std::lround(real(dilation) / real(stride)), taps,
                                     radius, gain, options.bias_scaling},
                        random);
  }
  parallel_for(samples.empty() ? 0 : count, [&](Index k) { scales[k].standardise_taps(samples); });
  return scales;
}

std::vector<Scale> restore_scales(const Value& stored, Index channels) {
  Range::count(1, limits::channels).check("the number of channels", channels);
  std::vector<Scale> scales;
  for (const Value& scale : stored.list()) scales.emplace_back(scale, 2 * channels);
  require(!scales.empty(), "it has no scales");
  return scales;
}

Index usual_reach(std::span<const ConstView> sequences) {
  Vector lengths;
  for (const ConstView& rows : sequences) lengths.push_back(real(rows.rows));
  return std::max<Index>(static_cast<Index>(quantile_in_place(lengths, 0.5) / 12), 1);
}

}  // namespace millpond::multiscale
