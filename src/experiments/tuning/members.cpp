#include "experiments/tuning/members.hpp"

#include <algorithm>
#include <tuple>

namespace millpond {

std::vector<Candidate> choose_members(std::span<const Candidate> ranking, double tolerance,
                                      Index units, Index most) {
  constexpr size_t fewest_members = 5;
  constexpr size_t most_members = 10;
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

  for (const Index most_alike : {1, 3}) {
    for (const Candidate& candidate : ranking) {
      if (candidate.score < ranking.front().score - tolerance || chosen.size() == most_members)
        break;
      if (count_alike(candidate) < most_alike &&
          !std::ranges::contains(chosen, candidate.trial, &Candidate::trial))
        add_if_it_fits(candidate);
    }
  }
  for (size_t i = 0; i < chosen.size() && chosen.size() < fewest_members; ++i)
    add_if_it_fits(chosen[i]);
  return chosen;
}

Forecaster average_of(std::span<const Candidate> members) {
  std::vector<Forecaster> models;
  for (const Candidate& member : members) models.push_back(member.model);
  return Forecaster::average(models, (std::ssize(models) + 1) / 4);
}

}  // namespace millpond
