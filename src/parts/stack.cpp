#include "millpond/parts/stack.hpp"

#include <algorithm>

#include "base/fields.hpp"
#include "millpond/base/random.hpp"
#include "parts/stepping.hpp"

namespace millpond {
namespace {

struct StackOptions {
  Value layers;
  Stack::Layout layout = Stack::Layout::deep;
};

void list_fields(StackOptions& options, Fields& fields) {
  fields("layers", options.layers);
  fields.choice("layout", options.layout, {"deep", "parallel", "chain"});
}

class StackNetwork final : public Network {
 public:
  StackNetwork(std::vector<NetworkPtr> layers, Stack::Layout layout)
      : layers_(std::move(layers)), layout_(layout) {
    require(!layers_.empty(), "a stack needs at least one layer");
    sizes_.inputs = layers_.front()->sizes().inputs;
    for (Index expected = sizes_.inputs, i = 0; const NetworkPtr& layer : layers_) {
      const Sizes part = layer->sizes();
      require(part.inputs == expected, "the layers of a stack do not fit together");
      if (layout != Stack::Layout::parallel) expected = part.features;
      (is_hidden(i++) ? hidden_ : sizes_.features) += part.features;
      sizes_.state += part.state;
      sizes_.products += part.products;
      sizes_.scratch += aligned_scratch(part);
      sizes_.is_smooth &= part.is_smooth;
    }
    sizes_.scratch += steps_at_once * hidden_;
  }

  Sizes sizes() const override { return sizes_; }

  void start(std::span<double> state) const override {
    for (const NetworkPtr& layer : layers_) {
      layer->start(state.first(layer->sizes().state));
      state = state.subspan(layer->sizes().state);
    }
  }

  void check_inputs(ConstView inputs) const override {
    const size_t readers = layout_ == Stack::Layout::parallel ? layers_.size() : 1;
    for (const NetworkPtr& layer : std::span(layers_).first(readers)) layer->check_inputs(inputs);
  }

  void advance(ConstView inputs, std::span<double> state, std::span<double> scratch,
               View features) const override {
    for (Index first = 0; first < inputs.rows; first += steps_at_once) {
      const Index count = std::min(steps_at_once, inputs.rows - first);
      advance_layers(inputs.slice_rows(first, count), state, scratch,
                     features.slice_rows(first, count));
    }
  }

  Value store() const override {
    return Value{{"kind", Stack::kind}}.with(
        write_options(StackOptions{list_of(layers_, &Network::store), layout_}));
  }

 private:
  static constexpr Index steps_at_once = 32;

  bool is_hidden(Index layer) const {
    return layout_ == Stack::Layout::chain && layer + 1 < std::ssize(layers_);
  }

  void advance_layers(ConstView inputs, std::span<double> state, std::span<double> scratch,
                      View features) const {
    View hidden{scratch.last(steps_at_once * hidden_).data(), inputs.rows, hidden_};
    for (Index i = 0; const NetworkPtr& layer : layers_) {
      const Sizes part = layer->sizes();
      View& room = is_hidden(i++) ? hidden : features;
      const View own = room.slice_cols(0, part.features);
      layer->advance(inputs, state.first(part.state), scratch.first(part.scratch), own);
      if (layout_ != Stack::Layout::parallel) inputs = own;
      room = room.slice_cols(part.features, room.cols - part.features);
      state = state.subspan(part.state);
      scratch = scratch.subspan(aligned_scratch(part));
    }
  }

  std::vector<NetworkPtr> layers_;
  Stack::Layout layout_;
  Sizes sizes_{0, 0, 0, 0};
  Index hidden_ = 0;  // features that only the next layer sees, kept at the end of the scratch
};

/// Of a description, and of any inside it.
std::vector<Seed> seeds_in(const Value& settings) {
  std::vector<Seed> seeds;
  const auto add = [&](const Value& inner) {
    if (inner.type() == Value::Type::map && inner.find("kind") != nullptr)
      std::ranges::copy(seeds_in(inner), std::back_inserter(seeds));
  };
  for (const auto& [name, value] : settings.map()) {
    if (name == "seed" && value.type() == Value::Type::integer) seeds.push_back(value.integer());
    value.type() == Value::Type::list ? void(std::ranges::for_each(value.list(), add)) : add(value);
  }
  return seeds;
}

}  // namespace

Stack::Stack(std::vector<ReservoirPtr> layers, Layout layout)
    : layers_(std::move(layers)), layout_(layout) {
  require(!layers_.empty() && !std::ranges::contains(layers_, nullptr),
          "a stack needs at least one layer");
  std::vector<Seed> taken;
  for (Index i = 0; i < std::ssize(layers_); ++i) {
    const auto is_taken = [&](Seed seed) { return std::ranges::contains(taken, seed); };
    for (auto seeds = seeds_in(layers_[i]->settings()); std::ranges::any_of(seeds, is_taken);
         seeds = seeds_in(layers_[i]->settings())) {
      layers_[i] = layers_[i]->with({{"seed", derive_seed(seeds.front(), Purpose::member, i)}});
    }
    std::ranges::copy(seeds_in(layers_[i]->settings()), std::back_inserter(taken));
  }
}

Index Stack::units() const {
  Index total = 0;
  for (const ReservoirPtr& layer : layers_) total += layer->units();
  return total;
}

Index Stack::read_units() const {
  return layout_ == Layout::chain ? layers_.back()->units() : units();
}

Value Stack::settings() const {
  return Value{{"kind", Stack::kind}}.with(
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
      if (!std::ranges::contains(names, name)) names.push_back(std::move(name));
    }
  }
  return names;
}

ReservoirPtr Stack::with(const Value& changes) const {
  const auto own =
      read_options(entries_among(changes, {"layers", "layout"}), StackOptions{{}, layout_});
  Stack changed =
      own.layers.is_none() ? Stack(layers_, own.layout) : from_settings(write_options(own));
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

/// A setting goes to every layer, whatever its inputs, so none is searched by channel.
std::vector<Dimension> Stack::search_space(Aim aim, Index) const {
  std::vector<Dimension> space;
  for (const ReservoirPtr& layer : layers_) {
    for (Dimension& dimension : layer->search_space(aim, 1)) {
      if (!std::ranges::contains(space, dimension.name, &Dimension::name))
        space.push_back(std::move(dimension));
    }
  }
  return space;
}

std::vector<Value> Stack::first_guesses(Duty duty, Index inputs) const {
  return std::ranges::max(layers_, {}, &Reservoir::units)->first_guesses(duty, inputs);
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
  return std::make_shared<StackNetwork>(std::move(networks), layout_);
}

NetworkPtr Stack::restore_network(const Value& stored) {
  std::vector<NetworkPtr> layers;
  const auto options = read_options<StackOptions>(stored);
  for (const Value& layer : options.layers.list())
    layers.push_back(millpond::restore_network(layer));
  return std::make_shared<StackNetwork>(std::move(layers), options.layout);
}

}  // namespace millpond
