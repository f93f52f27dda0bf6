#include "tasks/panel/method.hpp"

#include "tasks/forecasting/training.hpp"

namespace millpond::panel {
namespace {

using forecasting::Member;

bool can_read(const ForecasterOptions& options, const Track& track) {
  return !track.values.empty() && (options.power == 1 || track.is_positive);
}

Member fitted_to_one(Description<ForecasterOptions> description, ConstView rows) {
  Periods& periods = description.options.period;
  if (real(rows.rows) < 2 * periods.longest())
    periods = real(rows.rows) < 2 * periods.shortest() ? 1 : periods.shortest();
  forecasting::require_trainable(description.options, {&rows, 1});
  return Member::fit(description, {&rows, 1});
}

}  // namespace

void Method::fit(std::span<const Track> tracks) {
  if (!is_pooled) return;
  const ForecasterOptions& options = description.options;
  // A Window samples its own examples.
  const bool takes_all = dynamic_cast<const Window*>(description.reservoir.get()) != nullptr;
  constexpr Index most_rows = 50'000;
  std::vector<ConstView> series;
  for (Index rows = 0; const Track& track : tracks) {
    const Index count = std::ssize(track.values);
    const bool is_long =
        count > options.direct_steps + 1 + forecasting::warmup_for(options, count) &&
        real(count) >= 2 * options.period.longest();
    if (!can_read(options, track) || !is_long || track.is_intermittent || !(track.change > 0))
      continue;
    series.push_back(as_column(track.values));
    if (!takes_all && (rows += count) > most_rows) break;
  }
  pooled.reset();
  try {
    if (!series.empty()) pooled = Member::fit(description, series);
  } catch (const NumericalFailure&) {  // NOLINT(bugprone-empty-catch): see the declaration
  }
}

Vector Method::forecast(const Track& track, Index steps) const {
  if (!can_read(description.options, track) || (is_pooled && !pooled)) return {};
  ConstView rows = as_column(track.values);
  if (pooled && pooled->model->window) {
    Index first =
        std::max<Index>(rows.rows - track.unseen - pooled->model->window->options().rows - 1, 0);
    while (first > 0 && std::isnan(rows(first, 0))) --first;
    rows = rows.slice_rows(first, rows.rows - first);
  }
  try {
    Member member = pooled ? pooled->after(rows) : fitted_to_one(description, rows);
    const double reach = 100 * (Moments(track.values).deviation() + track.change * real(steps)) +
                         std::abs(track.last) / 1e6;
    Vector ahead;
    for (Index t = 0; t < steps; ++t) {
      ahead.push_back(member.state.predict(member.model->head())[0]);
      if (!(std::abs(ahead.back() - track.last) <= reach)) return {};
    }
    return ahead;
  } catch (const std::invalid_argument&) {
    return {};
  }
}

Value Method::store() const {
  return {{"name", name},
          {"description", description.store()},
          {"is_pooled", is_pooled},
          {"gives_rates", gives_rates},
          {"pooled", pooled ? pooled->store() : Value()}};
}

Method Method::restore(const Value& stored) {
  Method method{stored["name"].text(),
                Description<ForecasterOptions>::restore(stored["description"]),
                stored["is_pooled"].flag(), stored["gives_rates"].flag()};
  if (!stored["pooled"].is_none()) method.pooled = Member::restore(stored["pooled"]);
  require(!method.pooled || method.pooled->model->loop.roles.columns == 1,
          "a pooled method must read one column");
  return method;
}

}  // namespace millpond::panel
