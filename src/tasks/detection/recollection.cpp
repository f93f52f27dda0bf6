#include "tasks/detection/recollection.hpp"

#include <algorithm>

#include "base/checks.hpp"
#include "base/parallel.hpp"
#include "base/statistics.hpp"

namespace millpond::detection {

using kernels::panel_points;
using kernels::panel_size;

Recollection::Recollection(const Floats& points, const std::vector<Index>& rows,
                           Index neighbourhood)
    : neighbourhood_(neighbourhood) {
  const Index count = std::ssize(rows);
  for (Index first = 0; first < count; first += panel_points) {
    first_rows_.push_back(real(rows[first]));
    last_rows_.push_back(real(rows[std::min(first + panel_points, count) - 1]));
    panels_.resize(panels_.size() + panel_size);
    const auto panel = std::span(panels_).last(panel_size);
    for (Index lane = 0; lane < panel_points; ++lane) {
      const float* const point = &points[std::min(first + lane, count - 1) * point_size];
      for (Index j = 0; j < point_size; ++j) {
        panel[j * panel_points + lane] = 2 * point[j];
        panel[point_size * panel_points + lane] -= point[j] * point[j];
      }
    }
  }
}

// Anomalies of one kind would vouch for each other, so a point is judged by the third nearest of
// eight parts of the series.
Recollection Recollection::of_usual(const Floats& points, const std::vector<Index>& rows,
                                    Index neighbourhood) {
  constexpr Index parts = 8, rank = 2;
  Recollection all(points, rows, neighbourhood);
  const Index count = std::ssize(rows);
  if (all.panels() < parts) return all;
  Matrix by_part(count, parts);
  Floats squares(count);
  for (Index part = 0; part < parts; ++part) {
    checkpoint();
    const Index first = part * all.panels() / parts, end = (part + 1) * all.panels() / parts;
    kernels::active().find_nearest(
        {points.data(), count, all.panels_.data(), first, end, end, end, squares.data()});
    for (Index i = 0; i < count; ++i) by_part(i, part) = std::sqrt(std::max(squares[i], 0.0F));
  }
  Vector rarities;
  for (Index i = 0; i < count; ++i) {
    std::ranges::sort(by_part.row(i));
    rarities.push_back(by_part(i, rank));
  }
  Vector sorted = rarities;
  const double usual = quantile_in_place(sorted, 0.5), high = quantile_in_place(sorted, 0.8);
  const double limit = high + 10 * (high - usual) + 0.5 * usual + 0.01;
  Floats kept;
  std::vector<Index> kept_rows;
  for (Index i = 0; i < count; ++i) {
    if (rarities[i] > limit) continue;
    kept.append_range(std::span(points).subspan(i * point_size, point_size));
    kept_rows.push_back(rows[i]);
  }
  return {kept, kept_rows, neighbourhood};
}

std::pair<Index, Index> Recollection::near(Index row) const {
  const Index first =
      std::ranges::lower_bound(last_rows_, real(row - neighbourhood_)) - last_rows_.begin();
  const Index end =
      std::ranges::upper_bound(first_rows_, real(row + neighbourhood_)) - first_rows_.begin();
  return {first, std::max(first, end)};
}

void Recollection::distances(std::span<const float> points, Index first, Index stride,
                             std::span<float> nearest) const {
  for (Index i = 0, end = 0; i < std::ssize(nearest); i = end) {
    const auto skipped = near(first + i * stride);
    while (end < std::ssize(nearest) && near(first + end * stride) == skipped) ++end;
    kernels::active().find_nearest({&points[i * point_size], end - i, panels_.data(), 0,
                                    skipped.first, skipped.second, panels(), &nearest[i]});
  }
  for (float& value : nearest) value = std::isfinite(value) ? std::sqrt(std::max(value, 0.0F)) : 0;
}

Value Recollection::store() const {
  return {{"panels", multiscale::to_value(panels_)},
          {"first_rows", first_rows_},
          {"last_rows", last_rows_},
          {"neighbourhood", neighbourhood_}};
}

Recollection Recollection::restore(const Value& stored) {
  Recollection known;
  known.first_rows_ = stored["first_rows"].numbers();
  known.last_rows_ = stored["last_rows"].numbers();
  known.panels_ = multiscale::floats_of(stored["panels"], known.panels() * panel_size);
  known.neighbourhood_ = stored["neighbourhood"].integer();
  require_channels("last_rows", as_row(known.last_rows_), known.panels());
  Range::count(0, limits::steps).check("neighbourhood", known.neighbourhood_);
  return known;
}

}  // namespace millpond::detection
