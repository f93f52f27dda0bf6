#include "millpond/parts/readout.hpp"

#include "base/fields.hpp"
#include "base/parallel.hpp"
#include "base/vector_ops.hpp"
#include "parts/readout/solve.hpp"

namespace millpond {

void list_fields(ReadoutOptions& options, Fields& fields) {
  fields.automatic("ridge", options.ridge, Range::at_least(0));
  fields("intercept", options.intercept);
  fields.choice("solver", options.solver, {"stable", "normal"});
}

Readout::Readout(Matrix weights_by_output, Vector intercept, double ridge)
    : by_output_(std::move(weights_by_output)), intercept_(std::move(intercept)), ridge_(ridge) {
  require(std::ssize(intercept_) == outputs(), "a readout needs one intercept for each output");
  if (!all_finite(by_output_) || !all_finite(intercept_)) {
    throw NumericalFailure("the weights of the readout are not finite");
  }
}

void Readout::apply(std::span<const double> features, std::span<double> outputs) const {
  for (; !outputs.empty(); features = features.subspan(by_output_.cols()),
                           outputs = outputs.subspan(intercept_.size())) {
    dot_rows(by_output_, features, outputs);
    for (size_t i = 0; i < intercept_.size(); ++i) outputs[i] += intercept_[i];
  }
}

Matrix Readout::predict(ConstView states) const {
  require_channels("states", states, features());
  Matrix predictions = Matrix::uninitialised(states.rows, outputs());
  in_pieces(states.rows, 1024, [&](Index first, Index count) {
    for (Index t = first; t < first + count; ++t) apply(states.row(t), predictions.row(t));
  });
  if (!all_finite(predictions)) require_finite("states", states);
  return predictions;
}

Value Readout::store() const {
  return {{"weights", weights()}, {"intercept", intercept_}, {"ridge", ridge_}};
}

Readout Readout::restore(const Value& stored) {
  return {transposed(stored["weights"].matrix()), stored["intercept"].numbers(),
          stored["ridge"].number()};
}

Readout fit_readout(ConstView states, ConstView targets, const ReadoutOptions& options) {
  require(states.rows == targets.rows, "states and targets must have one number of rows, got ",
          states.rows, " and ", targets.rows);
  require_finite("states", states);
  require_finite("targets", targets, Gaps::allowed);
  Examples examples({states.rows, states.cols, targets.cols, options.intercept},
                    [&](Examples::Sink& sink) {
                      sink.append(states.rows, [&](Index first, View features, View outputs) {
                        copy(states.slice_rows(first, features.rows), features);
                        copy(targets.slice_rows(first, features.rows), outputs);
                      });
                    });
  return solve_readout(examples, checked(options));
}

}  // namespace millpond
