#include "tasks/panel/method.hpp"

#include <ranges>

#include "tasks/forecasting/training.hpp"

namespace millpond::panel {
namespace {

using forecasting::Member;

/// How a method reads a track. Either way its unit drops out, and a change is a share of its size.
struct Reading {
  Reading(const Method& method, const Track& track)
      : is_logarithmic(method.takes_logarithms && track.is_positive) {
    const Moments values(track.values);
    const double size = std::hypot(values.mean(), values.deviation());
    unit = size > 0 && std::isfinite(size) ? size : 1;
  }

  Vector of(std::span<const double> values) const {
    return {std::from_range, values | std::views::transform([&](double value) {
                               return is_logarithmic ? std::log(value / unit) : value / unit;
                             })};
  }
  double undo(double value) const { return unit * (is_logarithmic ? std::exp(value) : value); }

  bool is_logarithmic;
  double unit;
};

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
  std::vector<Vector> values;
  for (Index rows = 0; const Track& track : tracks) {
    const Index count = std::ssize(track.values);
    const bool is_long =
        count > options.direct_steps + 1 + forecasting::warmup_for(options, count) &&
        real(count) >= 2 * options.period.longest();
    if (!is_long || track.is_intermittent || !(track.change > 0)) continue;
    values.push_back(Reading(*this, track).of(track.values));
    rows += count;
    if (!takes_all && rows > most_rows) break;
  }
  std::vector<ConstView> series;
  for (const Vector& one : values) series.push_back(as_column(one));
  pooled.reset();
  try {
    if (!series.empty()) pooled = Member::fit(description, series);
  } catch (const NumericalFailure&) {  // NOLINT(bugprone-empty-catch): see the declaration
  }
}

Vector Method::forecast(const Track& track, Index steps) const {
  if (track.values.empty() || (is_pooled && !pooled)) return {};
  Index first = 0;
  if (pooled && pooled->model->window) {
    const Index needed = track.unseen + pooled->model->window->options().rows + 1;
    first = std::max<Index>(std::ssize(track.values) - needed, 0);
    while (first > 0 && std::isnan(track.values[first])) --first;
  }
  const Reading reading(*this, track);
  const Vector values = reading.of(std::span(track.values).subspan(first));
  const ConstView rows = as_column(values);
  try {
    Member member = pooled ? pooled->after(rows) : fitted_to_one(description, rows);
    const double reach = 100 * (Moments(track.values).deviation() + track.change * real(steps)) +
                         std::abs(track.last) / 1e6;
    Vector ahead;
    for (Index t = 0; t < steps; ++t) {
      ahead.push_back(reading.undo(member.state.predict(member.model->head())[0]));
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
          {"takes_logarithms", takes_logarithms},
          {"pooled", pooled ? pooled->store() : Value()}};
}

Method Method::restore(const Value& stored) {
  Method method{
      stored["name"].text(), Description<ForecasterOptions>::restore(stored["description"]),
      stored["is_pooled"].flag(), stored["gives_rates"].flag(), stored["takes_logarithms"].flag()};
  if (!stored["pooled"].is_none()) method.pooled = Member::restore(stored["pooled"]);
  require(!method.pooled || method.pooled->model->loop.roles.columns == 1,
          "a pooled method must read one column");
  return method;
}

}  // namespace millpond::panel
