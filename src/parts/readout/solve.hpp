#pragma once

#include "parts/readout/qr_factor.hpp"

namespace millpond {

/// Fits the examples by the quickest method that meets the solver's promise.
Readout solve_readout(Examples& examples, const ReadoutOptions& options);

/// By back substitution if it can, and otherwise by the SVD.
Readout solve_factor(QrFactor factor, double ridge);

/// Fits the first four fifths of the rows at every ridge, or at the one given, and gives the best
/// with its mean squared error on the rest, or what `other_loss` makes of a readout and that error.
RidgeScore ridge_by_holdout(Examples& examples, std::optional<double> only = {},
                            const std::function<double(const Readout&, double)>& other_loss = {});

}  // namespace millpond
