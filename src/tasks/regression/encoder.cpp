#include "tasks/regression/encoder.hpp"

#include "base/checks.hpp"
#include "base/parallel.hpp"
#include "parts/extra_features.hpp"
#include "parts/readout/examples.hpp"
#include "parts/stepping.hpp"

namespace millpond::regression {

Index warmup_for(const RegressorOptions& options, Index rows) {
  return options.warmup.value_or(usual_warmup(rows));
}

void require_paired(std::span<const ConstView> inputs, std::span<const ConstView> targets) {
  require(!inputs.empty() && inputs.size() == targets.size(),
          "there must be as many input as target sequences, and at least one; got ", inputs.size(),
          " and ", targets.size());
  for (size_t i = 0; i < inputs.size(); ++i) {
    const std::string suffix = inputs.size() == 1 ? "" : concat(" of sequence ", i);
    require_channels("inputs" + suffix, inputs[i], inputs[0].cols);
    require_shape("targets" + suffix, targets[i], inputs[i].rows, targets[0].cols);
    require_finite("inputs" + suffix, inputs[i]);
    require_finite("targets" + suffix, targets[i], Gaps::allowed);
  }
}

Encoder Encoder::prepare(const Reservoir& reservoir, const RegressorOptions& options,
                         std::span<const ConstView> inputs, std::span<const ConstView> targets) {
  const auto scaling_of = [&](std::span<const ConstView> series) {
    return options.standardise ? Scaling::of(column_moments(series))
                               : Scaling::identity(series[0].cols);
  };
  Encoder encoder{scaling_of(inputs), scaling_of(targets), options.feedback, nullptr};
  const Index given = inputs[0].cols;
  const Index fed_back = options.feedback ? targets[0].cols : 0;
  const auto training = [&] {
    std::vector<Matrix> sequences;
    for (size_t i = 0; i < inputs.size(); ++i) {
      Matrix& rows = sequences.emplace_back(inputs[i].rows, given + fed_back);
      encoder.inputs.apply(inputs[i], rows.view().slice_cols(0, given));
      if (rows.rows() < 2) continue;
      encoder.targets.apply(targets[i].slice_rows(0, rows.rows() - 1).slice_cols(0, fed_back),
                            rows.slice_rows(1, rows.rows() - 1).slice_cols(given, fed_back));
      std::ranges::replace_if(rows, [](double value) { return std::isnan(value); }, 0.0);
    }
    return sequences;
  };
  reservoir.require_room(Examples::squares * reservoir.read_units());
  encoder.network = with_extra_features(reservoir.build(given + fed_back, training),
                                        options.include_squares, options.include_inputs);
  return encoder;
}

Limits Encoder::scaled_range(std::span<const ConstView> given_targets) const {
  Limits range = Limits::of(given_targets);
  targets.apply(range.edges, range.edges);
  return range;
}

Value Encoder::store() const {
  return {{"inputs", inputs.store()},
          {"targets", targets.store()},
          {"feedback", feedback},
          {"network", network->store()}};
}

Encoder Encoder::restore(const Value& stored) {
  Encoder encoder{Scaling::restore(stored["inputs"]), Scaling::restore(stored["targets"]),
                  stored["feedback"].flag(), restore_network(stored["network"])};
  require(encoder.network->sizes().inputs ==
              encoder.inputs.columns() + (encoder.feedback ? encoder.targets.columns() : 0),
          "the network does not fit the inputs");
  return encoder;
}

Pass::Pass(const Encoder& encoder)
    : encoder_(encoder),
      stream_(encoder.network),
      last_output_(encoder.feedback ? encoder.targets.columns() : 0) {}

void Pass::train(ConstView inputs, ConstView targets, const RegressorOptions& options, Index warmup,
                 Index sequence, Examples::Sink& sink, ConstView weights) {
  const Seed noise_seed = derive_seed(options.seed, Purpose::training_noise, sequence);
  sink.append(
      inputs.rows,
      [&](Index first, View features, View outputs) {
        if (block_.rows() < features.rows)
          block_ = Matrix::uninitialised(features.rows, encoder_.network->sizes().inputs);
        const View rows = block_.slice_rows(0, features.rows);
        encoder_.inputs.apply(inputs.slice_rows(first, rows.rows), rows.slice_cols(0, inputs.cols));
        encoder_.targets.apply(targets.slice_rows(first, rows.rows), outputs);
        for (Index r = 0; r < rows.rows; ++r, ++steps_) {
          for (Index o = 0; o < std::ssize(last_output_); ++o) {
            rows(r, inputs.cols + o) = last_output_[o];
            if (!std::isnan(outputs(r, o))) last_output_[o] = outputs(r, o);
          }
          if (steps_ < warmup) outputs(r, 0) = not_a_number;
          if (options.noise == 0) continue;
          Random random(noise_seed, Purpose::training_noise, steps_);
          for (double& value : rows.row(r)) value += options.noise * random.normal();
        }
        stream_.advance(rows, features);
      },
      weights);
}

Value Pass::store() const {
  return {{"state", stream_.state()}, {"last_output", last_output_}, {"steps", steps_}};
}

void Pass::restore(const Value& stored) {
  stream_.set_state(stored["state"].numbers());
  const Vector last_output = stored["last_output"].numbers();
  require_channels("last_output", as_row(last_output), std::ssize(last_output_));
  last_output_ = last_output;
  steps_ = stored["steps"].integer();
  Range::count(0, Index{1} << 60).check("steps", steps_);
}

}  // namespace millpond::regression
