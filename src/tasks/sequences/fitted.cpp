#include "tasks/sequences/fitted.hpp"

#include <numeric>

#include "base/checks.hpp"
#include "parts/readout/leave_one_out.hpp"

namespace millpond {

void list_fields(SequenceOptions& options, Fields& fields) {
  fields.automatic("ridge", options.ridge, Range::at_least(0));
  fields.choice("pooling", options.pooling, {"segments", "last", "statistics", "auto"});
  fields("segments", options.segments, Range::count(1, 1000));
  fields("standardise", options.standardise);
  fields("include_inputs", options.include_inputs);
  fields("include_squares", options.include_squares);
  fields.automatic("fill_gaps", options.fill_gaps);
}

namespace sequences {
namespace {

/// Any order will do, so long as only equals tie, and it does not turn on the data's units.
std::weak_ordering order_of(ConstView one, ConstView other) {
  if (const auto order = std::pair(one.rows, one.cols) <=> std::pair(other.rows, other.cols);
      std::is_neq(order))
    return order;
  for (Index t = 0; t < one.rows; ++t) {
    for (Index c = 0; c < one.cols; ++c) {
      if (const auto order = std::weak_order(one(t, c), other(t, c)); std::is_neq(order))
        return order;
    }
  }
  return std::weak_ordering::equivalent;
}

}  // namespace

Answered::Answered(std::span<const ConstView> all, ConstView all_answers,
                   std::span<const double> all_weights) {
  require_weights(as_column(all_weights), std::ssize(all));
  const auto compare = [&](Index i, Index j) {
    const auto order = order_of(all_answers.slice_rows(i, 1), all_answers.slice_rows(j, 1));
    return std::is_neq(order) ? order : order_of(all[i], all[j]);
  };
  std::vector<Index> order(all.size());
  std::ranges::iota(order, 0);
  std::erase_if(order, [&](Index i) { return !all_weights.empty() && all_weights[i] == 0; });
  require(all.empty() || !order.empty(), "every sample_weight is zero");
  std::ranges::stable_sort(order, [&](Index i, Index j) { return std::is_lt(compare(i, j)); });
  Vector rows;
  for (size_t k = 0; k < order.size(); ++k) {
    if (k == 0 || std::is_neq(compare(order[k - 1], order[k]))) {
      sequences.push_back(all[order[k]]);
      rows.append_range(all_answers.row(order[k]));
      weights.push_back(0);
    }
    weights.back() += all_weights.empty() ? 1 : all_weights[order[k]];
  }
  answers = Matrix(ConstView{rows.data(), std::ssize(weights), all_answers.cols});
}

std::pair<Fitted, Matrix> Fitted::fit(const Description<SequenceOptions>& description,
                                      const Answered& data, ConstView targets) {
  auto [pooler, features] = Pooler::fit(description, data.sequences, data.weights);
  CrossValidated found =
      fit_leaving_one_out(std::move(features), targets, data.weights, description.options.ridge);
  return {{std::move(pooler), std::move(found.readout)}, std::move(found.left_out)};
}

Matrix Fitted::predict(std::span<const ConstView> sequences) const {
  pooler.require_readable(sequences);
  Matrix outputs = Matrix::uninitialised(std::ssize(sequences), readout.outputs());
  pooler.pool(sequences,
              [&](Index i, std::span<const double> row) { readout.apply(row, outputs.row(i)); });
  for (Index i = 0; i < outputs.rows(); ++i) {
    if (!all_finite(outputs.row(i)))
      throw NumericalFailure(concat("the states overflowed on sequence ", i));
  }
  return outputs;
}

Fitted Fitted::restore(const Value& stored, const Description<SequenceOptions>& description) {
  Fitted fitted{Pooler(stored, description), Readout::restore(stored["readout"])};
  require(fitted.pooler.features() == fitted.readout.features() && fitted.readout.outputs() > 0,
          "the readout does not fit the features");
  return fitted;
}

}  // namespace sequences
}  // namespace millpond
