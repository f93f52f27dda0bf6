#include "parts/sorn/wiring.hpp"

#include <algorithm>
#include <numeric>

#include "base/memory.hpp"
#include "base/parallel.hpp"
#include "base/sparse_product.hpp"
#include "base/vector_ops.hpp"

namespace millpond::sorn {
namespace {

Matrix padded(ConstView rows, double fill, Index total_rows) {
  Matrix result(total_rows, SparseProduct::padded_size(rows.cols), fill);
  copy(rows, result.slice_rows(0, rows.rows).slice_cols(0, rows.cols));
  return result;
}

/// Each row joins each column with the probability, is redrawn if empty, and sums to 1.
SparseMatrix draw_rows(Index rows, Index cols, double probability, bool skip_diagonal,
                       Random random) {
  const Index choices = cols - (skip_diagonal ? 1 : 0);
  // The first source is drawn given that there is one, which is the same as redrawing.
  const double any = -std::expm1(real(choices) * std::log1p(-std::min(probability, 1.0)));
  SparseMatrix matrix;
  for (Index r = 0; r < rows; ++r) {
    checkpoint();
    const double first =
        probability >= 1 ? 0 : std::log1p(-any * random.uniform()) / std::log1p(-probability);
    for (Index c = std::min(static_cast<Index>(first), choices - 1); c < choices;
         c += 1 + random.failures(probability)) {
      matrix.add(skip_diagonal && c >= r ? c + 1 : c, random.uniform());
    }
    const auto row = std::span(matrix.values).subspan(matrix.starts.back());
    scale(1 / std::accumulate(row.begin(), row.end(), 0.0), row);
    matrix.end_row();
  }
  return matrix;
}

Matrix draw_dense_rows(Index rows, Index cols, double probability, Random random) {
  Matrix dense(rows, cols);
  const SparseMatrix drawn = draw_rows(rows, cols, probability, false, random);
  for (Index r = 0; r < rows; ++r) {
    for (Index k = drawn.starts[r]; k < drawn.starts[r + 1]; ++k)
      dense(r, drawn.columns[k]) = drawn.values[k];
  }
  return dense;
}

Vector draw_thresholds(Index count, double most, Random random) {
  Vector thresholds(count);
  for (double& threshold : thresholds) threshold = most * random.uniform();
  return thresholds;
}

std::vector<Index> in_rising_order(const Vector& thresholds) {
  std::vector<Index> order(thresholds.size());
  std::ranges::iota(order, 0);
  std::ranges::stable_sort(order, {}, [&](Index k) { return thresholds[k]; });
  return order;
}

}  // namespace

void require_same_units(const Layout& layout, const Wiring& wiring) {
  require(layout.excitatory == wiring.excitatory() && layout.inhibitory == wiring.inhibitory(),
          "the weights are for ", wiring.excitatory(), " excitatory and ", wiring.inhibitory(),
          " inhibitory units, not ", layout.excitatory, " and ", layout.inhibitory);
}

Layout::Layout(const SornOptions& given, Index input_channels)
    : options(given),
      excitatory(given.excitatory),
      inhibitory(given.inhibitory.value_or(std::max<Index>(excitatory / 5, 1))),
      input_units(given.input_units.value_or(std::max<Index>(excitatory / 20, 1))),
      channels(input_channels),
      target_rate(given.target_rate.value_or(
          std::min(0.5, 2 * real(std::max<Index>(channels, 1) * input_units) / real(excitatory)))) {
  const double pools = real(channels) * real(options.symbols);
  require(pools * real(input_units) <= real(excitatory), pools, " input pools of ", input_units,
          " units need ", pools * real(input_units), " excitatory units, got ", excitatory,
          "; raise excitatory, or lower input_units or symbols");
}

SornWeights draw_weights(const Layout& layout) {
  const SornOptions& options = layout.options;
  const Index excitatory = layout.excitatory;
  require_memory(real(excitatory) *
                     (8 * real(layout.inhibitory) + 6 * std::min(options.degree, real(excitatory))),
                 "a SORN of ", excitatory, " excitatory units");
  return {
      draw_rows(excitatory, excitatory, options.degree / real(excitatory - 1), true,
                {options.seed, Purpose::recurrent_weights}),
      draw_dense_rows(excitatory, layout.inhibitory, options.inhibitory_density,
                      {options.seed, Purpose::inhibitory_weights, 0}),
      draw_dense_rows(layout.inhibitory, excitatory, 1,
                      {options.seed, Purpose::inhibitory_weights, 1}),
      draw_thresholds(excitatory, options.te_max, {options.seed, Purpose::thresholds, 0}),
      draw_thresholds(layout.inhibitory, options.ti_max, {options.seed, Purpose::thresholds, 1})};
}

Wiring::Wiring(const SornWeights& weights) {
  weights.excitatory.check();
  const Index count = weights.excitatory.size();
  const Index inhibitors = std::ssize(weights.inhibitory_thresholds);
  const auto require_fit = [](std::string_view name, ConstView values, Index rows, Index cols) {
    require_shape(name, values, rows, cols);
    require_finite(name, values);
  };
  require_fit("inhibitory_to_excitatory", weights.inhibitory_to_excitatory, count, inhibitors);
  require_fit("excitatory_to_inhibitory", weights.excitatory_to_inhibitory, inhibitors, count);
  require_shape("excitatory_thresholds", as_column(weights.excitatory_thresholds), count, 1);
  require(
      std::ranges::all_of(weights.excitatory_thresholds, [](double t) { return t > -infinity; }),
      "excitatory_thresholds must be finite, or infinite for a unit that never fires");
  require_finite("inhibitory_thresholds", as_column(weights.inhibitory_thresholds));
  require(std::ranges::all_of(weights.excitatory.values, [](double w) { return w >= 0; }),
          "excitatory weights cannot be negative");

  synapses = weights.excitatory.transposed();
  scales = Matrix(1, SparseProduct::padded_size(count), 1.0);
  thresholds = padded(as_row(weights.excitatory_thresholds), infinity, 1);
  inhibition = Matrix(2 * inhibitors + 1, scales.cols());
  excitation = Matrix(count, SparseProduct::padded_size(inhibitors));
  for (const Index from : in_rising_order(weights.inhibitory_thresholds)) {
    const Index k = std::ssize(inhibitory_thresholds);
    inhibitory_thresholds.push_back(weights.inhibitory_thresholds[from]);
    for (Index i = 0; i < count; ++i) {
      inhibition(k, i) = weights.inhibitory_to_excitatory(i, from);
      excitation(i, k) = weights.excitatory_to_inhibitory(from, i);
      largest_excitation = std::max(largest_excitation, excitation(i, k));
    }
  }
  sum_inhibition();
}

void Wiring::sum_inhibition() {
  for (Index k = 0; k < inhibitory(); ++k) {
    const auto sum = inhibition.row(inhibitory() + k + 1);
    std::ranges::copy(inhibition.row(inhibitory() + k), sum.begin());
    add_scaled(1, inhibition.row(k), sum);
  }
}

SparseMatrix Wiring::excitatory_weights() const {
  SparseMatrix divided = synapses;
  for (size_t k = 0; k < divided.values.size(); ++k)
    divided.values[k] /= scales(0, divided.columns[k]);
  return divided.transposed();
}

Vector Wiring::excitatory_thresholds() const {
  return {thresholds.begin(), thresholds.begin() + excitatory()};
}

SornWeights Wiring::weights() const {
  return {excitatory_weights(),
          transposed(inhibition.slice_rows(0, inhibitory()).slice_cols(0, excitatory())),
          transposed(excitation.view().slice_cols(0, inhibitory())), excitatory_thresholds(),
          inhibitory_thresholds};
}

Value to_value(const SornWeights& weights) {
  Value value{{"excitatory", weights.excitatory.to_value()},
              {"inhibitory_to_excitatory", weights.inhibitory_to_excitatory},
              {"excitatory_to_inhibitory", weights.excitatory_to_inhibitory},
              {"excitatory_thresholds", weights.excitatory_thresholds},
              {"inhibitory_thresholds", weights.inhibitory_thresholds}};
  return weights.state.empty() ? value : value.set("state", weights.state);
}

// Values and scales are stored apart, since dividing them would change the later rounding.
Value Wiring::store() const {
  return to_value(weights()).with(
      {{"excitatory", synapses.transposed().to_value()},
       {"scales", Vector(scales.begin(), scales.begin() + excitatory())}});
}

Wiring Wiring::restore(const Value& stored) {
  Wiring wiring(
      {SparseMatrix::from_value(stored["excitatory"]), stored["inhibitory_to_excitatory"].matrix(),
       stored["excitatory_to_inhibitory"].matrix(), stored["excitatory_thresholds"].numbers(),
       stored["inhibitory_thresholds"].numbers()});
  if (const Value* scales = stored.find("scales")) {
    const Vector values = scales->numbers();
    require_channels("scales", as_row(values), wiring.excitatory());
    for (const double value : values) Range::above(0).check("a scale", value);
    std::ranges::copy(values, wiring.scales.begin());
  }
  return wiring;
}

Value Memory::store() const { return wiring.store().with({{"state", state}}).with(output.store()); }

Memory Memory::restore(const Value& stored, const Layout& layout) {
  Memory memory{Wiring::restore(stored), Vector(layout.state_size()), {}};
  require_same_units(layout, memory.wiring);
  memory.output = OutputLayer::restore(stored, layout.options);
  if (stored.find("state") == nullptr) return memory;
  const Vector given = memory.state = stored["state"].numbers();
  require_channels("state", as_row(given), layout.state_size());
  for (Index k = 0; const Index from : in_rising_order(stored["inhibitory_thresholds"].numbers()))
    memory.state[layout.excitatory + k++] = given[layout.excitatory + from];
  return memory;
}

}  // namespace millpond::sorn
