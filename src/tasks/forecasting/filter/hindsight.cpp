#include "tasks/forecasting/filter/hindsight.hpp"

#include <algorithm>

#include "base/checks.hpp"
#include "base/parallel.hpp"
#include "base/vector_ops.hpp"

// The disturbance smoother of Durbin and Koopman (2012), one value at a time. It inverts no
// covariance, so it holds when the model is all but exact.

namespace millpond::forecasting {
namespace {

constexpr double price_of_absurdity = 15;

/// Whether the column's next value is nearer to what was expected of this one than to it.
bool comes_back(ConstView rows, Index row, Index column, double expected) {
  for (Index t = row + 1; t < std::min(rows.rows, row + 20); ++t) {
    if (!std::isnan(rows(t, column)))
      return std::abs(rows(t, column) - expected) < std::abs(rows(t, column) - rows(row, column));
  }
  return true;
}

/// What the backward pass needs of each row. The rows of each matrix lie end to end.
struct Record {
  Matrix covariances, slopes, gains, errors, variances;
};

/// How the rest of the series pulls on a point, and the curvature of that pull.
struct Pull {
  Vector force;
  Matrix stiffness;
  Matrix spare = stiffness;

  /// Back through the correction of one number. Gives its disturbance and that one's variance.
  std::pair<double, double> undo(Index place, std::span<const double> gain, double error,
                                 double variance) {
    const auto bent = spare.row(0);
    dot_rows(stiffness, gain, bent);
    const double disturbance = error / variance - dot(gain, force),
                 expected = 1 / variance + dot(gain, bent);
    force[place] += disturbance;
    for (Index i = 0; i < stiffness.rows(); ++i) {
      stiffness(i, place) -= bent[i];
      stiffness(place, i) -= bent[i];
    }
    stiffness(place, place) += expected;
    return {disturbance, expected};
  }

  /// Back through a step, whose slopes are transposed.
  void undo(ConstView slopes) {
    dot_rows(slopes, force, spare.row(0));
    std::ranges::copy(spare.row(0), force.begin());
    for (Index i = 0; i < slopes.rows; ++i) dot_rows(stiffness, slopes.row(i), spare.row(i));
    // Mirrored, since chaos would magnify any part that is not symmetric.
    for (Index i = 0; i < slopes.rows; ++i) {
      dot_rows(spare.slice_rows(0, i + 1), slopes.row(i), stiffness.row(i).first(i + 1));
      for (Index j = 0; j < i; ++j) stiffness(j, i) = stiffness(i, j);
    }
  }
};

}  // namespace

Hindsight::Hindsight(const Dynamics& dynamics, ConstView rows, ConstView about)
    : points(rows.rows, dynamics.point_size()),
      believed(rows),
      noise{Vector(dynamics.columns()), Vector(dynamics.columns())},
      slack(noise) {
  const Index size = points.cols(), columns = dynamics.columns(), first = size - columns;
  const Matrix squares(rows.rows, size * size), each(rows.rows, columns, not_a_number);
  Record record{squares, squares, Matrix(rows.rows, columns * size), each, each};
  const auto square = [&](Matrix& all, Index t) { return View{all.row(t).data(), size, size}; };

  Filter filter(dynamics);
  for (Index t = 0; t < rows.rows; ++t) {
    if (t % 256 == 0) checkpoint();
    if (t > 0) {
      filter.advance(rows.row(t).subspan(columns),
                     about.rows > 0 ? about.row(t - 1) : std::span<const double>());
    }
    for (Index c = 0; c < columns; ++c) {
      if (!filter.is_absurd(c, rows(t, c))) continue;
      log_likelihood -= price_of_absurdity;
      if (comes_back(rows, t, c, filter.point[first + c])) believed(t, c) = not_a_number;
    }
    filter.brace_for(believed.row(t));
    std::ranges::copy(filter.point, points.row(t).begin());
    copy(filter.covariance, square(record.covariances, t));
    for (Index i = 0; i < size; ++i)
      copy(as_column(filter.slopes.row(i)), square(record.slopes, t).slice_cols(i, 1));
    for (Index c = 0; c < columns; ++c) {
      if (std::isnan(believed(t, c))) continue;
      const auto [error, variance] = filter.correct(c, rows(t, c));
      record.errors(t, c) = error;
      record.variances(t, c) = variance;
      std::ranges::copy(filter.gain, record.gains.row(t).begin() + c * size);
      log_likelihood -= (error * error / variance + std::log(variance)) / 2;
    }
  }

  Pull pull{Vector(size), Matrix(size, size)};
  Vector shift(size);
  const auto count = [](Balance& balance, Index c, double disturbance, double expected) {
    balance.found[c] += std::min(disturbance * disturbance, 30 * expected);
    balance.expected[c] += expected;
  };
  for (Index t = rows.rows - 1; t >= 0; --t) {
    for (Index c = columns - 1; c >= 0; --c) {
      if (std::isnan(record.errors(t, c))) continue;
      const auto [disturbance, expected] =
          pull.undo(first + c, record.gains.row(t).subspan(c * size, size), record.errors(t, c),
                    record.variances(t, c));
      count(noise, c, disturbance, expected);
    }
    dot_rows(square(record.covariances, t), pull.force, shift);
    add_scaled(1, shift, points.row(t));
    for (Index c = 0; t > 0 && c < columns; ++c)
      count(slack, c, pull.force[first + c], pull.stiffness(first + c, first + c));
    pull.undo(square(record.slopes, t));
  }
}

}  // namespace millpond::forecasting
