#pragma once

#include "tasks/scaling.hpp"

namespace millpond::detection {

/// What is watched: each channel, scaled; and then, of each one that the others explain, what they
/// leave unexplained. That shows a broken relation, where no channel is strange by itself.
class Signals {
 public:
  static Signals fit(ConstView series);
  static Signals restore(const Value& stored);
  Value store() const;

  Index channels() const { return scaling_.columns(); }
  Index count() const { return channels() + std::ssize(relations_); }
  Index channel_of(Index signal) const {
    return signal < channels() ? signal : relations_[signal - channels()].channel;
  }

  /// The numbers that carry it from one call to the next.
  Index state_size() const { return lag * channels(); }
  /// `position` rows have gone before. A signal that depends on a gap is NaN.
  void advance(ConstView rows, Index position, std::span<double> state, View signals) const;

 private:
  static constexpr Index lag = 8;

  struct Relation {
    Index channel;
    Integers partners;
    /// Of each partner now and `lag` rows ago, and then a constant.
    Vector weights;
  };
  static std::optional<Relation> relation_of(ConstView scaled, Index channel);

  Scaling scaling_;
  std::vector<Relation> relations_;
};

}  // namespace millpond::detection
