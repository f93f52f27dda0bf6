#pragma once

#include "millpond/parts/reservoir.hpp"

namespace millpond {

/// A network whose features are those of `inner`, then their squares, then the inputs, as asked.
NetworkPtr with_extra_features(NetworkPtr inner, bool squares, bool inputs);
NetworkPtr restore_extra_features(const Value& stored);

}  // namespace millpond
