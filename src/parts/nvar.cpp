#include "millpond/parts/nvar.hpp"

#include <algorithm>
#include <numeric>

#include "base/fields.hpp"
#include "base/kernels/kernels.hpp"

namespace millpond {
namespace {

class NvarNetwork final : public Network {
 public:
  NvarNetwork(const NvarOptions& options, Index inputs)
      : options_(options), inputs_(inputs), taps_(inputs * options.delays) {
    double count = 1;
    for (Index degree = 1; degree <= options.order; ++degree)
      count *= real(taps_ + degree) / real(degree);
    require(
        count <= real(limits::units) && real(options.stride) * real(taps_) <= real(limits::units),
        "an NVAR of order ", options.order, " on ", taps_, " delayed inputs is over the limit of ",
        limits::units, " features");
    // Each product is a lower one times a tap no earlier than that one's last factor.
    Integers last_factors(taps_);
    std::ranges::iota(last_factors, 0);
    for (Index degree = 2, parent = 0; degree <= options.order; ++degree) {
      for (const Index end = std::ssize(last_factors); parent < end; ++parent) {
        first_taps_.push_back(last_factors[parent]);
        for (std::int32_t tap = first_taps_.back(); tap < taps_; ++tap) last_factors.push_back(tap);
      }
    }
    features_ = std::ssize(last_factors);
  }

  Sizes sizes() const override {
    return {inputs_, features_, (options_.delays - 1) * options_.stride * inputs_, 0};
  }

  /// The state is the earlier inputs, newest first.
  void advance(ConstView inputs, std::span<double> state, std::span<double>,
               View features) const override {
    // Row t of the inputs, where t may be negative.
    const auto row_at = [&](Index t) {
      return t >= 0 ? inputs.row(t).data() : &state[(-t - 1) * inputs_];
    };
    for (Index t = 0; t < inputs.rows; ++t) {
      double* next = features.row(t).data();
      for (Index delay = 0; delay < options_.delays; ++delay) {
        const double* const from = row_at(t - delay * options_.stride);
        for (Index c = 0; c < inputs_; ++c) *next++ = from[c];
      }
    }
    kernels::active().extend_products(features.data, features.rows, features.stride, taps_,
                                      first_taps_.data(), std::ssize(first_taps_));
    for (Index back = std::ssize(state) / inputs_; back > 0 && inputs.rows > 0; --back) {
      std::copy_n(row_at(inputs.rows - back), inputs_, &state[(back - 1) * inputs_]);
    }
  }

  Value store() const override {
    return {{"kind", Nvar::kind}, {"options", write_options(options_)}, {"inputs", inputs_}};
  }

 private:
  NvarOptions options_;
  Index inputs_;
  Index taps_;
  Index features_ = 0;
  Integers first_taps_;
};

}  // namespace

void list_fields(NvarOptions& options, Fields& fields) {
  fields("delays", options.delays, Range::count(1, 100'000));
  fields("stride", options.stride, Range::count(1, 100'000));
  fields("order", options.order, Range::count(1, 30));
}

std::vector<Dimension> Nvar::search_space(Aim, Index) const {
  return {{.name = "delays", .low = 1, .high = 6, .whole = true},
          {.name = "stride", .low = 1, .high = 8, .log = true, .whole = true}};
}

NetworkPtr Nvar::build_network(Index inputs, const TrainingInputs&) const {
  return std::make_shared<NvarNetwork>(options(), inputs);
}

NetworkPtr Nvar::restore_network(const Value& stored) {
  return from_settings(stored["options"]).build(stored["inputs"].integer());
}

}  // namespace millpond
