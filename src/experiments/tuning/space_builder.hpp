#pragma once

#include "millpond/experiments/tune.hpp"

namespace millpond {

/// Makes a Space from our own ranges and the user's wishes, which take precedence.
class SpaceBuilder {
 public:
  /// For each name, `wishes` has a value that fixes it, a list of choices, or {from, to, log}.
  explicit SpaceBuilder(Value wishes) : wishes_(std::move(wishes)) {}

  /// Adds our range for a setting, unless the user has a wish for it.
  void offer(const Dimension& dimension);
  void fix(std::string_view name, const Value& value);
  bool is_wished(std::string_view name) const { return wishes_.find(name) != nullptr; }

  /// The ranges that the reservoir gives for itself. Those of single channels apply only under
  /// `by_channel`.
  void offer_reservoir(const Reservoir& reservoir, Aim aim, Index inputs,
                       const Dimension::Condition& by_channel = {});

  /// Takes the wish for the ridge, which is solved for and not searched. Gives its range.
  std::pair<double, double> take_ridge(double least, double most);

  /// Adds the wishes that nothing was offered for. Calls `check` on settings that between them take
  /// every choice and both ends of every range.
  Space finish(const std::function<void(const Value&)>& check);

 private:
  void grant(const std::string& name, const Value& wish, Dimension ours);
  bool may_hold(const Dimension::Condition& condition) const;

  Value wishes_;
  Value granted_;
  Space space_;
};

void require_within(const Reservoir& reservoir, Index most_units);

/// The value that a wish leaves no choice but, or null.
const Value* only_choice(const Value& wish);

/// The one given, or else an ESN.
ReservoirPtr starting_reservoir(const TuneOptions& options);

}  // namespace millpond
