#pragma once

#include "millpond/parts/readout.hpp"

namespace millpond {

struct CrossValidated {
  Readout readout;
  /// What it would predict for each row if that row were left out.
  Matrix left_out;
};

/// Ridge regression with an intercept, on the smaller of the two Gram matrices. With no ridge, it
/// takes the one whose left-out errors are least. Each row's weight, which is above 0, multiplies
/// its squared error.
CrossValidated fit_leaving_one_out(Matrix features, ConstView targets,
                                   std::span<const double> weights, std::optional<double> ridge);

}  // namespace millpond
