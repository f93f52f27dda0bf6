#pragma once

#include "millpond/parts/activation.hpp"

namespace millpond {

/// One activation for all units, or one for each. Units that are alike are computed together, so
/// the time grows with the number of different ones.
class Activations {
 public:
  Activations(Activation all) : distinct_{std::move(all)} {}
  Activations(std::convertible_to<std::string_view> auto all)
      : Activations(Activation(std::string_view(all))) {}
  Activations(const std::vector<Activation>& each);

  /// 1 if all units have the same.
  Index size() const { return std::ssize(kinds_); }
  const Activation& of(Index unit) const { return distinct_[kinds_[size() == 1 ? 0 : unit]]; }
  const std::vector<Activation>& distinct() const { return distinct_; }

  /// Gives each of these a run of the units, in proportion to its share. For two, the second's
  /// share of 1 will do.
  Activations shared_out(Vector shares, Index units) const;
  /// Changes each parameter in the activations that have it.
  Activations with(const Value& changes) const;

  // As Activation's, where x has a number for each unit.
  void operator()(std::span<const double> x, std::span<double> y) const;
  void derivative(std::span<const double> x, std::span<double> y, int order = 1) const;
  void curvature(std::span<const double> x, std::span<double> y) const;
  bool is_random() const;
  void draw(std::span<const double> x, std::span<double> y, std::int64_t seed, Index step) const;

  /// Reads one activation, or a list of them.
  static Activations from_value(const Value& value);
  Value to_value() const;

 private:
  /// Calls `apply(f, x, y, first)` on runs of units that share f. `first` is the first of them.
  void by_kind(std::span<const double> x, std::span<double> y, const auto& apply) const;

  std::vector<Activation> distinct_;
  Integers kinds_{0};
  std::vector<Integers> units_;  // of each distinct one
};

}  // namespace millpond
