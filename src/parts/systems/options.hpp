#pragma once

#include "base/fields.hpp"
#include "base/statistics.hpp"
#include "millpond/parts/systems.hpp"

namespace millpond::systems {

void list_fields(LorenzOptions& options, Fields& fields);
void list_fields(RosslerOptions& options, Fields& fields);
void list_fields(Lorenz96Options& options, Fields& fields);
void list_fields(MackeyGlassOptions& options, Fields& fields);
void list_fields(KuramotoSivashinskyOptions& options, Fields& fields);
void list_fields(HenonOptions& options, Fields& fields);
void list_fields(NarmaOptions& options, Fields& fields);

inline Matrix empty_trajectory(Index steps, Index channels) {
  Range::count(0, limits::steps).check("steps", steps);
  return Matrix::uninitialised(steps, channels);
}

inline Matrix require_bounded(Matrix rows) {
  if (!all_finite(rows))
    throw NumericalFailure("the trajectory runs off to infinity with these settings");
  return rows;
}

}  // namespace millpond::systems
