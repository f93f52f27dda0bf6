#include "millpond/parts/embedding.hpp"

#include "base/fields.hpp"
#include "base/vector_ops.hpp"
#include "millpond/parts/nvar.hpp"

namespace millpond {
namespace {

Index tap_count(const EmbeddingOptions& options, Index inputs) {
  return inputs * (options.delays + 2 * options.traces);
}

class EmbeddingNetwork final : public Network {
 public:
  /// `weights` has a row for each tap.
  EmbeddingNetwork(const EmbeddingOptions& options, Index inputs, Matrix weights, Vector biases)
      : options_(options),
        delays_(Nvar({options.delays, options.stride, 1}).build(inputs)),
        products_(Nvar({1, 1, options.order}).build(tap_count(options, inputs))),
        weights_(std::move(weights)),
        biases_(std::move(biases)) {
    require_shape("the weights of the embedding", weights_, tap_count(options, inputs),
                  std::ssize(biases_));
    require_finite("the weights of the embedding", weights_);
    sizes_ = {.inputs = inputs,
              .features = products_->sizes().features + weights_.cols(),
              .state = delays_->sizes().state + 2 * options.traces * inputs,
              .scratch = weights_.rows(),
              .products = weights_.size()};
  }

  Sizes sizes() const override { return sizes_; }

  void advance(ConstView inputs, std::span<double> state, std::span<double> scratch,
               View features) const override {
    const auto taps = scratch.first(weights_.rows());
    const auto traces = state.last(2 * options_.traces * inputs.cols);
    for (Index t = 0; t < inputs.rows; ++t) {
      delays_->advance(inputs.slice_rows(t, 1), state.first(state.size() - traces.size()), {},
                       as_row(taps.first(taps.size() - traces.size())));
      follow(inputs.row(t), traces);
      std::ranges::copy(traces, taps.last(traces.size()).begin());
      products_->advance(as_row(taps), {}, {},
                         features.slice_rows(t, 1).slice_cols(0, features.cols - weights_.cols()));
      const auto units = features.row(t).last(biases_.size());
      add_rows(weights_, taps, biases_, units);
      options_.activation(units, units);
    }
  }

  Value store() const override {
    return {{"kind", Embedding::kind},
            {"options", write_options(options_)},
            {"inputs", sizes_.inputs},
            {"weights", weights_},
            {"biases", biases_}};
  }

 private:
  void follow(std::span<const double> row, std::span<double> traces) const {
    auto next = traces.begin();
    for (double span = options_.span; next != traces.end(); span *= 3) {
      for (const double value : row) {
        for (const double followed : {value, value * value - 1}) {
          *next += (followed - *next) / span;
          ++next;
        }
      }
    }
  }

  EmbeddingOptions options_;
  NetworkPtr delays_;
  NetworkPtr products_;
  Matrix weights_;
  Vector biases_;
  Sizes sizes_{};
};

}  // namespace

void list_fields(EmbeddingOptions& options, Fields& fields) {
  fields("units", options.units, Range::count(0, limits::units));
  fields("delays", options.delays, Range::count(1, 100'000));
  fields("stride", options.stride, Range::count(1, 100'000));
  fields("traces", options.traces, Range::count(0, 30));
  fields("span", options.span, Range::at_least(1));
  fields("order", options.order, Range::count(1, 30));
  fields("activation", options.activation);
  fields("input_scaling", options.input_scaling, Range::at_least(0));
  fields("seed", options.seed);
}

std::vector<Dimension> Embedding::search_space(Aim aim, Index inputs) const {
  std::vector<Dimension> space = Nvar().search_space(aim, inputs);
  space.push_back({.name = "input_scaling", .low = 0.05, .high = 3, .log = true});
  return space;
}

// A term of a physical law seldom holds many variables, so some units read only one or two taps.
NetworkPtr Embedding::build_network(Index inputs, const TrainingInputs&) const {
  const EmbeddingOptions& own = options();
  const Index taps = tap_count(own, inputs);
  Random random(own.seed, Purpose::input_weights);
  Matrix weights(taps, own.units);
  Vector biases;
  for (Index unit = 0; unit < own.units; ++unit) {
    Vector direction(taps);
    const Index read = unit % 4 == 0 ? 1 : unit % 4 == 1 ? std::min<Index>(2, taps) : taps;
    for (Index i = 0, first = random.below(taps); i < read; ++i)
      direction[(first + i) % taps] = random.normal();
    const double gain = own.input_scaling * std::pow(3, 2 * random.uniform() - 1);
    scale(gain / norm(direction), direction);
    copy(as_column(direction), weights.view().slice_cols(unit, 1));
    biases.push_back((0.5 + gain) * random.normal());
  }
  return std::make_shared<EmbeddingNetwork>(own, inputs, std::move(weights), std::move(biases));
}

NetworkPtr Embedding::restore_network(const Value& stored) {
  return std::make_shared<EmbeddingNetwork>(read_options<EmbeddingOptions>(stored["options"]),
                                            stored["inputs"].integer(), stored["weights"].matrix(),
                                            stored["biases"].numbers());
}

}  // namespace millpond
