#include "millpond/parts/readout.hpp"

#include "base/fields.hpp"
#include "base/linalg.hpp"
#include "base/parallel.hpp"
#include "base/vector_ops.hpp"
#include "parts/readout/solve.hpp"

namespace millpond {

namespace {

/// With far more features than rows, the weights lie in the span of the rows, so they are found in
/// an orthonormal basis of that.
Readout fit_in_row_space(ConstView states, ConstView targets, const ReadoutOptions& options,
                         ConstView row_weights) {
  Matrix basis(states.rows + 1, states.cols);  // never empty: it ends with a row of zeros
  Matrix coordinates(states.rows, basis.rows());
  Vector origin(states.cols);
  if (options.intercept) add_scaled(1, states.row(0), origin);
  Vector moved(states.cols);
  Index rank = 0;
  for (Index r = 0; r < states.rows; ++r) {
    checkpoint();
    std::ranges::transform(states.row(r), origin, moved.begin(), std::minus());
    std::ranges::copy(moved, basis.row(rank).begin());
    if (orthonormalise(basis, rank) > 8 * epsilon * norm(moved)) ++rank;
    dot_rows(basis.slice_rows(0, rank), moved, coordinates.row(r));
  }
  const Index size = std::max<Index>(rank, 1);
  const Readout reduced =
      fit_readout(coordinates.view().slice_cols(0, size), targets, options, row_weights);
  const Matrix amounts = transposed(reduced.weights());
  Matrix weights(targets.cols, states.cols);
  Vector intercept = reduced.intercept();
  for (Index o = 0; o < targets.cols; ++o) {
    add_rows(basis.slice_rows(0, size), amounts.row(o), weights.row(o), weights.row(o));
    intercept[o] -= dot(weights.row(o), origin);
  }
  return {std::move(weights), std::move(intercept), reduced.ridge()};
}

}  // namespace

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

double Readout::apply_one(std::span<const double> features, Index output) const {
  return dot(by_output_.row(output), features) + intercept_[output];
}

Value Readout::store() const {
  return {{"weights", weights()}, {"intercept", intercept_}, {"ridge", ridge_}};
}

Readout Readout::restore(const Value& stored) {
  return {transposed(stored["weights"].matrix()), stored["intercept"].numbers(),
          stored["ridge"].number()};
}

Readout fit_readout(ConstView states, ConstView targets, const ReadoutOptions& options,
                    ConstView row_weights) {
  require(states.rows == targets.rows, "states and targets must have one number of rows, got ",
          states.rows, " and ", targets.rows);
  require_weights(row_weights, states.rows);
  require_finite("states", states);
  require_finite("targets", targets, Gaps::allowed);
  if (states.rows > 0 && states.cols > std::max<Index>(3 * states.rows, 200) &&
      options.solver == Solver::stable) {
    return fit_in_row_space(states, targets, options, row_weights);
  }
  Examples examples({states.rows, states.cols, targets.cols, options.intercept},
                    [&](Examples::Sink& sink) {
                      sink.append(
                          states.rows,
                          [&](Index first, View features, View outputs) {
                            copy(states.slice_rows(first, features.rows), features);
                            copy(targets.slice_rows(first, features.rows), outputs);
                          },
                          row_weights);
                    });
  return solve_readout(examples, checked(options));
}

}  // namespace millpond
