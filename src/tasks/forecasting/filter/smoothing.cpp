#include "tasks/forecasting/filter/smoothing.hpp"

#include "base/parallel.hpp"
#include "tasks/forecasting/filter/embeddings.hpp"
#include "tasks/forecasting/filter/measurements.hpp"

namespace millpond::forecasting {
namespace {

/// By the filter with most evidence: a linear one that sees a whole season, or one that bends.
Matrix smoothed_afresh(ConstView series, const ForecasterOptions& like) {
  constexpr Index fewest_rows_to_bend = 300;
  const ForecasterOptions options{.filter = true, .robust = false, .fill_gaps = true};
  const Index season = std::lround(like.period.shortest()) + 1;
  std::vector tried{Embedding({.units = 0, .delays = season * series.cols <= 30 ? season : 2})};
  if (series.rows >= fewest_rows_to_bend) {
    tried.append_range(embeddings_for(series, Roles(options, series.cols), 300, like.seed) |
                       std::views::take(3));
  }
  std::vector<std::shared_ptr<const Model>> models(tried.size());
  parallel_for(std::ssize(tried), [&](Index i) {
    models[i] = Member::fit({tried[i].with({}), options}, {&series, 1}).model;
  });
  const Loop& loop = (*std::ranges::max_element(models, {}, &Model::evidence))->loop;
  return Measurements(loop, series).smoothed(*loop.dynamics);
}

}  // namespace

Matrix smoothed(const Model& model, ConstView series) {
  const std::vector<Index>& columns = model.loop.roles.fed_back;
  Matrix result(series);
  const auto put = [&](ConstView values, Index first) {
    for (Index c = 0; c < values.cols; ++c)
      copy(values.slice_cols(c, 1), result.view().slice_cols(columns[first + c], 1));
  };
  if (model.loop.dynamics) {
    put(Measurements(model.loop, series).smoothed(*model.loop.dynamics), 0);
    return result;
  }
  const Matrix values = some_columns(series, columns);
  const Index groups = (values.cols() + most_filtered_columns - 1) / most_filtered_columns;
  for (Index group = 0; group < groups; ++group) {
    const Index first = group * values.cols() / groups, end = (group + 1) * values.cols() / groups;
    put(smoothed_afresh(Matrix(values.view().slice_cols(first, end - first)), model.options),
        first);
  }
  return result;
}

}  // namespace millpond::forecasting
