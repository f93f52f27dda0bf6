#include "experiments/tuning/members.hpp"

#include <algorithm>
#include <ranges>
#include <tuple>

#include "base/checks.hpp"
#include "base/statistics.hpp"

namespace millpond {

namespace {

/// The furthest that the values go back against the direction of `move`.
double worst_setback(std::span<const double> values, double move) {
  double peak = -infinity;
  double worst = 0;
  for (const double value : values) {
    const double height = move < 0 ? -value : value;
    peak = std::max(peak, height);
    worst = std::max(worst, peak - height);
  }
  return worst;
}

}  // namespace

std::vector<Candidate> choose_members(std::span<const Candidate> ranking,
                                      std::span<const Candidate> baselines, double tolerance,
                                      Index units, Index most) {
  constexpr size_t fewest_members = 5;
  constexpr size_t most_members = 10;
  // A window is an average of many forecasts already. One that leads is only diluted by others,
  // and one that trails has errors that no other member's cancel. A filter stands alone.
  const bool window_leads = ranking.front().window() != nullptr;
  if (ranking.front().evidence) return {ranking.front()};
  const auto may_join = [&](const Candidate& candidate) {
    const double behind = ranking.front().standing() - candidate.standing();
    if (candidate.evidence) return false;
    return candidate.window() != nullptr ? behind <= (window_leads ? 0.04 : 0.1) : !window_leads;
  };
  std::vector<Candidate> chosen;
  const auto count_alike = [&](const Candidate& candidate) {
    const auto transform_of = [](const Candidate& other) {
      const ForecasterOptions& options = other.model.options();
      return std::tuple(options.trend, options.period, options.power, options.direct_steps);
    };
    return std::ranges::count(chosen, transform_of(candidate), transform_of);
  };
  const auto add_if_it_fits = [&](Candidate candidate) {
    const Index size = candidate.model.reservoir()->units();
    if (size > units || std::ssize(chosen) == most) return;
    // A search ends among near copies, which err differently only if their weights differ.
    if (count_alike(candidate) > 0) {
      const Seed seed =
          derive_seed(candidate.model.options().seed, Purpose::member, std::ssize(chosen));
      candidate.model = candidate.model.with({{"seed", seed}});
    }
    chosen.push_back(std::move(candidate));
    units -= size;
  };

  // The first step is judged on many more separate forecasts than the whole horizon is.
  const auto spoils_the_first_step = [&](const Candidate& candidate) {
    return candidate.first_error > 3 * ranking.front().first_error;
  };

  for (const Index most_alike : {1, 3}) {
    for (const Candidate& candidate : ranking) {
      if (candidate.standing() < ranking.front().standing() - tolerance ||
          chosen.size() == most_members)
        break;
      if (count_alike(candidate) < most_alike && may_join(candidate) &&
          !spoils_the_first_step(candidate) &&
          !std::ranges::contains(chosen, candidate.trial, &Candidate::trial))
        add_if_it_fits(candidate);
    }
  }
  for (size_t i = 0; i < chosen.size() && chosen.size() < fewest_members; ++i) {
    if (chosen[i].window() == nullptr) add_if_it_fits(chosen[i]);
  }

  Moments scores;
  for (const Candidate& member : chosen) scores.add(member.standing());
  for (const Candidate& baseline : baselines) {
    const Index size = baseline.model.reservoir()->units();
    if (baseline.score < scores.mean() || size > units || spoils_the_first_step(baseline)) continue;
    chosen.push_back(baseline);
    units -= size;
  }
  return chosen;
}

std::vector<bool> keep_their_course(const Forecaster& average, ConstView series, Index steps) {
  const std::vector<Forecaster> members = average.members();
  std::vector<bool> kept(members.size(), true);
  for (Index c = 0; c < series.cols && average.options().drivers.empty(); ++c) {
    Vector past = column_of(series, c);
    hold_gaps(as_column(past));
    const double move = past.back() - past.front();
    const double usual = worst_setback(past, move);
    if (!(std::abs(move) > 10 * usual)) continue;
    for (size_t m = 0; m < members.size(); ++m) {
      try {
        Vector ahead{past.back()};
        ahead.append_range(column_of(members[m].forecast(steps), c));
        if (worst_setback(ahead, move) > 2 * usual + std::abs(move) / 100) kept[m] = false;
      } catch (const Diverged&) {
        kept[m] = false;
      }
    }
  }
  const bool keeps_a_reservoir = std::ranges::any_of(
      std::views::zip(kept, members),
      [](const auto& pair) { return std::get<0>(pair) && std::get<1>(pair).baseline().empty(); });
  return keeps_a_reservoir ? kept : std::vector(members.size(), true);
}

Forecaster average_of(std::span<const Forecaster> models) {
  return Forecaster::average(models, (std::ssize(models) + 1) / 4);
}

}  // namespace millpond
