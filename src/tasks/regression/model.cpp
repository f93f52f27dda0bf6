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

/// The first inputs, made to swing a little wider.
Matrix stretched(ConstView inputs, Index count) {
  constexpr double stretch = 1.15;
  Matrix rows(inputs.slice_rows(0, std::min(inputs.rows, count)));
  const std::vector<Moments> columns = column_moments(rows);
  for (Index t = 0; t < rows.rows(); ++t) {
    for (Index c = 0; c < rows.cols(); ++c)
      rows(t, c) = std::lerp(columns[c].mean(), rows(t, c), stretch);
  }
  return rows;
}

/// Held-out rows are like the fitted ones, so they cannot show that a readout goes wild just beyond
/// those. How far it then leaves the targets' range counts too, as a one in a hundred chance.
RidgeScore choose_ridge(const Encoder& encoder, const RegressorOptions& options,
                        const Sequences& data, Examples& examples) {
  constexpr Index probed_rows = 200;
  const Index warmup = warmup_for(options, data.inputs.back().rows);
  Matrix wide = stretched(data.inputs.back(), warmup + probed_rows);
  Matrix features;  // with no feedback, they serve every ridge
  if (!options.feedback) {
    encoder.inputs.apply(wide, wide);
    features = Matrix::uninitialised(wide.rows(), encoder.network->sizes().features);
    Stream(encoder.network).advance(wide, features);
    require_finite_sums(features);
  }
  const Limits allowed = encoder.scaled_range(data.targets).widened();
  return ridge_by_holdout(examples, options.ridge, [&](const Readout& readout, double loss) {
    try {
      Matrix outputs = options.feedback ? Matrix() : readout.predict(features);
      if (options.feedback) {
        const auto model = std::make_shared<const Model>(Model{encoder, readout});
        loss = free_running_loss(RegressionStream(model), data);
        outputs = RegressionStream(model).run(wide);
        encoder.targets.apply(outputs, outputs);
      }
      for (Index t = warmup; t < outputs.rows(); ++t) {
        for (Index o = 0; o < outputs.cols(); ++o) {
          const double excess = outputs(t, o) - allowed.nearest(outputs(t, o), o);
          loss += excess * excess / real(100 * (outputs.rows() - warmup) * outputs.cols());
        }
      }
      return loss;
    } catch (const Diverged&) {
      return infinity;
    }
  });
}

}  // namespace

double free_running_loss(const RegressionStream& start, const Sequences& data) try {
  const Vector spread = Scaling::of(column_moments(data.targets)).spread;
  Index left = 0;
  for (const ConstView& sequence : data.inputs) left += sequence.rows;
  left = (left + 4) / 5;
  Moments squares;
  for (Index i = std::ssize(data.inputs) - 1; left > 0; --i) {
    const Matrix outputs = RegressionStream(start).run(data.inputs[i]);
    for (Index t = outputs.rows() - 1; t >= 0 && left > 0; --t, --left) {
      for (Index o = 0; o < outputs.cols(); ++o) {
        squares.add(std::pow((outputs(t, o) - data.targets[i](t, o)) / spread[o], 2),
                    data.weights.empty() ? 1 : data.weights[i](t, 0));
      }
    }
  }
  return squares.mean();
} catch (const Diverged&) {
  return infinity;
}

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
