#include "parts/readout/sketch.hpp"

#include <algorithm>

#include "base/checks.hpp"
#include "base/linalg.hpp"
#include "base/parallel.hpp"
#include "base/vector_ops.hpp"
#include "millpond/base/random.hpp"

namespace millpond {
namespace {

void add_sketch(Examples& examples, Index fold, Gram& gram) {
  Matrix sums(kernels::gram_depth, gram.lower().cols);
  Random random(0, Purpose::sketch);
  Index taken = 0;
  examples.scan(
      [&](ConstView rows) {
        for (Index r = 0; r < rows.rows; ++r) {
          add_scaled(random.bits() % 2 == 0 ? 1 : -1, rows.row(r).first(sums.cols()),
                     sums.row(taken % sums.rows()));
          if (++taken < fold * sums.rows()) continue;
          gram.add(sums);
          std::ranges::fill(sums, 0.0);
          taken = 0;
        }
      },
      Examples::Blocks::small);
  gram.add(sums.slice_rows(0, std::min(taken, sums.rows())));
}

/// Σ σ² / (σ² + λ) over the singular values, from how little the last of the first `columns`
/// features add to those before them. Infinite where that does not tell.
double effective_dimension(Examples& examples, double ridge, Index fold, Index columns) {
  Gram gram = ridged_gram(examples, ridge, fold, columns);
  const View lower = gram.lower();
  if (!cholesky(lower)) return infinity;
  const Index last = columns / 4;
  double novelty = 0;
  for (Index j = columns - last; j < columns; ++j)
    novelty += (1 - ridge / (lower(j, j) * lower(j, j))) / real(last);
  return novelty < 0.7 ? std::max(novelty * real(columns), 10.0) : infinity;
}

}  // namespace

void add_ridge(View lower, const Centring& centring, double ridge) {
  if (!centring.intercept) lower(0, 0) = 1;
  for (Index j = 1; j < std::min(centring.unknowns(), lower.rows); ++j) lower(j, j) += ridge;
}

Gram ridged_gram(Examples& examples, double ridge, Index fold, std::optional<Index> columns) {
  const Centring& centring = examples.centring();
  Gram gram(columns.value_or(centring.width()));
  if (fold > 1) {
    add_sketch(examples, fold, gram);
  } else {
    examples.scan([&](ConstView rows) { gram.add(rows); });
  }
  add_ridge(gram.lower(), centring, ridge);
  return gram;
}

Sketch choose_sketch(Examples& examples, double ridge) {
  constexpr double extra_passes = 8;
  constexpr double rows_per_direction = 25;
  const Centring& centring = examples.centring();
  const double features = real(centring.features);
  // In operations for each number in the examples, of which the Gram matrix takes `features`.
  const auto pays = [&](Index fold) {
    return fold > 1 && features * (1 - 1 / real(fold)) >
                           extra_passes * (examples.cost_of_reading() + 4 * real(centring.outputs));
  };
  const auto most_fold = static_cast<Index>(real(examples.most_rows()) / (1.5 * features));
  if (ridge == 0 || !pays(most_fold)) return {};
  // More features than the probe has always span a little more.
  const double directions =
      1.5 * effective_dimension(examples, ridge, most_fold, centring.features / 5);
  const auto fold = static_cast<Index>(
      std::min(real(most_fold), real(examples.rows()) / (rows_per_direction * directions)));
  return pays(fold) ? Sketch{fold, directions * real(fold) / real(examples.rows())} : Sketch{};
}

}  // namespace millpond
