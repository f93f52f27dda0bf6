#pragma once

#include "parts/sorn/wiring.hpp"

namespace millpond::sorn {

/// Maps each input channel to a window of `input_units` adjacent units, which slides over that
/// channel's pools as the value goes from `low` to `high`. For values 0 to symbols − 1, a whole
/// number lands exactly on its own pool.
struct InputCode {
  Vector low;
  Vector high;
  /// Refuse anything but a symbol. Otherwise, values out of range are taken as the nearest end.
  bool is_symbolic = false;

  static InputCode for_symbols(const Layout& layout);
  static InputCode spanning(const std::vector<Matrix>& sequences);
  void check(ConstView inputs, const Layout& layout) const;
  Index first_unit(double value, Index channel, const Layout& layout) const;
};

/// The excitatory units that fired at one step.
struct Spikes {
  std::span<double> flags;
  std::span<std::int32_t> units;
  Index count = 0;
  /// Where in Wiring::synapses all their synapses lie. One flat list spares the processor a
  /// mispredicted branch for each unit.
  std::span<std::int32_t> synapses;
  Index synapse_count = 0;

  void list_synapses(const SparseMatrix& all);
};

/// Steps a SORN, visiting only the synapses of units that fire. It works in the caller's memory.
class Dynamics {
 public:
  static Index scratch_size(const Layout& layout, Index synapses);

  /// `scratch` is for `synapses` synapses, and was zero when it was first given to a Dynamics.
  Dynamics(const Layout& layout, const Wiring& wiring, const InputCode& code, Index synapses,
           std::span<double> scratch, std::span<const double> state);
  void save(std::span<double> state) const;

  /// Writes the thresholds after intrinsic plasticity to `next_thresholds`, unless it is null.
  void step(std::span<const double> input, double* next_thresholds = nullptr);

  /// How many units would now differ if `unit` had been flipped at the step before.
  Index changes_from_flipping(Index unit) const;

  // After a step.
  Spikes before;
  Spikes now;
  std::span<double> margins;  ///< Drive less threshold, without the input.
  std::span<double> inhibitory_before;
  std::span<double> inhibitory_now;
  Index steps = 0;

 private:
  void sum_inhibition();
  void fire_inhibitory(const Spikes& sources, Random& random);

  const Layout& layout_;
  const Wiring& wiring_;
  const InputCode& code_;
  std::span<double> drive_;
  std::span<double> inhibition_;
  std::span<double> input_;
  std::span<std::int32_t> rows_;
  std::span<std::int32_t> lit_;
};

}  // namespace millpond::sorn
