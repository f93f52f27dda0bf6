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

/// Whether the rows lead to the same prediction from another state.
bool has_forgotten_its_start(const Member::Fitted& fitted, Runner at_end, ConstView rows) {
  constexpr double tolerance = 1e-3;  // of the training deviation
  const Roles& roles = fitted.loop.roles;
  Runner other(fitted.loop, rows);
  other.set_state(fitted.end.state);
  other.observe(rows.slice_rows(1, rows.rows - 1), &fitted.readout);
  const Vector unchanged_drivers(roles.drivers.size(), not_a_number);
  const auto predicted = other.predict(fitted.readout, unchanged_drivers);
  Vector row(roles.columns);
  for (size_t o = 0; const Index c : roles.outputs) row[c] = predicted[o++];
  at_end.predict(fitted.readout, unchanged_drivers);
  return at_end.errors(row).root_mean_square < tolerance;
}

}  // namespace

Member Member::fitted_to(std::span<const ConstView> series) const {
  require_trainable(options, series);
  const double ridge = options.ridge ? *options.ridge : choose_ridge(*reservoir, options, series);
  const Loop loop = prepare_loop(*reservoir, options, series);
  Training training(loop, options, series);
  const Readout readout =
      solve_readout(training.examples(), {ridge, options.intercept, options.solver});
  const Index warmup = warmup_for(options, std::ranges::min(series, {}, &ConstView::rows).rows);
  return {reservoir, options,
          Fitted{loop, readout, training.runner_at_end(&readout).position(), warmup}};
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
  require(rows.rows >= fitted->warmup || has_forgotten_its_start(*fitted, runner, rows),
          "history is too short: after its ", rows.rows,
          " rows the reservoir has not forgotten its start; give at least the warm-up of ",
          fitted->warmup);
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
                      {"memory", fitted->end.memory},
                      {"warmup", fitted->warmup}});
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
  const Value* warmup = stored.find("warmup");
  member.fitted = Fitted{loop, readout, end,
                         warmup != nullptr ? warmup->integer() : member.options.warmup.value_or(0)};
  return member;
}

}  // namespace millpond::forecasting
