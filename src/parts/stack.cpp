#include "millpond/parts/stack.hpp"

#include <algorithm>

#include "base/fields.hpp"
#include "millpond/base/random.hpp"
#include "parts/pacing.hpp"

namespace millpond {
namespace {

class StackNetwork final : public Network {
 public:
  StackNetwork(std::vector<NetworkPtr> layers, bool is_deep)
      : layers_(std::move(layers)), is_deep_(is_deep) {
    require(!layers_.empty(), "a stack needs at least one layer");
    sizes_.inputs = layers_.front()->sizes().inputs;
    for (Index expected = sizes_.inputs; const NetworkPtr& layer : layers_) {
      const Sizes part = layer->sizes();
      require(part.inputs == expected, "the layers of a stack do not fit together");
      if (is_deep) expected = part.features;
      sizes_.features += part.features;
      sizes_.state += part.state;
      sizes_.products += part.products;
      sizes_.scratch += aligned_scratch(part);
      sizes_.is_smooth &= part.is_smooth;
    }
  }

  Sizes sizes() const override { return sizes_; }

  void check_inputs(ConstView inputs) const override {
    for (const NetworkPtr& layer : std::span(layers_).first(is_deep_ ? 1 : layers_.size()))
      layer->check_inputs(inputs);
  }

  void advance(ConstView inputs, std::span<double> state, std::span<double> scratch,
               View features) const override {
    for (Index first = 0; const NetworkPtr& layer : layers_) {
      const Sizes part = layer->sizes();
      const View own = features.slice_cols(first, part.features);
      layer->advance(inputs, state.first(part.state), scratch.first(part.scratch), own);
      if (is_deep_) inputs = own;
      first += part.features;
      state = state.subspan(part.state);
      scratch = scratch.subspan(aligned_scratch(part));
    }
  }

  Value store() const override {
    return {{"kind", "stack"}, {"layers", list_of(layers_, &Network::store)}, {"deep", is_deep_}};
  }

 private:
  std::vector<NetworkPtr> layers_;
  bool is_deep_;
  Sizes sizes_{0, 0, 0, 0};
};

struct StackOptions {
  Value layers;
  Stack::Layout layout = Stack::Layout::deep;
};

void list_fields(StackOptions& options, Fields& fields) {
  fields("layers", options.layers);
  fields.choice("layout", options.layout, {"deep", "parallel"});
}

}  // namespace

Stack::Stack(std::vector<ReservoirPtr> layers, Layout layout)
    : layers_(std::move(layers)), layout_(layout) {
  require(!layers_.empty() && std::ranges::count(layers_, nullptr) == 0,
          "a stack needs at least one layer");
}

Index Stack::units() const {
  Index total = 0;
  for (const ReservoirPtr& layer : layers_) total += layer->units();
  return total;
}

Value Stack::settings() const {
  return Value{{"kind", "stack"}}.with(
      write_options(StackOptions{list_of(layers_, &Reservoir::settings), layout_}));
}

Stack Stack::from_settings(const Value& settings) {
  const auto options = read_options<StackOptions>(settings);
  std::vector<ReservoirPtr> layers;
  for (const Value& layer : options.layers.list("layers")) layers.push_back(make_reservoir(layer));
  return Stack(std::move(layers), options.layout);
}

std::vector<std::string> Stack::option_names() const {
  std::vector<std::string> names = Reservoir::option_names();
  for (const ReservoirPtr& layer : layers_) {
    for (std::string& name : layer->option_names()) {
      if (std::ranges::count(names, name) == 0) names.push_back(std::move(name));
    }
  }
  return names;
}

ReservoirPtr Stack::with(const Value& changes) const {
  const Value own = settings().without("kind");
  Stack changed = from_settings(own.with(entries_among(changes, {"layers", "layout"})));
  const Value passed_on = changes.without("layers").without("layout");
  require_option_names(passed_on, changed.option_names());
  for (Index i = 0; ReservoirPtr& layer : changed.layers_) {
    Value share = entries_among(passed_on, layer->option_names());
    if (const Value* seed = share.find("seed"))
      share.set("seed", derive_seed(seed->integer("seed"), Purpose::member, i));
    layer = layer->with(share);
    ++i;
  }
  return std::make_shared<Stack>(std::move(changed));
}

NetworkPtr Stack::build_network(Index inputs, const TrainingInputs& training) const {
  std::vector<NetworkPtr> networks;
  TrainingInputs source = training;
  for (const ReservoirPtr& layer : layers_) {
    const NetworkPtr network = networks.emplace_back(layer->build(inputs, source));
    if (layout_ == Layout::parallel) continue;
    inputs = network->sizes().features;
    if (!source) continue;
    source = [network, earlier = source] {
      std::vector<Matrix> sequences = earlier();
      for (Matrix& sequence : sequences) sequence = Stream(network).run(sequence);
      return sequences;
    };
  }
  return std::make_shared<StackNetwork>(std::move(networks), layout_ == Layout::deep);
}

NetworkPtr Stack::restore_network(const Value& stored) {
  std::vector<NetworkPtr> layers;
  for (const Value& layer : stored["layers"].list())
    layers.push_back(millpond::restore_network(layer));
  return std::make_shared<StackNetwork>(std::move(layers), stored["deep"].flag());
}

}  // namespace millpond
