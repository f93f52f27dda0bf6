#pragma once

#include "millpond/parts/sorn.hpp"

// The SORN paper's tasks: equally likely words follow one another, and the next is to be predicted.

namespace millpond {

struct WordTask {
  std::vector<std::vector<Index>> words;
  /// The best possible accuracy at naming the next place in a word, and the next letter.
  double position_optimum = 1;
  double letter_optimum = 1;

  /// a bⁿ c and d eⁿ f, with a to f as 0 to 5.
  static WordTask counting(Index n);
  /// 12345678, 87654321, 19999998 and 89999991, with 1 to 9 as 0 to 8.
  static WordTask occluder();
  /// Single letters, which cannot be predicted.
  static WordTask random_letters(Index symbols);

  Index symbols() const;
  /// (steps, 2): the symbol, and a number for its word and place.
  Matrix sequence(Index steps, Seed seed) const;
};

struct WordProtocol {
  Index plastic_steps = 50'000;
  /// For training the readout, and as many again for testing it.
  Index readout_steps = 5000;
  /// Leave plasticity on during those.
  bool plastic_readout = false;
  Seed seed = 0;
  /// The share of the excitatory units, drawn from the seed, to silence after `plastic_steps`; and
  /// the plastic steps that follow.
  double lesion = 0;
  Index recovery_steps = 0;
};

struct WordScores {
  /// Test accuracy over the best possible; sampling can take it a little past 1. The letter score
  /// hides failure, since most letters repeat.
  double score;
  double letter_score;
  // Over the training steps.
  double rate;
  double inactive;
  double spread;
  double correlation;
  double entropy;
  Condition condition;
};

/// Adapts, freezes, and fits a least-squares readout to the pseudo-state, with no reset between.
/// A network with `outputs` is rewarded for naming the next letter, and they give its letter score.
WordScores score_word_task(const Sorn& network, const WordTask& task,
                           const WordProtocol& protocol = {});

}  // namespace millpond
