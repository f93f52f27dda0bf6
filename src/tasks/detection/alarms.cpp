#include "tasks/detection/alarms.hpp"

#include <algorithm>

#include "base/checks.hpp"
#include "base/statistics.hpp"

namespace millpond::detection {
namespace {

/// Alarms that are nearer than this are one event.
constexpr Index rows_between_events = 50;

/// The scores that top their surroundings, highest first.
Vector peaks_of(std::span<const double> scores) {
  Vector peaks;
  for (Index t = 0; t < std::ssize(scores); ++t) {
    const auto tops = [&](Index apart) {
      return (t < apart || scores[t] > scores[t - apart]) &&
             (t + apart >= std::ssize(scores) || scores[t] >= scores[t + apart]);
    };
    Index apart = 1;
    while (apart <= rows_between_events && tops(apart)) ++apart;
    if (apart > rows_between_events && scores[t] > 0) peaks.push_back(scores[t]);
  }
  std::ranges::sort(peaks, std::greater());
  return peaks;
}

/// height^power = top − slope · ln rank, through the highest of some peaks, by Theil and Sen's
/// medians. The smaller the power, the heavier the tail.
class Tail {
 public:
  Tail(std::span<const double> peaks, double power) : power_(power) {
    const Index count =
        std::min(std::clamp<Index>(std::ssize(peaks) / 3, 10, 100), std::ssize(peaks));
    Vector heights, places, estimates;
    for (Index i = 0; i < count; ++i) {
      heights.push_back(std::pow(peaks[i], power));
      places.push_back(std::log(real(i) + 0.5));
      for (Index j = 0; j < i; ++j)
        estimates.push_back((heights[j] - heights[i]) / (places[i] - places[j]));
    }
    slope_ = quantile_in_place(estimates, 0.5);
    for (Index i = 0; i < count; ++i) heights[i] += slope_ * places[i];
    top_ = quantile_in_place(heights, 0.5);
    for (Index i = 0; i < count; ++i) misfit_ += std::abs(peaks[i] - at(real(i) + 0.5));
  }

  static Tail closest_to(std::span<const double> peaks) {
    return std::ranges::min({Tail(peaks, 2), Tail(peaks, 1), Tail(peaks, heaviest)}, {},
                            &Tail::misfit_);
  }
  double at(double rank) const {
    return std::pow(std::max(top_ - slope_ * std::log(rank), 0.0), 1 / power_);
  }

  static constexpr double heaviest = 0.1;

 private:
  double power_;
  double top_;
  double slope_;
  double misfit_ = 0;
};

/// The long scales blur a strong event far to each side, so any that the short ones see is cut to
/// that. An end that they do not see is only moved as far as the start.
void narrow(Event& event, std::span<const double> scores, std::span<const double> sharp,
            double threshold) {
  const auto where_above = [&](std::span<const double> values, double level) {
    std::pair rows{event.start, event.end};
    while (values[rows.first] < level) ++rows.first;
    while (values[rows.second] < level) --rows.second;
    return rows;
  };
  const auto [first, last] = where_above(scores, event.score / 2);
  const double top = std::ranges::max(sharp.subspan(event.start, event.end - event.start + 1));
  const auto [from, to] = top > 2 * threshold ? where_above(sharp, std::max(2 * threshold, top / 4))
                                              : std::pair(first, last);
  event.start = from;
  event.end = std::max(to, last - std::max<Index>(from - first, 0));
}

std::vector<Event> events_in(Index channel, std::span<const double> scores,
                             std::span<const double> sharp, double threshold) {
  std::vector<Event> events;
  for (Index t = 0; t < std::ssize(scores); ++t) {
    if (scores[t] <= threshold) continue;
    if (events.empty() || t - events.back().end > rows_between_events)
      events.push_back({t, t, 0, {channel}});
    events.back().end = t;
    events.back().score = std::max(events.back().score, scores[t]);
  }
  for (Event& event : events) narrow(event, scores, sharp, threshold);
  return events;
}

}  // namespace

double threshold_for(std::span<const double> scores, double false_alarms) {
  constexpr double least = 0.3, most_on_little_evidence = 1;
  constexpr double rank_of_an_anomaly = 0.01, rank_that_is_counted = 8;
  const Vector all = peaks_of(scores);
  if (all.size() < 6) return most_on_little_evidence;
  // Each is judged by those below it, so that anomalies cannot excuse one another.
  Index anomalies = std::min<Index>(std::ssize(all) / 3, 30);
  const auto below = [&] { return std::span(all).subspan(anomalies); };
  while (anomalies > 0 &&
         all[anomalies - 1] <= Tail(below(), Tail::heaviest).at(rank_of_an_anomaly))
    --anomalies;
  const auto peaks = below();
  const double wanted = false_alarms * real(scores.size());
  // A level that is too low by chance adds more alarms than one too high takes away.
  const double cautious = wanted * (wanted + 0.5) / (wanted + 1.5);
  const double height = wanted < rank_that_is_counted
                            ? Tail::closest_to(peaks).at(cautious)
                            : peaks[std::min(static_cast<size_t>(wanted), peaks.size() - 1)];
  return all.size() < 30 ? std::clamp(height, 0.45, most_on_little_evidence)
                         : std::max(height, least);
}

Vector largest_of(ConstView by_channel) {
  Vector scores(by_channel.cols);
  for (Index c = 0; c < by_channel.rows; ++c) {
    for (Index t = 0; t < by_channel.cols; ++t) scores[t] = std::max(scores[t], by_channel(c, t));
  }
  return scores;
}

// Each channel's events are placed by themselves, so that a strong one does not swallow the rest.
std::vector<Event> events_of(const Scores& found, double threshold) {
  std::vector<Event> apart;
  for (Index c = 0; c < found.all.rows(); ++c)
    apart.append_range(events_in(c, found.all.row(c), found.sharp.row(c), threshold));
  std::ranges::stable_sort(apart, {}, &Event::start);
  std::vector<Event> events;
  for (auto first = apart.begin(), end = first; first != apart.end(); first = end) {
    Event event{first->start, first->end, 0, {}};
    for (; end != apart.end() && end->start <= event.end + rows_between_events; ++end)
      event.end = std::max(event.end, end->end);
    std::ranges::stable_sort(first, end, std::greater(), &Event::score);
    event.score = first->score;
    for (const Event& part : std::span(first, end)) {
      if (!std::ranges::contains(event.channels, part.channels[0]))
        event.channels.push_back(part.channels[0]);
    }
    events.push_back(std::move(event));
  }
  return events;
}

}  // namespace millpond::detection
