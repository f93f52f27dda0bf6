#include "parts/sorn/dynamics.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "base/checks.hpp"
#include "base/sparse_product.hpp"
#include "parts/stepping.hpp"

namespace millpond::sorn {
namespace {

/// Lists are written this many at a time, so they may run past their end by as much.
constexpr Index overrun = 16;

/// Hands out parts of a scratch array, each starting a whole slice in.
class Carver {
 public:
  explicit Carver(std::span<double> scratch) : scratch_(scratch) {}
  std::span<double> numbers(Index count) {
    const auto part = scratch_.first(count);
    scratch_ = scratch_.subspan(SparseProduct::padded_size(count));
    return part;
  }
  std::span<std::int32_t> integers(Index count) {
    const auto room = numbers((count + overrun + 1) / 2);
    return {new (room.data()) std::int32_t[2 * room.size()], 2 * room.size()};
  }

 private:
  std::span<double> scratch_;
};

}  // namespace

InputCode InputCode::for_symbols(const Layout& layout) {
  return {Vector(layout.channels, 0.0), Vector(layout.channels, real(layout.options.symbols - 1)),
          true};
}

InputCode InputCode::spanning(const std::vector<Matrix>& sequences) {
  const Index channels = sequences.front().cols();
  InputCode code{Vector(channels, infinity), Vector(channels, -infinity)};
  for (const Matrix& rows : sequences) {
    for (Index t = 0; t < rows.rows(); ++t) {
      for (Index c = 0; c < channels; ++c) {
        code.low[c] = std::min(code.low[c], rows(t, c));
        code.high[c] = std::max(code.high[c], rows(t, c));
      }
    }
  }
  return code;
}

void InputCode::check(ConstView inputs, const Layout& layout) const {
  for (Index t = 0; is_symbolic && t < inputs.rows; ++t) {
    for (const double symbol : inputs.row(t)) {
      require(symbol >= 0 && symbol < real(layout.options.symbols) &&
                  symbol == real(static_cast<Index>(symbol)),
              "unknown symbol ", symbol, " at step ", t, "; this network's symbols are 0 to ",
              layout.options.symbols - 1);
    }
  }
}

Index InputCode::first_unit(double value, Index channel, const Layout& layout) const {
  const double fraction = (value - low[channel]) / (high[channel] - low[channel]);
  const double last = real((layout.options.symbols - 1) * layout.input_units);
  const double offset = fraction > 0 ? std::min(fraction, 1.0) * last + 0.5 : 0;
  return channel * layout.options.symbols * layout.input_units + static_cast<Index>(offset);
}

void Spikes::list_synapses(const SparseMatrix& all) {
  using Run = std::int32_t __attribute__((vector_size(16)));
  const std::int32_t* const starts = all.starts.data();
  std::int32_t* next = synapses.data();
  for (const std::int32_t unit : units.first(count)) {
    const std::int32_t length = starts[unit + 1] - starts[unit];
    Run run = Run{0, 1, 2, 3} + starts[unit];
    std::int32_t done = 0;
    do {
      for (Index k = 0; k < overrun; k += 4, run += 4)
        std::memcpy(next + done + k, &run, sizeof run);
      done += overrun;
    } while (done < length);
    next += length;
  }
  synapse_count = next - synapses.data();
}

Index Dynamics::scratch_size(const Layout& layout, Index synapses) {
  const auto numbers = [](Index count) { return SparseProduct::padded_size(count); };
  const auto integers = [&](Index count) { return numbers((count + overrun + 1) / 2); };
  return 5 * numbers(layout.excitatory) + numbers(std::max(layout.excitatory, layout.inhibitory)) +
         2 * (numbers(layout.inhibitory) + integers(layout.excitatory) + integers(synapses)) +
         integers(layout.inhibitory + 1) + integers(layout.channels);
}

Dynamics::Dynamics(const Layout& layout, const Wiring& wiring, const InputCode& code,
                   Index synapses, std::span<double> scratch, std::span<const double> state)
    : steps(step_number(state.back())), layout_(layout), wiring_(wiring), code_(code) {
  Carver carver(scratch);
  for (auto* numbers : {&before.flags, &now.flags, &margins, &drive_, &input_})
    *numbers = carver.numbers(layout.excitatory);
  inhibition_ = carver.numbers(std::max(layout.excitatory, layout.inhibitory));
  inhibitory_before = carver.numbers(layout.inhibitory);
  inhibitory_now = carver.numbers(layout.inhibitory);
  for (Spikes* spikes : {&before, &now}) {
    spikes->units = carver.integers(layout.excitatory);
    spikes->synapses = carver.integers(synapses);
  }
  rows_ = carver.integers(layout.inhibitory + 1);
  lit_ = carver.integers(layout.channels);

  std::ranges::fill(input_, 0.0);
  std::ranges::fill(lit_, 0);
  for (std::int32_t i = 0; i < layout.excitatory; ++i) {
    const bool fired = state[i] > 0.5;
    now.flags[i] = fired ? 1 : 0;
    now.units[now.count] = i;
    now.count += fired ? 1 : 0;
  }
  now.list_synapses(wiring.synapses);
  for (Index k = 0; k < layout.inhibitory; ++k)
    inhibitory_now[k] = state[layout.excitatory + k] > 0.5 ? 1 : 0;
}

void Dynamics::save(std::span<double> state) const {
  std::ranges::copy(inhibitory_now, std::ranges::copy(now.flags, state.begin()).out);
  state.back() = real(steps);
}

void Dynamics::sum_inhibition() {
  const auto inhibitors = static_cast<std::int32_t>(layout_.inhibitory);
  std::int32_t prefix = 0;
  if (!layout_.options.inhibitory_stdp) {  // which would outdate the sums at every step
    for (const double spike : inhibitory_before) prefix += spike > 0 ? 1 : 0;
  }
  rows_[0] = inhibitors + prefix;
  Index count = 1;
  const auto list = [&](std::int32_t first, std::int32_t last, bool firing) {
    for (std::int32_t k = first; k < last; ++k) {
      rows_[count] = k;
      count += (inhibitory_before[k] > 0) == firing ? 1 : 0;
    }
  };
  list(prefix, inhibitors, true);
  const Index added = count;
  if (added > 1) list(0, prefix, false);
  const Index padded = wiring_.inhibition.cols();
  kernels::active().sum_listed_rows(wiring_.inhibition.data(), padded, padded, rows_.data(), added,
                                    count, inhibition_.data());
}

void Dynamics::fire_inhibitory(const Spikes& sources, Random& random) {
  const Vector& thresholds = wiring_.inhibitory_thresholds;
  const double noise = std::sqrt(layout_.options.noise_variance);
  // Units whose threshold is above the most that these sources can give need no sum.
  const double most =
      noise > 0 ? infinity : (1 + 1e-9) * real(sources.count) * wiring_.largest_excitation;
  const Index reachable = std::ranges::upper_bound(thresholds, most) - thresholds.begin();
  const auto sums = inhibition_;
  kernels::active().sum_listed_rows(
      wiring_.excitation.data(), SparseProduct::padded_size(reachable), wiring_.excitation.cols(),
      sources.units.data(), sources.count, sources.count, sums.data());
  for (Index k = 0; noise > 0 && k < reachable; ++k) sums[k] += noise * random.normal();
  for (Index k = 0; k < reachable; ++k) inhibitory_now[k] = sums[k] >= thresholds[k] ? 1 : 0;
  std::ranges::fill(inhibitory_now.subspan(reachable), 0.0);
}

void Dynamics::step(std::span<const double> input, double* next_thresholds) {
  const SornOptions& options = layout_.options;
  std::swap(before, now);
  std::swap(inhibitory_before, inhibitory_now);
  Random random(options.seed, Purpose::membrane_noise, steps++);

  const std::int32_t* const targets = wiring_.synapses.columns.data();
  const double* const values = wiring_.synapses.values.data();
#pragma GCC unroll 4
  for (const std::int32_t k : before.synapses.first(before.synapse_count))
    drive_[targets[k]] += values[k];
  sum_inhibition();
  if (options.noise_variance > 0) {
    const double noise = std::sqrt(options.noise_variance);
    for (double& value : inhibition_.first(layout_.excitatory)) value -= noise * random.normal();
  }
  for (Index c = 0; c < layout_.channels; ++c)
    std::ranges::fill(input_.subspan(lit_[c], layout_.input_units), 0.0);
  for (Index c = 0; c < layout_.channels; ++c) {
    lit_[c] = static_cast<std::int32_t>(code_.first_unit(input[c], c, layout_));
    std::ranges::fill(input_.subspan(lit_[c], layout_.input_units), 1.0);
  }

  now.count = kernels::active().fire({.size = wiring_.scales.cols(),
                                      .drive = drive_.data(),
                                      .scales = wiring_.scales.data(),
                                      .inhibition = inhibition_.data(),
                                      .thresholds = wiring_.thresholds.data(),
                                      .input = input_.data(),
                                      .rate = options.intrinsic_rate,
                                      .target = layout_.target_rate,
                                      .next_thresholds = next_thresholds,
                                      .margins = margins.data(),
                                      .spikes = now.flags.data(),
                                      .active = now.units.data()});
  now.list_synapses(wiring_.synapses);
  fire_inhibitory(options.delayed_inhibition ? before : now, random);
}

Index Dynamics::changes_from_flipping(Index unit) const {
  const SparseMatrix& synapses = wiring_.synapses;
  const double sign = before.flags[unit] > 0 ? -1 : 1;
  Index changes = 0;
  for (Index k = synapses.starts[unit]; k < synapses.starts[unit + 1]; ++k) {
    const Index i = synapses.columns[k];
    const bool fires =
        margins[i] + sign * synapses.values[k] / wiring_.scales(0, i) + input_[i] >= 0;
    changes += fires != (now.flags[i] > 0) ? 1 : 0;
  }
  return changes;
}

}  // namespace millpond::sorn
