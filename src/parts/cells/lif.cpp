#include "millpond/parts/lif.hpp"

#include "parts/cells/cell.hpp"

namespace millpond {
namespace {

class LifCell final : public Cell<Lif, LifOptions> {
 public:
  using Cell::Cell;

  Sizes sizes() const override {
    Sizes sizes = Cell::sizes();
    sizes.state *= 3;
    sizes.is_smooth = false;
    return sizes;
  }

  void advance(ConstView inputs, std::span<double> state, std::span<double> scratch,
               View features) const override {
    constexpr double faintest_trace = 1e-100;  // on its way to 0, a trace would be slow subnormals
    const Index units = options_.units;
    const double kept = 1 - options_.leak_rate, rate = options_.trace_rate;
    const double threshold = options_.threshold;
    const auto potentials = state.first(units), spikes = state.subspan(units, units);
    const auto traces = state.last(units);
    for (Index t = 0; t < inputs.rows; ++t) {
      respond(inputs.slice_rows(t, 1), spikes, scratch);
      for (Index i = 0; i < units; ++i) {
        const double potential = kept * potentials[i] + spikes[i];
        spikes[i] = potential >= threshold ? 1 : 0;
        potentials[i] = potential >= threshold ? 0 : potential;
      }
      for (Index i = 0; i < units; ++i) {
        const double trace = (1 - rate) * traces[i] + rate * spikes[i];
        traces[i] = trace < faintest_trace ? 0 : trace;
      }
      std::ranges::copy(traces, features.row(t).begin());
    }
  }
};

}  // namespace

void list_fields(LifOptions& options, Fields& fields) {
  fields("units", options.units, Range::count(1, limits::units));
  fields("leak_rate", options.leak_rate, {0, 1});
  fields("threshold", options.threshold, Range::above(0));
  fields("trace_rate", options.trace_rate, Range::above(0, 1));
  fields("inhibitory", options.inhibitory, {0, 1});
  fields("recurrent_scaling", options.recurrent_scaling, Range::at_least(0));
  fields("degree", options.degree, Range::above(0));
  fields("input_scaling", options.input_scaling, Range::at_least(0));
  fields("bias_scaling", options.bias_scaling, Range::at_least(0));
  fields("seed", options.seed);
}

std::vector<Dimension> Lif::search_space(Aim, Index) const {
  return {{.name = "leak_rate", .low = 0.02, .high = 1, .log = true},
          {.name = "trace_rate", .low = 0.02, .high = 1, .log = true, .top_share = 0.1},
          {.name = "recurrent_scaling", .low = 0.01, .high = 1, .log = true},
          {.name = "input_scaling", .low = 0.1, .high = 5, .log = true},
          {.name = "bias_scaling", .low = 0.1, .high = 3, .log = true}};
}

NetworkPtr Lif::build_network(Index inputs, const TrainingInputs&) const {
  EsnOptions layer = layer_options(settings().with({{"activation", "identity"}}));
  layer.spectral_radius.reset();
  SparseMatrix& synapses = layer.recurrent_weights.emplace(Esn(layer).weights(inputs).recurrent);
  const Index inhibitors = std::lround(options().inhibitory * real(units()));
  for (size_t k = 0; k < synapses.values.size(); ++k) {
    synapses.values[k] = std::copysign(options().recurrent_scaling * synapses.values[k],
                                       synapses.columns[k] < inhibitors ? -1.0 : 1.0);
  }
  return std::make_shared<LifCell>(options(), Esn(layer).build(inputs));
}

NetworkPtr Lif::restore_network(const Value& stored) { return std::make_shared<LifCell>(stored); }

}  // namespace millpond
