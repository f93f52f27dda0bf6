#pragma once

#include "parts/sorn/output_layer.hpp"

namespace millpond::sorn {

/// The options with the sizes that they leave open worked out.
struct Layout {
  Layout(const SornOptions& given, Index input_channels);

  SornOptions options;
  Index excitatory;
  Index inhibitory;
  Index input_units;
  Index channels;
  double target_rate;

  Index state_size() const { return excitatory + inhibitory + 1; }
};

/// A SORN's weights in the form that its steps use. Rows over units are padded to whole slices.
struct Wiring {
  Wiring() = default;
  explicit Wiring(const SornWeights& weights);
  SornWeights weights() const;
  SparseMatrix excitatory_weights() const;
  Vector excitatory_thresholds() const;

  Index excitatory() const { return synapses.size(); }
  Index inhibitory() const { return std::ssize(inhibitory_thresholds); }

  /// Row j holds the synapses from unit j. The weight of one onto unit i is its value / scales[i],
  /// so normalising a unit's inputs changes one number.
  SparseMatrix synapses;
  Matrix scales;
  /// Infinite in the padding and in lesioned units, which therefore never fire.
  Matrix thresholds;

  /// Row k is the inhibition from unit k. Row inhibitory() + k is the sum of the first k of those:
  /// units are in order of threshold, so those that fire are nearly always the first so many.
  Matrix inhibition;
  void sum_inhibition();
  /// Row j is the excitation of the inhibitory units by unit j.
  Matrix excitation;
  double largest_excitation = 0;
  Vector inhibitory_thresholds;

  Value store() const;
  static Wiring restore(const Value& stored);
};

/// All that adapting changes.
struct Memory {
  Wiring wiring;
  Vector state;
  OutputLayer output;

  Value store() const;
  /// The inhibitory units of the state follow their thresholds into order.
  static Memory restore(const Value& stored, const Layout& layout);
};

/// Throws unless the wiring has the layout's numbers of units.
void require_same_units(const Layout& layout, const Wiring& wiring);

/// As `Memory::restore` reads it.
Value to_value(const SornWeights& weights);

SornWeights draw_weights(const Layout& layout);

}  // namespace millpond::sorn
