#pragma once

#include "base/checks.hpp"
#include "parts/neighbourhoods.hpp"
#include "parts/stepping.hpp"

namespace millpond {

/// One network, run on each neighbourhood with a state of its own.
class LocalNetwork final : public Network {
 public:
  LocalNetwork(NetworkPtr inner, Neighbourhoods cut)
      : inner_(std::move(inner)), part_(inner_->sizes()), cut_(std::move(cut)) {
    require(cut_.seen() == part_.inputs &&
                real(cut_.groups()) * real(std::max(part_.features, part_.state)) <=
                    real(4 * limits::units),
            "the local reservoirs do not fit the field, or are over the limit on units");
  }

  const NetworkPtr& inner() const { return inner_; }
  const Neighbourhoods& cut() const { return cut_; }

  Sizes sizes() const override {
    return {cut_.channels(),
            cut_.groups() * part_.features,
            cut_.groups() * part_.state,
            aligned_scratch(part_) + part_.inputs,
            part_.is_smooth,
            cut_.groups(),
            cut_.groups() * part_.products};
  }

  void start(std::span<double> state) const override {
    for (Index group = 0; group < cut_.groups(); ++group)
      inner_->start(state.subspan(group * part_.state, part_.state));
  }

  void advance(ConstView inputs, std::span<double> state, std::span<double> scratch,
               View features) const override {
    const auto stretch = scratch.last(part_.inputs);
    for (Index t = 0; t < inputs.rows; ++t) {
      for (Index group = 0; group < cut_.groups(); ++group) {
        cut_.gather(inputs.row(t), group, stretch);
        inner_->advance(
            as_row(stretch), state.subspan(group * part_.state, part_.state),
            scratch.first(part_.scratch),
            features.slice_rows(t, 1).slice_cols(group * part_.features, part_.features));
      }
    }
  }

  Value store() const override {
    return Value{{"kind", Local::kind}, {"inner", inner_->store()}}.with(
        write_options(cut_.options()));
  }

 private:
  NetworkPtr inner_;
  Sizes part_;
  Neighbourhoods cut_;
};

}  // namespace millpond
