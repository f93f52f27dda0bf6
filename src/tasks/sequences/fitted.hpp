#pragma once

#include "millpond/parts/readout.hpp"
#include "tasks/sequences/pooler.hpp"

namespace millpond::sequences {

/// The sequences that have any weight, each with a row of answers, in an order of their own. Copies
/// become one of their summed weight, or each would give the others away when it is left out.
struct Answered {
  Answered(std::span<const ConstView> all, ConstView all_answers,
           std::span<const double> all_weights);

  std::vector<ConstView> sequences;
  Matrix answers;
  Vector weights;
};

/// A readout on pooled features.
struct Fitted {
  Pooler pooler;
  Readout readout;

  /// Also gives what it would predict for each sequence if that were left out.
  static std::pair<Fitted, Matrix> fit(const Description<SequenceOptions>& description,
                                       const Answered& data, ConstView targets);
  Matrix predict(std::span<const ConstView> sequences) const;

  Value store() const { return pooler.store().with({{"readout", readout.store()}}); }
  static Fitted restore(const Value& stored, const Description<SequenceOptions>& description);
};

}  // namespace millpond::sequences
