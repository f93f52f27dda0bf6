#include "experiments/tuning/growth.hpp"

#include <algorithm>
#include <array>

#include "base/fields.hpp"
#include "base/parallel.hpp"

namespace millpond::tuning {
namespace {

Value times(const Value& numbers, double factor) {
  if (numbers.type() != Value::Type::list) return factor * numbers.number();
  return list_of(numbers.list(), [&](const Value& one) { return times(one, factor); });
}

}  // namespace

void grow(const Objective& objective, Index most_units, std::vector<Trial>& trials) {
  constexpr double clear_gain = 0.015;
  Trial best = *std::ranges::max_element(trials, {}, &Trial::score);
  if (!std::isfinite(best.score)) return;
  for (Index units = 2 * best.settings["units"].integer(); units <= most_units; units *= 2) {
    // More units can follow sharper curves, and need less holding back.
    const Value same = best.settings.with({{"units", units}});
    const std::array tried{same, same.with({{"input_scaling", times(same["input_scaling"], 1.25)},
                                            {"ridge", times(same["ridge"], 0.01)},
                                            {"noise", times(same["noise"], 0.1)}})};
    std::array<Trial, tried.size()> results;
    parallel_for(std::ssize(tried),
                 [&](Index i) { results[i] = objective.evaluate(tried[i], {}); });
    const Trial& better = std::ranges::max(results[0], results[1], {}, &Trial::score);
    if (!(better.score > best.score + clear_gain)) return;
    trials.push_back(best = better);
  }
}

}  // namespace millpond::tuning
