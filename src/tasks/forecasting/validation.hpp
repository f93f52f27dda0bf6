#pragma once

#include "tasks/forecasting/holdout.hpp"

namespace millpond::forecasting {

/// The log of the skill that stability is worth. A ridge that holds for so much longer than any
/// stable one is preferred to it, though it runs away in the end.
inline constexpr double price_of_confinement = 1.2;

struct Verdict {
  enum class Kind { sound, unstable, outclassed };
  Kind kind;
  double ridge;
  Outcome outcome;
  /// Of a filter, as in Learned.
  double evidence = 0;
};

/// Finds the stable ridge of most merit or, if there is none worth having, the unstable one. Ridges
/// race from origin to origin, and the worse half drops out whenever enough steps have been spent.
/// If after a few origins none has half of `merit_to_beat` (which counts only without a horizon),
/// the rest is skipped.
Verdict validate(const Reservoir& reservoir, const ForecasterOptions& options,
                 std::span<const ConstView> series, const Plan& plan, double merit_to_beat = 0);

/// With the ridge and the noise that "auto" stands for.
ForecasterOptions with_damping(const Reservoir& reservoir, ForecasterOptions options,
                               std::span<const ConstView> series);

}  // namespace millpond::forecasting
