#pragma once

#include "millpond/experiments/search.hpp"
#include "millpond/parts/reservoir.hpp"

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

  /// Whichever of the usual settings this reservoir has. `precise` spans what exact data need.
  void offer_reservoir(const Reservoir& reservoir, Index inputs, bool precise);

  /// Takes the wish for the ridge, which is solved for and not searched. Gives its range.
  std::pair<double, double> take_ridge(double least, double most);

  /// Adds the wishes that nothing was offered for.
  Space finish();

 private:
  void grant(const std::string& name, const Value& wish, Dimension ours);

  Value wishes_;
  Value granted_;
  Space space_;
};

void require_within(const Reservoir& reservoir, Index most_units);

/// Calls `check` on settings that between them take every choice and both ends of every range.
void try_extremes(const Space& space, const std::function<void(const Value&)>& check);

}  // namespace millpond
