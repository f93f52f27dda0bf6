#include "tasks/forecasting/model.hpp"

#include "base/fields.hpp"
#include "millpond/parts/measures.hpp"
#include "parts/readout/solve.hpp"
#include "tasks/forecasting/scale_choice.hpp"
#include "tasks/forecasting/training.hpp"
#include "tasks/forecasting/validation.hpp"

namespace millpond::forecasting {

Member Member::fit(const Description<ForecasterOptions>& description,
                   std::span<const ConstView> series, Errors errors) {
  const ReservoirPtr& reservoir = description.reservoir;
  ForecasterOptions options = description.options;
  options.scale_each = needs_own_scales(options, series);
  options = with_damping(*reservoir, options, series);
  const auto model = std::make_shared<Model>(
      Model{options,
            prepare_loop(*reservoir, options, series),
            {},
            warmup_for(options, std::ranges::min(series, {}, &ConstView::rows).rows)});
  Training training(model->loop, options, series);
  model->readout =
      solve_readout(training.examples(), {options.ridge, options.intercept, options.solver});
  model->errors = errors == Errors::kept ? ErrorPool(*model, series.back())
                                         : ErrorPool(std::ssize(model->loop.roles.outputs));
  return {model, training.state_at_end(&model->readout)};
}

Member Member::after(ConstView history) const {
  constexpr double tolerance = 1e-3;  // of the training deviation
  const ConstView rest = history.slice_rows(1, history.rows - 1);
  const State first(model->loop, history);
  Member moved{model, first};
  moved.state.observe(rest, &model->readout);
  if (history.rows >= model->warmup) return moved;

  // It will do if the same rows lead to the same prediction from another start.
  State::Position start = first.position();
  start.reservoir = state.position().reservoir;
  State other(model->loop, start);
  other.observe(rest, &model->readout);
  const RowError gap(State(moved.state).predict(model->readout), other.predict(model->readout),
                     model->loop.outputs.spread);
  require(gap.root_mean_square < tolerance, "history is too short: after its ", history.rows,
          " rows the reservoir has not forgotten its start; give at least the warm-up of ",
          model->warmup);
  return moved;
}

Value Member::store() const {
  const State::Position position = state.position();
  return {{"options", write_options(model->options)},
          {"stages", model->loop.stages.store()},
          {"network", model->loop.network->store()},
          {"outputs", model->loop.outputs.store()},
          {"inside", model->loop.inside.store()},
          {"errors", model->errors.store()},
          {"unseen", position.unseen},
          {"opening_rows", model->loop.opening_rows},
          {"readout", model->readout.store()},
          {"warmup", model->warmup},
          {"state", position.reservoir},
          {"latest", position.latest},
          {"memory", position.memory}};
}

Member Member::restore(const Value& stored) {
  const auto options = read_options<ForecasterOptions>(stored["options"]);
  const State::Position position{stored["state"].numbers(), stored["latest"].numbers(),
                                 stored["memory"].numbers(), stored["unseen"].numbers()};
  const Roles roles(options, std::ssize(position.latest));
  const auto model = std::make_shared<const Model>(
      Model{options,
            {roles, Stages({options, roles}, stored["stages"]), restore_network(stored["network"]),
             options.direct_steps, Scaling::restore(stored["outputs"]),
             Scaling::restore(stored["inside"]), stored["opening_rows"].integer()},
            Readout::restore(stored["readout"]),
            stored["warmup"].integer(),
            ErrorPool::restore(stored["errors"])});
  const Loop& loop = model->loop;
  const Network::Sizes sizes = loop.network->sizes();
  require(sizes.inputs == roles.inputs() && loop.opening_rows > 0 &&
              sizes.features == model->readout.features() * loop.groups() &&
              model->readout.outputs() * loop.groups() == loop.predicted_values() &&
              loop.outputs.columns() == std::ssize(roles.outputs) &&
              loop.inside.columns() == roles.columns &&
              model->errors.outputs() == std::ssize(roles.outputs) &&
              position.unseen.size() == roles.outputs.size() &&
              std::ranges::all_of(position.unseen,
                                  [](double rows) { return rows >= 0 && rows < 1e18; }) &&
              std::ssize(position.reservoir) == sizes.state &&
              std::ssize(position.memory) == loop.stages.memory_size(),
          "the parts of the forecaster do not fit together");
  return {model, State(loop, position)};
}

}  // namespace millpond::forecasting
