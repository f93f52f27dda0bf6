#pragma once

#include "millpond/parts/multiscale.hpp"
#include "parts/multiscale/scale.hpp"

namespace millpond::multiscale {

/// What the scales read: each channel, and then each one's change since the row before.
Matrix signals_of(ConstView sequence);

/// `samples` are signals. With none, the taps are left as drawn.
std::vector<Scale> draw_scales(const MultiscaleOptions& options, Index channels, Index reach,
                               std::span<const Matrix> samples);
std::vector<Scale> restore_scales(const Value& stored, Index channels);

/// A twelfth of the median length.
Index usual_reach(std::span<const ConstView> sequences);

}  // namespace millpond::multiscale
