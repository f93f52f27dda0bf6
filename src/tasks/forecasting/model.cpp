#include "tasks/forecasting/model.hpp"

#include "base/fields.hpp"
#include "millpond/parts/measures.hpp"
#include "parts/readout/solve.hpp"
#include "tasks/forecasting/filter/learning.hpp"
#include "tasks/forecasting/filter/measurements.hpp"
#include "tasks/forecasting/scale_choice.hpp"
#include "tasks/forecasting/stages/outliers.hpp"
#include "tasks/forecasting/training.hpp"
#include "tasks/forecasting/validation.hpp"

namespace millpond::forecasting {
namespace {

State fit_linear(Model& model, std::span<const ConstView> series) {
  const ForecasterOptions& options = model.options;
  Training training(model.loop, options, series);
  model.readout =
      solve_readout(training.examples(), {options.ridge, options.intercept, options.solver});
  model.warmup = warmup_for(options, std::ranges::min(series, {}, &ConstView::rows).rows);
  return training.state_at_end(model.head());
}

State fit_window(Model& model, const WindowOptions& window, std::span<const ConstView> series) {
  const ForecasterOptions& options = model.options;
  require(options.inferred.empty() && !options.physics,
          "a Window takes no inferred columns or physics");
  std::vector<WindowReadout::Track> tracks;
  for (const ConstView& rows : series) {
    const Transformed seen(model.loop, rows);
    for (Index c = 0; c < seen.targets.cols(); ++c) {
      auto& [values, truths] =
          tracks.emplace_back(column_of(seen.inputs, c), Vector{seen.inputs(0, c)});
      truths.append_range(column_of(seen.targets, c));
      values.push_back(values.back());  // which no window reaches
    }
  }
  model.window.emplace(window, tracks, options.direct_steps, options.ridge);
  model.options.ridge = model.window->ridge();
  model.loop.room = model.window->room_needed();
  State state(model.loop, series.back());
  state.observe(series.back().slice_rows(1, series.back().rows - 1), model.head());
  return state;
}

State fit_filter(Model& model, std::span<const ConstView> series) {
  constexpr Index most_rows = 20'000;
  const ForecasterOptions& options = model.options;
  require(
      !model.loop.stages.follows() && options.direct_steps == 1 && options.inferred.empty() &&
          options.standardise,
      "a filter needs standardise, and takes no trend, period, direct steps or inferred columns");
  std::vector<Matrix> measured;
  for (const ConstView& rows : series) {
    const Index kept = std::min(rows.rows, most_rows / std::ssize(series) + 100);
    measured.emplace_back(Measurements(model.loop, rows).rows().slice_rows(rows.rows - kept, kept));
  }
  Learned learned =
      learn_dynamics(model.loop.network, std::ssize(model.loop.roles.fed_back), measured);
  model.readout = learned.dynamics.readout;
  model.evidence = learned.evidence;
  model.loop.dynamics = std::make_shared<const Dynamics>(std::move(learned.dynamics));
  State state(model.loop, series.back());
  state.observe(series.back().slice_rows(1, series.back().rows - 1), {});
  return state;
}

bool is_whole(const Model& model) {
  const Loop& loop = model.loop;
  const Index features = loop.network->sizes().features;
  if (model.window) {
    return features == model.window->options().rows * loop.roles.inputs() + 1 &&
           model.window->steps() == loop.direct_steps && model.options.inferred.empty();
  }
  return features == model.readout.features() * loop.groups() &&
         model.readout.outputs() * loop.groups() == loop.predicted_values();
}

}  // namespace

Member Member::fit(const Description<ForecasterOptions>& description,
                   std::span<const ConstView> series, Errors errors) {
  const Reservoir& reservoir = *description.reservoir;
  const auto* window = dynamic_cast<const Window*>(&reservoir);
  ForecasterOptions options = description.options;
  options.scale_each = needs_own_scales(options, series);
  if (options.filter) {
    options.include_inputs = true;
    options.ridge = options.noise = 0;
  } else if (window !=
             nullptr) {  // it holds its inputs already, and its units do what squares would
    options.include_inputs = options.include_squares = false;
  } else {
    options = with_damping(reservoir, options, series);
  }
  const auto model =
      std::make_shared<Model>(Model{options, prepare_loop(reservoir, options, series), {}});
  State state = options.filter      ? fit_filter(*model, series)
                : window != nullptr ? fit_window(*model, window->options(), series)
                                    : fit_linear(*model, series);
  if (options.replay_after) {
    require(options.drivers.empty(), "replay_after takes no drivers");
    const Loop& loop = model->loop;
    model->replay.emplace(
        loop.dynamics
            ? Measurements(loop, series.back()).smoothed(*loop.dynamics)
            : some_columns(without_outliers(series.last(1), options).front(), loop.roles.outputs));
  }
  model->errors = errors == Errors::kept ? ErrorPool(*model, series.back())
                                         : ErrorPool(std::ssize(model->loop.roles.outputs));
  return {model, std::move(state)};
}

Member Member::after(ConstView history) const {
  constexpr double tolerance = 1e-3;  // of the training deviation
  const ConstView rest = history.slice_rows(1, history.rows - 1);
  const State first(model->loop, history);
  Member moved{model, first};
  moved.state.observe(rest, model->head());
  if (history.rows >= model->warmup) return moved;

  // It will do if the same rows lead to the same prediction from another start.
  State::Position start = first.position();
  start.reservoir = state.position().reservoir;
  State other(model->loop, start);
  other.observe(rest, model->head());
  const RowError gap(State(moved.state).predict(model->head()), other.predict(model->head()),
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
          {"readout", model->window ? Value() : model->readout.store()},
          {"window", model->window ? model->window->store() : Value()},
          {"filter", model->loop.dynamics ? Value{{"noise", model->loop.dynamics->noise},
                                                  {"slack", model->loop.dynamics->slack},
                                                  {"covariance", position.covariance},
                                                  {"strikes", position.strikes}}
                                          : Value()},
          {"replay", model->replay ? Value(model->replay->rows()) : Value()},
          {"has_physics", static_cast<bool>(model->loop.physics)},
          {"warmup", model->warmup},
          {"state", position.reservoir},
          {"latest", position.latest},
          {"memory", position.memory}};
}

Member Member::restore(const Value& stored) {
  const auto options = read_options<ForecasterOptions>(stored["options"]);
  State::Position position{stored["state"].numbers(), stored["latest"].numbers(),
                           stored["memory"].numbers(), stored["unseen"].numbers()};
  const Roles roles(options, std::ssize(position.latest));
  // Not nested in the model's braces, where GCC 16 destroys its members twice if a later one
  // throws.
  Loop restored{roles,
                Stages({options, roles}, stored["stages"]),
                restore_network(stored["network"]),
                options.direct_steps,
                Scaling::restore(stored["outputs"]),
                Scaling::restore(stored["inside"]),
                stored["opening_rows"].integer()};
  const auto model = std::make_shared<Model>(Model{options,
                                                   std::move(restored),
                                                   {},
                                                   stored["warmup"].integer(),
                                                   ErrorPool::restore(stored["errors"])});
  if (stored["window"].is_none())
    model->readout = Readout::restore(stored["readout"]);
  else
    model->loop.room =
        model->window.emplace(WindowReadout::restore(stored["window"])).room_needed();
  const Loop& loop = model->loop;
  if (stored["has_physics"].flag()) {
    model->loop.physics = [](auto, auto) {
      refuse("the model was fitted with physics, which a file cannot hold; give it again");
    };
  }
  if (!stored["replay"].is_none())
    require_channels("the replay", model->replay.emplace(stored["replay"].matrix()).rows(),
                     std::ssize(roles.outputs));
  if (const Value& filter = stored["filter"]; !filter.is_none()) {
    Dynamics dynamics{loop.network, model->readout, filter["noise"].numbers(),
                      filter["slack"].numbers()};
    dynamics.check();
    require(dynamics.columns() == std::ssize(roles.fed_back) && roles.outputs == roles.fed_back &&
                !loop.physics,
            "the filter does not fit the columns");
    position.strikes = filter["strikes"].number();
    position.covariance = filter["covariance"].matrix();
    require_shape("the covariance", position.covariance, dynamics.point_size(),
                  dynamics.point_size());
    model->loop.dynamics = std::make_shared<const Dynamics>(std::move(dynamics));
  }
  const Network::Sizes sizes = loop.network->sizes();
  require(sizes.inputs == loop.inputs() && loop.opening_rows > 0 && is_whole(*model) &&
              model->errors.steps() <= loop.direct_steps &&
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
