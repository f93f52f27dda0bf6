#include "parts/esn/network.hpp"

#include <algorithm>

#include "base/fields.hpp"
#include "base/vector_ops.hpp"
#include "parts/stepping.hpp"

namespace millpond {

EsnNetwork::EsnNetwork(const Esn& esn, EsnWeights weights)
    : units_(weights.recurrent.size()),
      recurrent_(std::move(weights.recurrent)),
      product_(recurrent_),
      input_columns_(weights.input.cols(), SparseProduct::padded_size(units_)),
      bias_(1, input_columns_.cols()),
      leak_rates_(1, input_columns_.cols()),
      activation_(esn.unit_activations()),
      device_(esn.options(), activation_),
      leaks_(std::ranges::min(esn.options().leak_rate) < 1),
      draws_(activation_.is_random() || device_.is_noisy()),
      is_fused_(activation_.size() == 1 && !activation_.is_random()),
      curve_(is_fused_ ? activation_.of(0).curve()
                       : kernels::Curve{kernels::Shape::identity, -infinity, infinity, nullptr, 0}),
      windows_(product_.windows()),
      seed_(esn.options().seed) {
  copy(transposed(weights.input), input_columns_.view().slice_cols(0, units_));
  std::ranges::copy(weights.bias, bias_.begin());
  for (Index unit = 0; unit < units_; ++unit)
    leak_rates_(0, unit) = esn.options().leak_rate.of(unit);
}

Network::Sizes EsnNetwork::sizes() const {
  return {input_columns_.rows(),
          units_,
          units_ + (draws_ ? 1 : 0),
          (1 + steps_at_once()) * bias_.cols() + 2 * SparseProduct::guarded_size(units_),
          !draws_ && device_.is_ideal(),
          1,
          std::ssize(recurrent_.values) + input_columns_.size()};
}

void EsnNetwork::advance(ConstView inputs, std::span<double> state, std::span<double> scratch,
                         View features, View sums) const {
  const Index padded = bias_.cols();
  const Index guarded = SparseProduct::guarded_size(units_);

  auto current = SparseProduct::inside_guards(scratch.subspan(padded, guarded));
  auto next = SparseProduct::inside_guards(scratch.subspan(padded + guarded, guarded));
  const View from_inputs{scratch.data() + padded + 2 * guarded, steps_at_once(), padded};
  const bool multiplies_first = windows_.count == 0 && !recurrent_.values.empty();
  std::ranges::copy(state.first(units_), current.begin());
  for (Index t = 0; t < inputs.rows; ++t) {
    const auto drive = sums.row(t);
    std::span<const double> start = bias_;
    if (from_inputs.rows > 0) {
      const Index place = t % from_inputs.rows;
      if (place == 0)
        multiply(inputs.slice_rows(t, std::min(from_inputs.rows, inputs.rows - t)), input_columns_,
                 bias_, from_inputs);
      start = from_inputs.row(place);
    }
    if (multiplies_first) {
      std::ranges::copy(start, drive.begin());
      product_.add_to(drive, current, next);
    }
    kernels::active().apply_layer(curve_, {.size = padded,
                                           .start = multiplies_first ? drive.data() : start.data(),
                                           .inputs = from_inputs.rows > 0 ? 0 : inputs.cols,
                                           .input = inputs.row(t).data(),
                                           .input_weights = input_columns_.data(),
                                           .windows = windows_,
                                           .x = current.data(),
                                           .sums = drive.data(),
                                           .y = next.data()});
    if (draws_) state[units_] = device_.next_draw(state[units_], inputs.row(t));
    const Index draw = draws_ ? step_number(state[units_]) - 1 : 0;
    if (!is_fused_) activation_.draw(drive.first(units_), next.first(units_), seed_, draw);
    if (leaks_) kernels::active().leak(leak_rates_.data(), current.data(), padded, next.data());
    if (!device_.is_ideal()) device_.spoil(next, draw);
    std::swap(current, next);
    std::ranges::copy(current.first(units_), features.row(t).begin());
  }
  std::ranges::copy(current.first(units_), state.begin());
}

Value EsnNetwork::store() const {
  const auto by_unit = [&](const Matrix& rows) {
    return transposed(rows.view().slice_cols(0, units_));
  };
  return Value{{"kind", "esn"},
               {"recurrent", recurrent_.to_value()},
               {"input", by_unit(input_columns_)},
               {"bias", by_unit(bias_)},
               {"activation", activation_.to_value()},
               {"leak_rate", by_unit(leak_rates_)},
               {"seed", seed_}}
      .with(device_.settings());
}

NetworkPtr EsnNetwork::restore(const Value& stored) {
  const Matrix& input = stored["input"].matrix();
  const Esn plain = Esn::from_weights(
      {SparseMatrix::from_value(stored["recurrent"]), input, stored["bias"].numbers()},
      Activations::from_value(stored["activation"]), stored["leak_rate"].numbers());
  return plain.with(entries_among(stored, {"seed", "state_noise", "state_bits", "state_range"}))
      ->build(input.cols());
}

}  // namespace millpond
