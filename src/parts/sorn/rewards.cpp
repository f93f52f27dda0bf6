#include "base/checks.hpp"
#include "millpond/parts/sorn_learning.hpp"

namespace millpond {
namespace {

double at_step(std::string_view name, const Vector& values, const SornStep& step) {
  require(step.index < std::ssize(values), name, " has only ", values.size(), " steps");
  return values[step.index];
}

}  // namespace

Reward reward_from(Vector rewards) {
  return [rewards = std::move(rewards)](const SornStep& step) {
    return at_step("reward", rewards, step);
  };
}

Reward reward_for_matching(Vector targets) {
  return [targets = std::move(targets)](const SornStep& step) {
    require(step.output.has_value(), "targets need a network with `outputs`");
    return real(*step.output) == at_step("targets", targets, step) ? 1.0 : 0.0;
  };
}

}  // namespace millpond
