#include "tasks/forecasting/member.hpp"

#include <algorithm>

#include "base/fields.hpp"
#include "parts/readout/solve.hpp"
#include "tasks/forecasting/training.hpp"
#include "tasks/forecasting/validation.hpp"

namespace millpond::forecasting {

namespace {

/// A series that was positive in training may touch zero later. In those columns, half of the least
/// positive value stands in.
Matrix with_zeros_raised(ConstView history, const std::vector<Index>& columns) {
  Matrix rows(history);
  for (const Index c : columns) {
    double least = infinity;
    for (Index t = 0; t < rows.rows(); ++t) {
      if (rows(t, c) > 0) least = std::min(least, rows(t, c));
    }
    for (Index t = 0; t < rows.rows() && least < infinity; ++t) {
      if (rows(t, c) == 0) rows(t, c) = least / 2;
    }
  }
  return rows;
}

}  // namespace

Member Member::fitted_to(std::span<const ConstView> series) const {
  require_trainable(options, series);
  const double ridge = options.ridge ? *options.ridge : choose_ridge(*reservoir, options, series);
  const Loop loop = prepare_loop(*reservoir, options, series);
  Training training(loop, options, series);
  const Readout readout =
      solve_readout(training.examples(), {ridge, options.intercept, options.solver});
  return {reservoir, options, Fitted{loop, readout, training.runner_at_end(&readout).position()}};
}

bool Member::can_read(ConstView history) const {
  return options.power == 1 ||
         std::ranges::none_of(some_columns(history, fitted->loop.roles.fed_back),
                              [](double value) { return value < 0; });
}

Runner Member::runner(const std::optional<ConstView>& history) const {
  if (!history) return {fitted->loop, fitted->end};
  Matrix raised;
  if (options.power == 0) raised = with_zeros_raised(*history, fitted->loop.roles.fed_back);
  const ConstView rows = options.power == 0 ? ConstView(raised) : *history;
  Runner runner(fitted->loop, rows);
  runner.observe(rows.slice_rows(1, rows.rows - 1), &fitted->readout);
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
  loop.direct_steps = member.options.direct_steps;
  const Readout readout = Readout::restore(stored["readout"]);

  const Network::Sizes sizes = loop.network->sizes();
  require(sizes.inputs == loop.roles.inputs() &&
              sizes.features == readout.features() * loop.groups() &&
              readout.outputs() * loop.groups() == loop.predicted_values() &&
              std::ssize(end.state) == sizes.state &&
              std::ssize(end.memory) == loop.transform.memory_size(),
          "the parts of the forecaster do not fit together");
  member.fitted = Fitted{loop, readout, end};
  return member;
}

}  // namespace millpond::forecasting
