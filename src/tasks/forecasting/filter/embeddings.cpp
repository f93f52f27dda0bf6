#include "tasks/forecasting/filter/embeddings.hpp"

#include <algorithm>

#include "base/checks.hpp"
#include "base/statistics.hpp"
#include "tasks/forecasting/filter/filter.hpp"

namespace millpond::forecasting {
namespace {

/// The steps in which a column moves by a third of its deviation. Noise adds alike to changes over
/// one row and over two, and so drops out of their difference.
double pace_of(const Vector& values) {
  Moments over_one, over_two;
  for (size_t t = 2; t < values.size(); ++t) {
    over_one.add(std::pow(values[t] - values[t - 1], 2));
    over_two.add(std::pow(values[t] - values[t - 2], 2));
  }
  const double step = std::sqrt((over_two.mean() - over_one.mean()) / 3);
  const double pace = Moments(values).deviation() / 3 / step;
  return pace > 1 ? std::min(pace, 50.0) : 1;
}

double product_count(Index taps, Index order) {
  double count = 1;
  for (Index degree = 1; degree <= order; ++degree) count *= real(taps + degree) / real(degree);
  return count;
}

}  // namespace

std::vector<Embedding> embeddings_for(ConstView series, const Roles& roles, Index most_units,
                                      Seed seed) {
  constexpr Index most_weights = 900, largest_point = 20;
  static_assert(largest_point <= Dynamics::largest_point);
  const Index columns = std::ssize(roles.fed_back);
  if (columns == 0 || columns > most_filtered_columns) return {};
  const double pace = pace_of(column_of(series, roles.fed_back.front()));
  const Index stride = std::min<Index>(std::lround(pace), 4);
  const std::vector<EmbeddingOptions> whole{
      {.units = 60, .order = 3},
      {.units = 200, .order = 4, .input_scaling = 1.2},
      {.units = 60, .order = 5},
      {.units = 260, .order = 3, .activation = "sin", .input_scaling = 2}};
  const std::vector<EmbeddingOptions> partial{
      {.units = 100, .traces = 2, .span = 2 * pace, .order = 4, .input_scaling = 1},
      {.units = 50,
       .traces = 3,
       .span = std::max(pace * 2 / 3, 1.2),
       .order = 4,
       .input_scaling = 1},
      {.units = 150, .delays = 3, .stride = 2 * stride, .order = 5, .input_scaling = 1},
      {.units = 200,
       .delays = 3,
       .stride = stride,
       .traces = 2,
       .span = 2 * pace,
       .order = 3,
       .input_scaling = 1},
      {.units = 100, .traces = 3, .span = std::max(pace, 1.5), .order = 3, .input_scaling = 1},
      {.units = 100, .delays = 2, .order = 5, .input_scaling = 1.5}};
  std::vector<EmbeddingOptions> wanted = columns == 1 ? partial : whole;
  if (columns == 2) wanted.insert_range(wanted.begin() + 1, std::span(partial).first(3));
  if (columns > 2) wanted.push_back({.units = 60, .traces = 1, .span = 2 * pace, .order = 2});

  std::vector<Embedding> embeddings;
  const Index room = std::min(most_weights / columns, std::max<Index>(series.rows / 8, 30));
  for (EmbeddingOptions options : wanted) {
    const Index kept = (options.delays - 1) * options.stride + 2 * options.traces;
    if (columns + kept * roles.inputs() > largest_point) continue;
    const Index taps = roles.inputs() * (options.delays + 2 * options.traces);
    const Index for_products = std::max(room - options.units, room / 2);
    while (options.order > 1 && product_count(taps, options.order) > real(for_products))
      --options.order;
    const Index left = room - std::lround(product_count(taps, options.order));
    options.units = std::clamp<Index>(left, 0, std::min(options.units, most_units));
    options.seed = seed;
    embeddings.emplace_back(options);
  }
  return embeddings;
}

}  // namespace millpond::forecasting
