#pragma once

#include "millpond/parts/reservoir.hpp"

namespace millpond {

/// Divides flat `changes` between a task, whose options are `task_options`, and its reservoir.
/// Changes the reservoir and returns the task's share. "seed" goes to both, and "reservoir"
/// replaces the description. Throws at a name that neither has, suggesting `other_names` too.
Value apply_to_reservoir(ReservoirPtr& reservoir, const Value& changes, const Value& task_options,
                         std::span<const std::string_view> other_names = {});

}  // namespace millpond
