#pragma once

#include <optional>

#include "base/tall_factors.hpp"
#include "parts/readout/examples.hpp"

namespace millpond {

/// A stand-in for the Gram matrix that costs 1 / `fold` as much: that of sums of `fold` examples,
/// each with a random sign. It preconditions well where the ridge leaves few directions that count.
struct Sketch {
  Index fold = 1;
  /// Those directions, over the rows of the sketch. Errors shrink by its square root at each pass.
  double distortion = 0;
};

/// No sketch at all (a fold of 1), unless one would save more than its extra passes cost.
Sketch choose_sketch(Examples& examples, double ridge);

/// Adds it to the diagonal of a Gram matrix, or of its first columns.
void add_ridge(View lower, const Centring& centring, double ridge);

/// [1 X Y]ᵀ[1 X Y] with the ridge added, or its first so many columns.
Gram ridged_gram(Examples& examples, double ridge, Index fold = 1,
                 std::optional<Index> columns = {});

}  // namespace millpond
