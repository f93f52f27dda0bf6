#include "tasks/regression/model.hpp"

#include "base/fields.hpp"
#include "parts/readout/solve.hpp"

namespace millpond::regression {
namespace {

Examples examples_of(const Encoder& encoder, const RegressorOptions& options,
                     const Sequences& data) {
  Index rows = 0;
  for (const ConstView& sequence : data.inputs) {
    const Index warmup = warmup_for(options, sequence.rows);
    require(sequence.rows > warmup, "a sequence has ", sequence.rows,
            " rows, which leaves none to fit after a warm-up of ", warmup);
    rows += sequence.rows;
  }
  const Network::Sizes sizes = encoder.network->sizes();
  return {{rows, sizes.features, data.targets[0].cols, options.intercept, sizes.products},
          [=](Examples::Sink& sink) {
            for (Index i = 0; i < std::ssize(data.inputs); ++i) {
              const ConstView inputs = data.inputs[i];
              Pass(encoder).train(inputs, data.targets[i], options,
                                  warmup_for(options, inputs.rows), i, sink,
                                  data.weights.empty() ? ConstView() : data.weights[i]);
            }
          }};
}

/// The mean squared error, in scaled units, over the last fifth of the rows when the reservoir
/// reads its own outputs. Errors with the targets fed back say nothing of whether that loop is
/// stable.
double free_running_loss(const Encoder& encoder, const Readout& readout,
                         const Sequences& data) try {
  Index left = 0;
  for (const ConstView& sequence : data.inputs) left += sequence.rows;
  left = (left + 4) / 5;
  const auto model = std::make_shared<const Model>(Model{encoder, readout});
  Moments squares;
  for (Index i = std::ssize(data.inputs) - 1; left > 0; --i) {
    const Matrix outputs = RegressionStream(model).run(data.inputs[i]);
    for (Index t = outputs.rows() - 1; t >= 0 && left > 0; --t, --left) {
      for (Index o = 0; o < outputs.cols(); ++o) {
        squares.add(
            std::pow((outputs(t, o) - data.targets[i](t, o)) / encoder.targets.spread[o], 2),
            data.weights.empty() ? 1 : data.weights[i](t, 0));
      }
    }
  }
  return squares.mean();
} catch (const Diverged&) {
  return infinity;
}

/// The features, after the warm-up, of some inputs that swing a little wider than those given.
Matrix stretched_features(const Encoder& encoder, ConstView inputs, Index warmup) {
  constexpr double stretch = 1.15;
  constexpr Index most_rows = 200;
  Matrix rows(inputs.slice_rows(0, std::min(inputs.rows, warmup + most_rows)));
  const std::vector<Moments> columns = column_moments(rows);
  for (Index t = 0; t < rows.rows(); ++t) {
    for (Index c = 0; c < rows.cols(); ++c)
      rows(t, c) = encoder.inputs.apply(std::lerp(columns[c].mean(), rows(t, c), stretch), c);
  }
  Matrix features = Matrix::uninitialised(rows.rows(), encoder.network->sizes().features);
  Stream(encoder.network).advance(rows, features);
  return Matrix(features.slice_rows(warmup, rows.rows() - warmup));
}

/// Held-out rows are like the fitted ones, so they cannot show that a readout goes wild just beyond
/// those. How far it then leaves the targets' range counts too, as a one in a hundred chance.
RidgeScore choose_ridge(const Encoder& encoder, const RegressorOptions& options,
                        const Sequences& data, Examples& examples) {
  if (options.feedback) {
    return ridge_by_holdout(examples, options.ridge, [&](const Readout& readout, double) {
      return free_running_loss(encoder, readout, data);
    });
  }
  const Matrix probes =
      stretched_features(encoder, data.inputs.back(), warmup_for(options, data.inputs.back().rows));
  const Limits allowed = encoder.scaled_range(data.targets).widened();
  Vector output(data.targets[0].cols);
  return ridge_by_holdout(examples, options.ridge, [&](const Readout& readout, double loss) {
    for (Index t = 0; t < probes.rows(); ++t) {
      readout.apply(probes.row(t), output);
      for (Index o = 0; o < std::ssize(output); ++o)
        loss += std::pow(output[o] - allowed.nearest(output[o], o), 2) /
                real(100 * probes.rows() * output.size());
    }
    return std::isnan(loss) ? infinity : loss;
  });
}

}  // namespace

Model fit(const Description<RegressorOptions>& description, const Sequences& data) {
  const RegressorOptions& options = description.options;
  const Encoder encoder =
      Encoder::prepare(*description.reservoir, options, data.inputs, data.targets);
  Examples examples = examples_of(encoder, options, data);
  const double ridge =
      options.ridge ? *options.ridge : choose_ridge(encoder, options, data, examples).ridge;
  return {encoder, solve_readout(examples, {ridge, options.intercept, options.solver}),
          encoder.scaled_range(data.targets),
          settling_steps(
              warmup_for(options, std::ranges::max(data.inputs, {}, &ConstView::rows).rows))};
}

RidgeScore validate(const Description<RegressorOptions>& description, const Sequences& data) {
  const Encoder encoder =
      Encoder::prepare(*description.reservoir, description.options, data.inputs, data.targets);
  Examples examples = examples_of(encoder, description.options, data);
  return choose_ridge(encoder, description.options, data, examples);
}

Value Model::store() const {
  return {{"encoder", encoder.store()},
          {"readout", readout.store()},
          {"range", range.edges},
          {"settling_steps", settling_steps}};
}

Model Model::restore(const Value& stored) {
  Model model{Encoder::restore(stored["encoder"]),
              Readout::restore(stored["readout"]),
              {},
              stored["settling_steps"].integer()};
  require(model.readout.features() == model.encoder.network->sizes().features &&
              model.readout.outputs() == model.encoder.targets.columns(),
          "the readout does not fit the network");
  if (model.settling_steps > 0)
    model.range = Limits::restore(stored["range"], model.readout.outputs());
  return model;
}

}  // namespace millpond::regression
