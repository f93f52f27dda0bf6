#include "millpond/tasks/online_regressor.hpp"

#include <algorithm>

#include "base/checks.hpp"
#include "base/parallel.hpp"
#include "tasks/running_scale.hpp"

namespace millpond {
namespace {

Stream stream_for(const Reservoir& reservoir, Index inputs, Index outputs, Rule rule,
                  bool feedback) {
  if (rule == Rule::rls) reservoir.require_room(reservoir.read_units());
  Range::count(feedback ? 0 : 1, limits::channels).check("the number of inputs", inputs);
  Range::count(1, limits::channels).check("the number of outputs", outputs);
  return Stream(reservoir.build(inputs + (feedback ? outputs : 0)));
}

}  // namespace

OnlineRegressor::OnlineRegressor(const Reservoir& reservoir, Index inputs, Index outputs,
                                 const OnlineOptions& options, bool feedback)
    : stream_(stream_for(reservoir, inputs, outputs, options.rule, feedback)),
      readout_(stream_.network()->sizes().features, outputs, options),
      feedback_(feedback),
      input_(stream_.network()->sizes().inputs),
      scale_(RunningScale(std::ssize(input_))),
      scaled_(input_),
      output_(outputs) {}

OnlineRegressor::OnlineRegressor(Stream stream, OnlineReadout readout, bool feedback)
    : stream_(std::move(stream)),
      readout_(std::move(readout)),
      feedback_(feedback),
      input_(stream_.network()->sizes().inputs),
      scaled_(input_),
      output_(readout_.outputs()) {
  require(inputs() >= 0 && stream_.network()->sizes().features == readout_.features(),
          "the readout does not fit the network");
}

std::span<const double> OnlineRegressor::step(std::span<const double> input,
                                              std::span<const double> target) {
  require_channels("input", as_row(input), inputs());
  if (!target.empty()) require_channels("target", as_row(target), std::ssize(output_));
  require_finite("target", as_row(target), Gaps::allowed);
  std::ranges::copy(input, input_.begin());
  require_finite("input", as_row(input));
  if (scale_ && (*scale_)->apply(input_, scaled_)) readout_.start_over();
  const auto features = stream_.step(scale_ ? scaled_ : input_);
  readout_.apply(features, output_);
  if (!all_finite(output_))
    throw NumericalFailure(
        "the output is no longer finite; keep the reservoir's states bounded, and with LMS lower "
        "the rate");
  const bool learns = !target.empty() && all_finite(target);
  if (learns) readout_.learn(features, target);
  if (feedback_) readout_.apply(features, std::span(input_).last(output_.size()));
  return output_;
}

Matrix OnlineRegressor::run(ConstView inputs, std::optional<ConstView> targets) {
  require_finite("inputs", inputs);
  if (targets) require_shape("targets", *targets, inputs.rows, std::ssize(output_));
  if (targets) require_finite("targets", *targets, Gaps::allowed);
  Matrix outputs(inputs.rows, std::ssize(output_));
  for (Index t = 0; t < inputs.rows; ++t) {
    if (t % 8 == 0) checkpoint();
    std::ranges::copy(step(inputs.row(t), targets ? targets->row(t) : std::span<const double>()),
                      outputs.row(t).begin());
  }
  return outputs;
}

Value OnlineRegressor::store() const {
  return {{"stream", stream_.store()},
          {"readout", readout_.store()},
          {"feedback", feedback_},
          {"input", input_},
          {"scale", scale_ ? (*scale_)->store() : Value()}};
}

OnlineRegressor OnlineRegressor::restore(const Value& stored) {
  OnlineRegressor model(Stream::restore(stored["stream"]),
                        OnlineReadout::restore(stored["readout"]), stored["feedback"].flag());
  const Vector input = stored["input"].numbers();
  require_channels("input", as_row(input), std::ssize(model.input_));
  model.input_ = input;
  if (!stored["scale"].is_none())
    model.scale_.emplace(RunningScale(std::ssize(input)))->restore(stored["scale"]);
  return model;
}

}  // namespace millpond
