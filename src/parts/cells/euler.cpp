#include "millpond/parts/euler.hpp"

#include "parts/cells/cell.hpp"

namespace millpond {
namespace {

class EulerCell final : public Cell<EulerNetwork, EulerOptions> {
 public:
  using Cell::Cell;

  void advance(ConstView inputs, std::span<double> state, std::span<double> scratch,
               View features) const override {
    const double step = options_.step;
    for (Index t = 0; t < inputs.rows; ++t) {
      const auto row = features.row(t);
      std::ranges::copy(state, row.begin());
      respond(inputs.slice_rows(t, 1), row, scratch);
      for (size_t i = 0; i < state.size(); ++i) row[i] = state[i] += step * row[i];
    }
  }
};

/// scaling (W − Wᵀ) − γ I
SparseMatrix antisymmetric(const SparseMatrix& drawn, double scaling, double diffusion) {
  const SparseMatrix mirrored = drawn.transposed();
  SparseMatrix matrix;
  for (Index r = 0; r < drawn.size(); ++r) {
    for (Index k = drawn.starts[r]; k < drawn.starts[r + 1]; ++k)
      matrix.add(drawn.columns[k], scaling * drawn.values[k]);
    for (Index k = mirrored.starts[r]; k < mirrored.starts[r + 1]; ++k)
      matrix.add(mirrored.columns[k], -scaling * mirrored.values[k]);
    matrix.add(r, -diffusion);
    matrix.end_row();
  }
  return matrix;
}

}  // namespace

void list_fields(EulerOptions& options, Fields& fields) {
  fields("units", options.units, Range::count(1, limits::units));
  fields("step", options.step, Range::above(0));
  fields("diffusion", options.diffusion, Range::at_least(0));
  fields("recurrent_scaling", options.recurrent_scaling, Range::at_least(0));
  fields("activation", options.activation);
  fields("degree", options.degree, Range::above(0));
  fields("input_scaling", options.input_scaling, Range::at_least(0));
  fields("bias_scaling", options.bias_scaling, Range::at_least(0));
  fields("seed", options.seed);
}

std::vector<Dimension> EulerNetwork::search_space(Aim, Index) const {
  return {{.name = "step", .low = 0.001, .high = 1, .log = true},
          {.name = "diffusion", .low = 0.001, .high = 1.5, .log = true},
          {.name = "recurrent_scaling", .low = 0.01, .high = 2, .log = true},
          {.name = "input_scaling", .low = 0.01, .high = 3, .log = true},
          {.name = "bias_scaling", .low = 0.05, .high = 3, .log = true}};
}

NetworkPtr EulerNetwork::build_network(Index inputs, const TrainingInputs&) const {
  EsnOptions layer = layer_options(settings());
  layer.spectral_radius.reset();
  layer.recurrent_weights = antisymmetric(Esn(layer).weights(inputs).recurrent,
                                          options().recurrent_scaling, options().diffusion);
  return std::make_shared<EulerCell>(options(), Esn(layer).build(inputs));
}

NetworkPtr EulerNetwork::restore_network(const Value& stored) {
  return std::make_shared<EulerCell>(stored);
}

}  // namespace millpond
