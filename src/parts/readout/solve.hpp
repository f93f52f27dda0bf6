#pragma once

#include "parts/readout/examples.hpp"

namespace millpond {

/// Fits the examples by the quickest method that meets the solver's promise.
Readout solve_readout(Examples& examples, const ReadoutOptions& options);

}  // namespace millpond
