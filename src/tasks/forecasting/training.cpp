#include "tasks/forecasting/training.hpp"

#include <algorithm>

#include "base/checks.hpp"
#include "parts/extra_features.hpp"
#include "parts/stepping.hpp"

namespace millpond::forecasting {
namespace {

/// Its features are its inputs, so that a State on it shows what a reservoir would be given.
class InputProbe final : public Network {
 public:
  explicit InputProbe(Index inputs) : inputs_(inputs) {}
  Sizes sizes() const override { return {inputs_, inputs_, 0, 0}; }
  void advance(ConstView inputs, std::span<double>, std::span<double>,
               View features) const override {
    copy(inputs, features);
  }
  Value store() const override { return {}; }

 private:
  Index inputs_;
};

std::vector<Matrix> network_inputs(const Loop& loop, std::span<const ConstView> series) {
  std::vector<Matrix> sequences;
  for (const ConstView& rows : series) sequences.push_back(Transformed(loop, rows).inputs);
  return sequences;
}

/// Each example's targets are a run of `ahead`, which has those of one step for each of `rows`.
void append_direct(State& state, ConstView rows, ConstView ahead, const Loop& loop,
                   Examples::Sink& sink) {
  const Index count = rows.rows - (loop.direct_steps - 1);
  const ConstView runs{ahead.data, count, loop.predicted_values(), ahead.cols};
  sink.append(count, [&](Index first, View features, View targets) {
    state.train_on(rows.slice_rows(first, features.rows), features,
                   targets.slice_cols(0, ahead.cols));
    copy(runs.slice_rows(first, features.rows), targets);
  });
}

/// Each step gives an example for each group.
void append_by_group(State& state, ConstView rows, const Loop& loop, Examples::Sink& sink) {
  Matrix all_features(loop.groups(), loop.network->sizes().features / loop.groups());
  Matrix all_targets(loop.groups(), rows.cols / loop.groups());
  for (Index t = 0; t < rows.rows; ++t) {
    state.train_on(rows.slice_rows(t, 1), as_row(all_features), as_row(all_targets));
    if (!all_finite(all_targets)) continue;
    sink.append(loop.groups(), [&](Index first, View features, View targets) {
      copy(all_features.slice_rows(first, features.rows), features);
      copy(all_targets.slice_rows(first, features.rows), targets);
    });
  }
}

Index example_count(const ForecasterOptions& options, std::span<const ConstView> series) {
  Index count = 0;
  for (const ConstView& rows : series) {
    const Index examples = rows.rows - options.direct_steps - warmup_for(options, rows.rows);
    require(examples > 0, "the ", rows.rows, " rows to fit are too few for ", options.direct_steps,
            " direct steps");
    count += examples;
  }
  return count;
}

}  // namespace

Transformed::Transformed(Loop loop, ConstView rows)
    : inputs(rows.rows - 1, loop.inputs()), targets(rows.rows - 1, std::ssize(loop.roles.outputs)) {
  loop.dynamics.reset();
  loop.network = std::make_shared<InputProbe>(loop.inputs());
  State(loop, rows).train_on(rows.slice_rows(1, rows.rows - 1), inputs, targets);
}

Index warmup_for(const ForecasterOptions& options, Index rows) {
  return options.warmup.value_or(usual_warmup(rows));
}

void require_trainable(const ForecasterOptions& options, std::span<const ConstView> series) {
  require(!series.empty(), "there is no series to fit");
  for (size_t i = 0; const ConstView& rows : series) {
    const std::string name = series.size() == 1 ? "series" : concat("series ", i++);
    require_channels(name, rows, series.front().cols);
    require_finite(name, rows, Gaps::allowed);
    if (!options.fill_gaps) require_finite(concat("without fill_gaps, ", name), rows);
    const Index warmup = warmup_for(options, rows.rows);
    require(rows.rows - 1 - options.direct_steps >= warmup, name, " has ", rows.rows,
            " rows, which leaves none to fit after a warm-up of ", warmup,
            options.direct_steps > 1 ? concat(" and ", options.direct_steps, " direct steps") : "");
  }
}

Loop prepare_loop(const Reservoir& reservoir, const ForecasterOptions& options,
                  std::span<const ConstView> series) {
  reservoir.require_room(Examples::squares * reservoir.read_units());
  require(options.direct_steps == 1 || reservoir.groups() == 1,
          "direct_steps must be 1 with local reservoirs, got ", options.direct_steps);
  Loop loop;
  loop.direct_steps = options.direct_steps;
  loop.roles = Roles(options, series.front().cols);
  const Scaling data = Scaling::of(column_moments(series));
  loop.outputs = data.only(loop.roles.outputs);
  loop.inside = options.standardise ? Scaling::identity(data.columns()) : data;
  loop.opening_rows = std::ranges::max(series, {}, &ConstView::rows).rows;
  loop.stages = Stages({options, loop.roles, reservoir.groups() > 1 && loop.roles.is_closed(),
                        dynamic_cast<const Window*>(&reservoir) != nullptr},
                       series);
  loop.physics = options.physics;
  require(
      !loop.physics || (!loop.stages.follows() && options.direct_steps == 1 && !options.filter &&
                        reservoir.groups() == 1 && options.inferred.empty()),
      "physics takes no trend, period, direct steps, filter, inferred columns or local reservoirs");
  loop.network = with_extra_features(
      reservoir.build(loop.inputs(), [&] { return network_inputs(loop, series); }),
      options.include_squares, options.include_inputs || loop.physics);
  return loop;
}

Training::Training(const Loop& loop, const ForecasterOptions& options,
                   std::span<const ConstView> series)
    : loop_(loop),
      options_(options),
      series_(series),
      examples_(
          {example_count(options, series) * loop.groups(),
           loop.network->sizes().features / loop.groups(), loop.predicted_values() / loop.groups(),
           options.intercept, loop.network->sizes().products / loop.groups()},
          [this](Examples::Sink& sink) { produce(sink); }) {}

void Training::produce(Examples::Sink& sink) {
  std::optional<State> latest;
  for (Index i = 0; const ConstView& rows : series_) {
    State& state = latest.emplace(loop_, rows);
    state.add_noise(options_.noise.value_or(0),
                    Random(options_.seed, Purpose::training_noise, i++));
    const Index warmup = warmup_for(options_, rows.rows);
    state.observe(rows.slice_rows(1, warmup), {});
    const ConstView fitted = rows.slice_rows(1 + warmup, rows.rows - 1 - warmup);
    if (loop_.groups() > 1) {
      append_by_group(state, fitted, loop_, sink);
    } else if (loop_.direct_steps > 1) {
      const Matrix ahead = Transformed(loop_, rows).targets;
      append_direct(state, fitted, ahead.slice_rows(warmup, fitted.rows), loop_, sink);
    } else {
      sink.append(fitted.rows, [&](Index first, View features, View targets) {
        state.train_on(fitted.slice_rows(first, features.rows), features, targets);
      });
    }
  }
  if (!last_state_) last_state_ = std::move(latest);  // later productions may stop short
}

State Training::state_at_end(std::optional<Head> head) const {
  if (options_.noise.value_or(0) == 0 && !last_state_->has_met_a_gap() &&
      options_.direct_steps == 1)
    return *last_state_;
  const ConstView rows = series_.back();
  State state(loop_, rows);
  state.observe(rows.slice_rows(1, rows.rows - 1), head);
  return state;
}

}  // namespace millpond::forecasting
