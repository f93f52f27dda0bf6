#pragma once

#include "parts/readout/examples.hpp"

namespace millpond {

/// Forms XᵀX and solves by pivoted LU. Throws NumericalFailure if it is singular.
Readout solve_normal_equations(Examples& examples, double ridge);

/// Uses the Cholesky factor of XᵀX + λI only to precondition: the answer is corrected against the
/// residuals of the rows themselves, until its error is within the bound that a backward-stable
/// solver would have. Empty if the problem is too ill-conditioned to get there.
std::optional<Readout> solve_by_refinement(Examples& examples, double ridge);

}  // namespace millpond
