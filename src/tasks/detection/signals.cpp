#include "tasks/detection/signals.hpp"

#include <numeric>

#include "base/fields.hpp"
#include "base/parallel.hpp"
#include "base/vector_ops.hpp"
#include "millpond/parts/readout.hpp"

namespace millpond::detection {

std::optional<Signals::Relation> Signals::relation_of(ConstView scaled, Index channel) {
  constexpr Index most_partners = 6, most_rows = 2000;
  const Index every = scaled.rows / most_rows + 1, rows = (scaled.rows - lag) / every;
  const ConstView now{&scaled(lag, 0), rows, scaled.cols, every * scaled.stride};
  const ConstView before{scaled.data, rows, scaled.cols, every * scaled.stride};
  Matrix products(2, scaled.cols);
  for (Index t = 0; t < rows; ++t) {
    for (Index c = 0; c < scaled.cols; ++c) {
      if (std::isnan(now(t, channel) + now(t, c) + before(t, c))) continue;
      products(0, c) += now(t, channel) * now(t, c);
      products(1, c) += now(t, channel) * before(t, c);
    }
  }
  Relation relation{channel, Integers(scaled.cols), {}};
  std::ranges::iota(relation.partners, 0);
  std::erase(relation.partners, channel);
  std::ranges::stable_sort(relation.partners, std::greater(),
                           [&](Index c) { return std::hypot(products(0, c), products(1, c)); });
  relation.partners.resize(std::min(scaled.cols - 1, most_partners));

  const Index width = 2 * std::ssize(relation.partners);
  Matrix table(rows, width + 1);
  Index whole = 0;
  for (Index t = 0; t < rows; ++t) {
    for (Index i = 0; const Index c : relation.partners) {
      table(whole, i++) = now(t, c);
      table(whole, i++) = before(t, c);
    }
    table(whole, width) = now(t, channel);
    whole += all_finite(table.row(whole)) ? 1 : 0;
  }
  if (whole < 10 * width) return std::nullopt;
  const ConstView inputs = table.slice_rows(0, whole).slice_cols(0, width);
  const ConstView targets = table.slice_rows(0, whole).slice_cols(width, 1);
  const Readout fitted = fit_readout(inputs, targets, {1e-4 * real(whole)});
  Matrix left = fitted.predict(inputs);
  add_scaled(-1, column_of(targets, 0), left);
  if (!(Moments(left).deviation() < 0.7 * Moments(column_of(targets, 0)).deviation()))
    return std::nullopt;
  relation.weights = column_of(fitted.weights(), 0);
  relation.weights.push_back(fitted.intercept()[0]);
  return relation;
}

Signals Signals::fit(ConstView series) {
  Signals signals;
  signals.scaling_ = Scaling::of(column_moments(series));
  if (series.cols == 1) return signals;
  Matrix scaled(series);
  signals.scaling_.apply(scaled, scaled);
  std::vector<std::optional<Relation>> found(series.cols);
  parallel_for(series.cols, [&](Index c) { found[c] = relation_of(scaled, c); });
  for (const auto& relation : found) {
    if (relation) signals.relations_.push_back(*relation);
  }
  return signals;
}

void Signals::advance(ConstView rows, Index position, std::span<double> state, View signals) const {
  for (Index t = 0; t < rows.rows; ++t) {
    const auto now = signals.row(t).first(channels());
    const auto before = state.subspan((position + t) % lag * channels(), channels());
    for (Index c = 0; c < channels(); ++c)
      now[c] = std::clamp(scaling_.apply(rows(t, c), c), -1e100, 1e100);
    for (Index s = channels(); const Relation& relation : relations_) {
      double left = now[relation.channel] - relation.weights.back();
      for (const double* weight = relation.weights.data(); const Index c : relation.partners) {
        left -= weight[0] * now[c] + weight[1] * before[c];
        weight += 2;
      }
      signals(t, s++) = position + t < lag ? not_a_number : left;
    }
    std::ranges::copy(now, before.begin());
  }
}

Value Signals::store() const {
  const auto stored = [](const Relation& relation) -> Value {
    return {{"channel", relation.channel},
            {"partners", relation.partners},
            {"weights", relation.weights}};
  };
  return {{"scaling", scaling_.store()}, {"relations", list_of(relations_, stored)}};
}

Signals Signals::restore(const Value& stored) {
  Signals signals;
  signals.scaling_ = Scaling::restore(stored["scaling"]);
  const Range columns = Range::count(0, signals.channels() - 1);
  for (const Value& item : stored["relations"].list()) {
    const Relation& relation = signals.relations_.emplace_back(
        item["channel"].integer(), item["partners"].integers(), item["weights"].numbers());
    columns.check("a channel", relation.channel);
    for (const Index c : relation.partners) columns.check("a partner", c);
    require_channels("a relation", as_row(relation.weights), 2 * std::ssize(relation.partners) + 1);
  }
  return signals;
}

}  // namespace millpond::detection
