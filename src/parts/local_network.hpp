#pragma once

#include "base/checks.hpp"
#include "parts/stepping.hpp"

namespace millpond {

/// How a periodic field is cut into overlapping stretches.
struct Neighbourhoods {
  Index groups;
  Index width;
  Index overlap;

  Index seen() const { return width + 2 * overlap; }
  void gather(std::span<const double> field, Index group, std::span<double> stretch) const {
    const Index size = groups * width;
    Index c = ((group * width - overlap) % size + size) % size;
    for (double& value : stretch) {
      value = field[c];
      if (++c == size) c = 0;
    }
  }
};

/// One network, run on each neighbourhood with a state of its own.
class LocalNetwork final : public Network {
 public:
  LocalNetwork(NetworkPtr inner, Neighbourhoods cut)
      : inner_(std::move(inner)), part_(inner_->sizes()), cut_(cut) {
    require(cut.width > 0 &&
                real(cut.groups) * real(std::max({part_.features, part_.state, cut.width})) <=
                    real(4 * limits::units),
            "the local reservoirs are empty, or over the limit on units");
  }

  const NetworkPtr& inner() const { return inner_; }
  const Neighbourhoods& cut() const { return cut_; }

  Sizes sizes() const override {
    return {cut_.groups * cut_.width,
            cut_.groups * part_.features,
            cut_.groups * part_.state,
            aligned_scratch(part_) + part_.inputs,
            part_.is_smooth,
            cut_.groups,
            cut_.groups * part_.products};
  }

  void start(std::span<double> state) const override {
    for (Index group = 0; group < cut_.groups; ++group)
      inner_->start(state.subspan(group * part_.state, part_.state));
  }

  void advance(ConstView inputs, std::span<double> state, std::span<double> scratch,
               View features) const override {
    const auto stretch = scratch.last(part_.inputs);
    for (Index t = 0; t < inputs.rows; ++t) {
      for (Index group = 0; group < cut_.groups; ++group) {
        cut_.gather(inputs.row(t), group, stretch);
        inner_->advance(
            as_row(stretch), state.subspan(group * part_.state, part_.state),
            scratch.first(part_.scratch),
            features.slice_rows(t, 1).slice_cols(group * part_.features, part_.features));
      }
    }
  }

  Value store() const override {
    return {{"kind", "local"},
            {"inner", inner_->store()},
            {"groups", cut_.groups},
            {"overlap", cut_.overlap}};
  }

 private:
  NetworkPtr inner_;
  Sizes part_;
  Neighbourhoods cut_;
};

}  // namespace millpond
