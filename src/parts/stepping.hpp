#pragma once

#include <algorithm>

#include "millpond/parts/reservoir.hpp"

namespace millpond {

/// A number of steps whose features stay in cache, and which ends soon enough for Ctrl-C.
inline Index steps_per_checkpoint(const Network& network) {
  return std::clamp<Index>(65536 / network.sizes().features, 1, 256);
}

/// Room for a network's scratch that leaves the next one's aligned.
inline Index aligned_scratch(const Network::Sizes& sizes) { return (sizes.scratch + 7) / 8 * 8; }

/// The steps that a task leaves out of its fit, unless told otherwise.
inline Index usual_warmup(Index rows) { return std::min<Index>(rows / 10, 200); }

/// A step number that a network keeps among the numbers of its state, which users can set.
inline Index step_number(double kept) {
  return kept > 0 && kept < 0x1p62 ? static_cast<Index>(kept) : 0;
}

}  // namespace millpond
