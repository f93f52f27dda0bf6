#include "tasks/detection/model.hpp"

#include <ranges>

#include "base/fields.hpp"
#include "base/parallel.hpp"
#include "parts/stepping.hpp"
#include "tasks/detection/alarms.hpp"

// A channel's score is the root mean square of how strange its watchers find it, where they do.

namespace millpond::detection {
namespace {

constexpr Index shortest_span = 6, level_span = 24, spans_in_training = 5;

/// A level that drifts in training would soon be strange for good.
bool holds_its_level(ConstView signal) {
  constexpr Index parts = 8;
  Moments all, means;
  for (Index part = 0; part < parts; ++part) {
    Moments own;
    for (Index t = part * signal.rows / parts; t < (part + 1) * signal.rows / parts; ++t) {
      own.add(signal(t, 0));
      all.add(signal(t, 0));
    }
    means.add(own.mean());
  }
  return means.deviation() <= 0.5 * all.deviation();
}

std::vector<Watcher::Post> posts_of(Index channel, const Signals& kinds, ConstView signals,
                                    Index longest) {
  std::vector<Watcher::Post> posts;
  for (Index span = shortest_span; span <= longest; span *= 2)
    posts.push_back({channel, span, Watcher::Sight::changes});
  for (Index s = 0; s < kinds.count(); ++s) {
    if (kinds.channel_of(s) != channel) continue;
    if (holds_its_level(signals.slice_cols(s, 1)))
      posts.push_back({s, std::min(level_span, longest), Watcher::Sight::level});
    if (s != channel) posts.push_back({s, std::min(level_span, longest), Watcher::Sight::changes});
  }
  return posts;
}

/// The mean from `from` up to `to` rows after each, or over what there is of that.
Vector means_ahead(std::span<const double> values, Index from, Index to) {
  const Index count = std::ssize(values);
  std::vector<long double> sums(count + 1);
  for (Index t = 0; t < count; ++t) sums[t + 1] = sums[t] + values[t];
  Vector means(count);
  for (Index t = 0; t < count; ++t) {
    const Index first = std::clamp<Index>(t + from, 0, count - 1), end = std::min(t + to, count);
    means[t] = static_cast<double>(sums[end] - sums[first]) / real(end - first);
  }
  return means;
}

void add_squares(std::span<const double> strangeness, std::span<double> squares) {
  for (size_t t = 0; t < squares.size(); ++t)
    squares[t] += std::pow(std::max(strangeness[t], 0.0), 2);
}

void take_roots(std::span<double> squares, Index count) {
  for (double& value : squares) value = std::sqrt(value / real(std::max<Index>(count, 1)));
}

/// A state shows an event up to a span late, so each watcher's rows are moved back.
void write_in_hindsight(std::span<const Watcher> watchers, ConstView strangeness,
                        std::span<double> scores, Index longest = limits::steps) {
  const Index blur = std::min<Index>(20, longest / 4);
  Index count = 0;
  for (Index k = 0; k < std::ssize(watchers); ++k) {
    const Index span = watchers[k].post().span;
    if (span > longest) continue;
    add_squares(means_ahead(strangeness.row(k), span / 4, 3 * span / 4 + 1), scores);
    ++count;
  }
  take_roots(scores, count);
  std::ranges::copy(means_ahead(scores, -blur, blur + 1), scores.begin());
}

/// Over a whole series. Returns its last row.
Vector mark_leaps(const Model& model, ConstView signals, View by_channel) {
  Vector last(by_channel.rows, not_a_number);
  model.leaps.mark(signals, last, by_channel);
  return last;
}

/// Calls `visit(channel, its watchers)`.
void for_each_channel(const Model& model, const auto& visit) {
  const auto channel_of = [&](const Watcher& watcher) {
    return model.signals.channel_of(watcher.post().signal);
  };
  const auto alike = [&](const Watcher& a, const Watcher& b) {
    return channel_of(a) == channel_of(b);
  };
  for (const auto& own : model.watchers | std::views::chunk_by(alike))
    visit(channel_of(own.front()), std::span<const Watcher>(own));
}

}  // namespace

Model Model::fit(ConstView series, const DetectorOptions& options) {
  constexpr Index fewest_rows = 100;
  require(series.rows >= fewest_rows && series.cols > 0, "a detector needs at least ", fewest_rows,
          " rows to learn from, got ", series.rows);
  require_finite("series", series, Gaps::allowed);
  Model model{Signals::fit(series)};
  Vector& state = model.state_after_training;
  state.resize(1 + model.signals.state_size());
  state[0] = real(series.rows);
  Matrix signals(series.rows, model.signals.count());
  model.signals.advance(series, 0, std::span(state).subspan(1), signals);

  const Index most_points = std::clamp<Index>(12'000 / series.cols, 750, 3000);
  const Index longest = std::min(options.span, series.rows / spans_in_training);
  Matrix live(series.cols, series.rows), hindsight(series.cols, series.rows);
  for (Index c = 0; c < series.cols; ++c) {
    const auto posts = posts_of(c, model.signals, signals, longest);
    std::vector<std::optional<Watcher>> fitted(posts.size());
    std::vector<Vector> states(posts.size());
    Matrix strangeness(std::ssize(posts), series.rows);
    parallel_for(std::ssize(posts), [&](Index k) {
      fitted[k] = Watcher::fit(posts[k], signals, most_points, {options.seed, Purpose::member, k},
                               strangeness.row(k), states[k]);
    });
    Index kept = 0;
    for (Index k = 0; k < std::ssize(posts); ++k) {
      if (!fitted[k]) continue;
      model.watchers.push_back(*std::move(fitted[k]));
      state.append_range(states[k]);
      add_squares(strangeness.row(k), live.row(c));
      if (kept < k) copy(strangeness.slice_rows(k, 1), strangeness.slice_rows(kept, 1));
      ++kept;
    }
    require(kept > 0, "column ", c, " (counting from 0) has too few rows clear of gaps to watch");
    take_roots(live.row(c), kept);
    write_in_hindsight(std::span(model.watchers).last(kept), strangeness, hindsight.row(c));
  }
  model.leaps = Leaps::fit(signals.view().slice_cols(0, series.cols));
  state.append_range(mark_leaps(model, signals, live));
  mark_leaps(model, signals, hindsight);
  model.threshold = threshold_for(largest_of(hindsight), options.false_alarms);
  model.live_threshold = threshold_for(largest_of(live), options.false_alarms);
  return model;
}

Index Model::state_size() const {
  Index size = 1 + signals.state_size() + signals.channels();
  for (const Watcher& watcher : watchers) size += watcher.state_size();
  return size;
}

void Model::require_readable(ConstView rows) const {
  require_channels("series", rows, signals.channels());
  require_finite("series", rows, Gaps::allowed);
}

Scores Model::scores_in_hindsight(ConstView series) const {
  require_readable(series);
  Matrix signal_rows(series.rows, signals.count());
  Scores scores{Matrix(series.cols, series.rows), Matrix(series.cols, series.rows)};
  Vector first_state(signals.state_size());
  signals.advance(series, 0, first_state, signal_rows);
  for_each_channel(*this, [&](Index c, std::span<const Watcher> own) {
    Matrix strangeness(std::ssize(own), series.rows);
    parallel_for(std::ssize(own), [&](Index k) {
      Vector state(own[k].state_size());
      own[k].advance(signal_rows, 0, state, strangeness.row(k));
    });
    write_in_hindsight(own, strangeness, scores.all.row(c));
    write_in_hindsight(own, strangeness, scores.sharp.row(c), level_span);
  });
  mark_leaps(*this, signal_rows, scores.all);
  mark_leaps(*this, signal_rows, scores.sharp);
  return scores;
}

void Model::advance(ConstView rows, std::span<double> state, View signal_rows,
                    std::span<double> strangeness, View by_channel) const {
  const Index position = step_number(state[0]);
  state[0] = real(position + rows.rows);
  signals.advance(rows, position, state.subspan(1), signal_rows);
  state = state.subspan(1 + signals.state_size());
  for_each_channel(*this, [&](Index c, std::span<const Watcher> own) {
    std::ranges::fill(by_channel.row(c), 0.0);
    for (const Watcher& watcher : own) {
      watcher.advance(signal_rows, position, state, strangeness);
      add_squares(strangeness, by_channel.row(c));
      state = state.subspan(watcher.state_size());
    }
    take_roots(by_channel.row(c), std::ssize(own));
  });
  if (position == 0) std::ranges::fill(state, not_a_number);
  leaps.mark(signal_rows, state, by_channel);
}

Value Model::store() const {
  return {{"signals", signals.store()},
          {"watchers", list_of(watchers, &Watcher::store)},
          {"leaps", leaps.limits},
          {"threshold", threshold},
          {"live_threshold", live_threshold},
          {"state", state_after_training}};
}

Model Model::restore(const Value& stored) {
  Model model{Signals::restore(stored["signals"]), {},
              {stored["leaps"].numbers()},         stored["threshold"].number(),
              stored["live_threshold"].number(),   stored["state"].numbers()};
  for (const Value& watcher : stored["watchers"].list())
    model.watchers.emplace_back(watcher, model.signals.count());
  require_channels("leaps", as_row(model.leaps.limits), model.signals.channels());
  require(!model.watchers.empty(), "it has no watchers");
  require_channels("state", as_row(model.state_after_training), model.state_size());
  return model;
}

}  // namespace millpond::detection
