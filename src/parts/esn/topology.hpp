#pragma once

#include "millpond/parts/esn.hpp"

namespace millpond {

/// The recurrent weights, supplied or drawn, at the spectral radius asked for.
SparseMatrix scaled_recurrent_weights(const EsnOptions& options);

}  // namespace millpond
