#include "parts/esn/device.hpp"

#include <bit>

#include "base/checks.hpp"
#include "base/kernels/kernels.hpp"
#include "parts/stepping.hpp"

namespace millpond {
namespace {

Vector output_range(const Activations& activations) {
  constexpr Index probes = 20'001;
  Vector range{infinity, -infinity};
  Vector values(probes);
  for (const Activation& f : activations.distinct()) {
    const auto [low, high] = f.working_inputs();
    for (Index i = 0; i < probes; ++i) values[i] = std::lerp(low, high, real(i) / (probes - 1));
    f(values, values);
    const auto [least, most] = std::ranges::minmax(values);
    range = {std::min(range[0], least), std::max(range[1], most)};
  }
  require(range[0] < range[1], "a constant activation needs a state_range for its state_bits");
  return range;
}

}  // namespace

Device::Device(const EsnOptions& options, const Activations& activations)
    : noise_(options.state_noise),
      bits_(options.state_bits),
      range_(options.state_range),
      seed_(options.seed) {
  if (!bits_) return;
  if (!range_) range_ = output_range(activations);
  step_ = (range_->back() - range_->front()) / (std::exp2(real(*bits_)) - 1);
}

// With a plain count, every sequence would meet the same noise, and a readout would learn it. The
// inputs enter as floats, so that their last bits, which processors disagree on, seldom matter.
double Device::next_draw(double last, std::span<const double> input) const {
  auto draw = static_cast<std::uint64_t>(step_number(last));
  if (!is_noisy()) return real(draw + 1);
  for (const double value : input) {
    const auto single = static_cast<float>(std::clamp(value, -1e38, 1e38) + 0.0);
    draw = draw * 0x5851f42d4c957f2d + std::bit_cast<std::uint32_t>(single);
  }
  return real(draw % (std::uint64_t{1} << 52) + 1);
}

void Device::spoil(std::span<double> states, Index draw) const {
  if (is_noisy()) {
    kernels::active().add_noise(Random(seed_, Purpose::state_noise, draw).bits(), noise_,
                                std::ssize(states), states.data());
  }
  if (bits_) {
    kernels::active().round_to_levels(range_->front(), range_->back(), step_, std::ssize(states),
                                      states.data());
  } else if (range_) {
    for (double& state : states) state = std::clamp(state, range_->front(), range_->back());
  }
}

Value Device::settings() const {
  if (is_ideal()) return {};
  return {{"state_noise", noise_}, {"state_bits", bits_}, {"state_range", range_}};
}

}  // namespace millpond
