#pragma once

#include "parts/readout/examples.hpp"
#include "tasks/forecasting/state.hpp"

namespace millpond::forecasting {

/// Throws unless the series are finite (gaps aside), alike, and each longer than its warm-up.
void require_trainable(const ForecasterOptions& options, std::span<const ConstView> series);

Index warmup_for(const ForecasterOptions& options, Index rows);

/// Fits the stages and builds the network.
Loop prepare_loop(const Reservoir& reservoir, const ForecasterOptions& options,
                  std::span<const ConstView> series);

/// What the network reads and should predict at each row after the first, in the model's units.
struct Transformed {
  Transformed(Loop loop, ConstView rows);
  Matrix inputs;
  Matrix targets;
};

/// The regression of a loop's next rows on its features, over some series. All three must outlive
/// it.
class Training {
 public:
  Training(const Loop& loop, const ForecasterOptions& options, std::span<const ConstView> series);
  Training(const Training&) = delete;
  Training& operator=(const Training&) = delete;

  Examples& examples() { return examples_; }
  /// Stands where it would after observing the last series. Call it after a scan of the examples.
  State state_at_end(std::optional<Head> head) const;

 private:
  void produce(Examples::Sink& sink);

  const Loop& loop_;
  const ForecasterOptions& options_;
  std::span<const ConstView> series_;
  Examples examples_;
  std::optional<State> last_state_;
};

}  // namespace millpond::forecasting
