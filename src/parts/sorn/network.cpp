#include "parts/sorn/network.hpp"

#include "base/fields.hpp"

namespace millpond::sorn {

SornNetwork::SornNetwork(Layout layout, Wiring wiring, InputCode code)
    : layout_(std::move(layout)), wiring_(std::move(wiring)), code_(std::move(code)) {
  require_same_units(layout_, wiring_);
  require(layout_.options.symbols > 0, "a SORN with no symbols takes no input");
  require(code_.low.size() == code_.high.size(), "the input ranges of a SORN are incomplete");
}

Network::Sizes SornNetwork::sizes() const {
  return {layout_.channels, layout_.excitatory, layout_.state_size(),
          Dynamics::scratch_size(layout_, std::ssize(wiring_.synapses.values)), false};
}

void SornNetwork::advance(ConstView inputs, std::span<double> state, std::span<double> scratch,
                          View features) const {
  Dynamics dynamics(layout_, wiring_, code_, std::ssize(wiring_.synapses.values), scratch, state);
  for (Index t = 0; t < inputs.rows; ++t) {
    dynamics.step(inputs.row(t));
    std::ranges::copy(dynamics.now.flags, features.row(t).begin());
  }
  dynamics.save(state);
}

Value SornNetwork::store() const {
  return {{"kind", "sorn"},
          {"options", write_options(layout_.options)},
          {"wiring", wiring_.store()},
          {"low", code_.low},
          {"high", code_.high},
          {"symbolic", code_.is_symbolic}};
}

NetworkPtr SornNetwork::restore(const Value& stored) {
  const InputCode code{stored["low"].numbers(), stored["high"].numbers(),
                       stored["symbolic"].flag()};
  return std::make_shared<SornNetwork>(
      Layout(read_options<SornOptions>(stored["options"]), std::ssize(code.low)),
      Wiring::restore(stored["wiring"]), code);
}

}  // namespace millpond::sorn
