#include "tasks/forecasting/member.hpp"

#include "base/fields.hpp"
#include "parts/readout/solve.hpp"
#include "tasks/forecasting/training.hpp"
#include "tasks/forecasting/validation.hpp"

namespace millpond::forecasting {

Member Member::fitted_to(std::span<const ConstView> series) const {
  require_trainable(options, series);
  const double ridge = options.ridge ? *options.ridge : choose_ridge(*reservoir, options, series);
  const Loop loop = prepare_loop(*reservoir, options, series);
  Training training(loop, options, series);
  const Readout readout =
      solve_readout(training.examples(), {ridge, options.intercept, options.solver});
  return {reservoir, options, Fitted{loop, readout, training.runner_at_end(&readout).position()}};
}

Runner Member::runner(const std::optional<ConstView>& history) const {
  if (!history) return {fitted->loop, fitted->end};
  Runner runner(fitted->loop, *history);
  runner.observe(history->slice_rows(1, history->rows - 1), &fitted->readout);
  return runner;
}

Value Member::store() const {
  Value stored{{"reservoir", reservoir->settings()}, {"options", write_options(options)}};
  if (!fitted) return stored;
  return stored.with({{"transform", fitted->loop.transform.store()},
                      {"network", fitted->loop.network->store()},
                      {"readout", fitted->readout.store()},
                      {"state", fitted->end.state},
                      {"latest", fitted->end.latest},
                      {"memory", fitted->end.memory}});
}

Member Member::restore(const Value& stored) {
  Member member{make_reservoir(stored["reservoir"]),
                read_options<ForecasterOptions>(stored["options"])};
  if (stored.find("network") == nullptr) return member;
  Loop loop;
  const Position end{stored["state"].numbers(), stored["latest"].numbers(),
                     stored["memory"].numbers()};
  loop.roles = Roles(member.options, std::ssize(end.latest));
  loop.transform = Transform::restore(stored["transform"], member.options, loop.roles);
  loop.network = restore_network(stored["network"]);
  const Readout readout = Readout::restore(stored["readout"]);

  const Network::Sizes sizes = loop.network->sizes();
  require(sizes.inputs == loop.roles.inputs() &&
              sizes.features == readout.features() * loop.groups() &&
              readout.outputs() * loop.groups() == std::ssize(loop.roles.outputs) &&
              std::ssize(end.state) == sizes.state &&
              std::ssize(end.memory) == loop.transform.memory_size(),
          "the parts of the forecaster do not fit together");
  member.fitted = Fitted{loop, readout, end};
  return member;
}

}  // namespace millpond::forecasting
