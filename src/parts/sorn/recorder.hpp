#pragma once

#include "parts/sorn/plasticity.hpp"

namespace millpond::sorn {

/// Keeps what `Sorn::record` was asked for.
class Recorder {
 public:
  /// The recording and the layout must outlive it.
  Recorder(SornRecording& recording, const RecordOptions& options, const Layout& layout,
           Index steps);

  /// After the neurons' step, and before any learning.
  void see_activity(Index step, const Learner& learner);
  /// After so many whole steps.
  void see_weights(Index steps, const Learner& learner);
  void finish();

 private:
  SornRecording& recording_;
  const RecordOptions& options_;
  const Layout& layout_;
  Index steps_;
  Random flips_;
  Index changes_ = 0;
  // The condition is judged on the last steps, from the pseudo-state, which no input forces.
  Index first_judged_;
  double fired_ = 0;
  double seen_ = 0;
};

}  // namespace millpond::sorn
