#pragma once

#include "parts/sorn/dynamics.hpp"

namespace millpond::sorn {

/// Runs a SORN's memory forward, with or without its plasticity rules.
class Learner {
 public:
  /// `layout` and `code` must outlive it.
  Learner(const Layout& layout, const InputCode& code, Memory memory, Learning learning);
  Learner(const Learner&) = delete;
  Learner& operator=(const Learner&) = delete;

  /// The neurons' step. Follow it with `learn` if it is plastic.
  void step(std::span<const double> input, bool plastic);
  void learn(Index index);
  Memory finish() &&;

  const Dynamics& dynamics() const { return *dynamics_; }
  const Wiring& wiring() const { return wiring_; }
  std::optional<Index> output() const { return output_; }

 private:
  void make_room();
  void apply_stdp(double reward);
  void apply_rules(const SornStep& step);
  bool prune();
  bool grow();
  void apply_inhibitory_stdp();
  void normalise_explicitly();

  const Layout& layout_;
  const InputCode& code_;
  Wiring wiring_;
  Vector state_;
  OutputLayer output_layer_;
  std::optional<Index> output_;
  Learning learning_;
  Integers sources_;
  Index room_ = 0;  // for so many synapses
  Matrix scratch_;
  std::optional<Dynamics> dynamics_;
  Integers changed_;
  Vector changes_;
  std::vector<Integers> inhibitory_targets_;
  bool needs_normalising_ = false;
};

}  // namespace millpond::sorn
