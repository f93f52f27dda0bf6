#pragma once

#include "millpond/base/fields.hpp"
#include "millpond/parts/reservoir.hpp"

namespace millpond {

struct AnalogueOptions {
  /// Roughly, the length of the stretches that are compared. Older rows count for less.
  double memory = 12;
};
void list_fields(AnalogueOptions& options, Fields& fields);

/// Lorenz's method of analogues. It keeps the latest of a task's training inputs, and its features
/// are the row that followed the stretch of them most like the present one.
class Analogue final : public ReservoirOf<Analogue, AnalogueOptions> {
 public:
  static constexpr std::string_view kind = "analogue";
  explicit Analogue(const AnalogueOptions& options = {}) : ReservoirOf(options) {}

  Index units() const override { return 0; }
  static NetworkPtr restore_network(const Value& stored);

 private:
  NetworkPtr build_network(Index inputs, const TrainingInputs& training) const override;
};

}  // namespace millpond
