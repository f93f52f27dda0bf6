#pragma once

#include "millpond/base/fields.hpp"

namespace millpond {

/// How the features of a sequence's steps become one row.
enum class Pooling {
  segments,    ///< The mean over each of `segments` equal parts, side by side.
  last,        ///< Those of the last step.
  statistics,  ///< Of a Multiscale: how long, when and how far projections pass their thresholds.
  automatic,   ///< Statistics for a Multiscale with no inputs or squares included; else segments.
};

/// Of the tasks that give one answer to each sequence.
struct SequenceOptions {
  /// Empty chooses it by leave-one-out cross-validation.
  std::optional<double> ridge = {};
  Pooling pooling = Pooling::automatic;
  Index segments = 3;
  /// Give each channel mean 0 and deviation 1 inside the model.
  bool standardise = true;
  bool include_inputs = false;
  bool include_squares = false;
  /// Take NaN as a missing value, and bridge it with a straight line. Empty does for a Multiscale.
  std::optional<bool> fill_gaps = {};
};
void list_fields(SequenceOptions& options, Fields& fields);

}  // namespace millpond
