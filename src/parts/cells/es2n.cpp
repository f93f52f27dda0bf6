#include "millpond/parts/es2n.hpp"

#include "base/linalg.hpp"
#include "parts/cells/cell.hpp"
#include "parts/stepping.hpp"

namespace millpond {
namespace {

class Es2nCell final : public Cell<Es2n, Es2nOptions> {
 public:
  /// `turn` gives O r.
  template <class... Parts>
  explicit Es2nCell(NetworkPtr turn, const Parts&... parts)
      : Cell(parts...), turn_(std::move(turn)), turning_(turn_->sizes()) {
    require(turning_.state == options_.units && turning_.features == options_.units &&
                turning_.inputs == Cell::sizes().inputs,
            "the orthogonal matrix does not fit the units");
  }

  Sizes sizes() const override {
    Sizes sizes = Cell::sizes();
    sizes.scratch = aligned_scratch(sizes) + aligned_scratch(turning_);
    sizes.products += turning_.products;
    return sizes;
  }

  void advance(ConstView inputs, std::span<double> state, std::span<double> scratch,
               View features) const override {
    const double beta = options_.proximity;
    for (Index t = 0; t < inputs.rows; ++t) {
      const auto row = features.row(t);
      std::ranges::copy(state, row.begin());
      turn_->advance(inputs.slice_rows(t, 1), row, scratch.last(aligned_scratch(turning_)),
                     as_row(row));
      respond(inputs.slice_rows(t, 1), state, scratch);
      for (size_t i = 0; i < row.size(); ++i)
        row[i] = state[i] = beta * state[i] + (1 - beta) * row[i];
    }
  }

  Value store() const override { return Cell::store().with({{"turn", turn_->store()}}); }

 private:
  NetworkPtr turn_;
  Sizes turning_;
};

/// Small Haar blocks on shuffled units. It remembers as well as one dense block, in linear time.
SparseMatrix draw_orthogonal(Index units, Seed seed) {
  constexpr Index largest_block = 16;
  Random random(seed, Purpose::recurrent_weights, 1);
  const std::vector<Index> shuffled = random.shuffled(units);
  const Index blocks = (units + largest_block - 1) / largest_block;
  SparseMatrix matrix;
  for (Index b = 0; b < blocks; ++b) {
    const Index first = b * units / blocks, size = (b + 1) * units / blocks - first;
    const Matrix block = random_orthogonal(size, random);
    for (Index r = 0; r < size; ++r) {
      for (Index c = 0; c < size; ++c) matrix.add(shuffled[first + c], block(r, c));
      matrix.end_row();
    }
  }
  return matrix;
}

}  // namespace

void list_fields(Es2nOptions& options, Fields& fields) {
  fields("units", options.units, Range::count(1, limits::units));
  fields("proximity", options.proximity, Range::above(0, 1));
  fields("activation", options.activation);
  fields("spectral_radius", options.spectral_radius, Range::at_least(0));
  fields("degree", options.degree, Range::above(0));
  fields("input_scaling", options.input_scaling, Range::at_least(0));
  fields("bias_scaling", options.bias_scaling, Range::at_least(0));
  fields("seed", options.seed);
}

std::vector<Dimension> Es2n::search_space(Aim, Index) const {
  return {{.name = "proximity", .low = 0.005, .high = 1, .log = true, .top_share = 0.1},
          {.name = "spectral_radius", .low = 0.05, .high = 1.5, .log = true},
          {.name = "input_scaling", .low = 0.01, .high = 3, .log = true},
          {.name = "bias_scaling", .low = 0.05, .high = 3, .log = true, .zero_share = 0.15}};
}

NetworkPtr Es2n::build_network(Index inputs, const TrainingInputs&) const {
  const Esn turn = Esn::from_weights(
      {draw_orthogonal(units(), options().seed), Matrix(units(), inputs), Vector(units())},
      "identity");
  return std::make_shared<Es2nCell>(turn.build(inputs), options(),
                                    Esn(layer_options(settings())).build(inputs));
}

NetworkPtr Es2n::restore_network(const Value& stored) {
  return std::make_shared<Es2nCell>(millpond::restore_network(stored["turn"]), stored);
}

}  // namespace millpond
