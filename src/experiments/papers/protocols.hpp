#pragma once

#include "millpond/parts/systems.hpp"

namespace millpond {

/// The settings of the activation study: "tutorial", "literal", or "none" for no settings.
Value protocol_settings(std::string_view name);

/// The study's own Lorenz data: the fifth-order Adams-Bashforth-Moulton pair at a fixed step,
/// started by RK4 from (1, 0, 0) plus standard normal noise, with 299 samples dropped.
systems::Trajectory tutorial_lorenz(Index steps, double dt, Seed seed);

}  // namespace millpond
