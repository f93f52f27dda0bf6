#pragma once

#include <span>

#include "millpond/parts/readout.hpp"
#include "millpond/parts/sorn.hpp"

namespace millpond {

struct Continuation {
  /// 0 always takes the likeliest symbol; 1 draws by the predicted probabilities.
  double temperature = 0;
  Seed seed = 0;
};

/// Predicts the next symbol of a sequence from the spikes of a SORN.
class SequenceModel {
 public:
  /// Lets the network adapt to the sequence for its `plastic_steps`, freezes it, and fits a
  /// readout.
  SequenceModel(const Sorn& network, std::span<const double> symbols);

  /// The share of the symbols from `first` on that it predicts from those before them.
  double accuracy(std::span<const double> symbols, Index first = 1) const;
  Vector continue_prompt(std::span<const double> prompt, Index length,
                         const Continuation& options = {}) const;

  Index symbols() const { return readout_.outputs(); }

  static constexpr std::string_view kind = "sequence model";
  Value store() const;
  static SequenceModel restore(const Value& stored);

 private:
  SequenceModel(NetworkPtr network, Vector state, Readout readout);
  Stream stream() const;

  NetworkPtr network_;
  Vector state_;  // where adapting ended: from zero, activity takes a while to build up
  Readout readout_;
};

/// Next-symbol accuracy on the last fifth of a sequence, after training on the rest.
struct SequenceComparison {
  double sorn;
  /// The same network without plasticity, at the thresholds that suit a static one.
  double static_reservoir;
  /// Backs off to the longest context seen. Its order is chosen within the training part.
  double ngram;
  Index ngram_order;
  Index held_out;
};

SequenceComparison compare_on_sequence(const Sorn& network, std::span<const double> symbols);

}  // namespace millpond
