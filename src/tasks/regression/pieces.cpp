#include "tasks/regression/pieces.hpp"

#include "base/checks.hpp"
#include "parts/readout/solve.hpp"

namespace millpond::regression {
namespace {

bool can_fold(const Description<RegressorOptions>& description, Index inputs) {
  const auto& [reservoir, options] = description;
  if (!options.ridge || !options.warmup || options.standardise || options.solver != Solver::stable)
    return false;
  reservoir->require_room(Examples::squares * reservoir->read_units());
  bool adapts = false;
  reservoir->build(inputs, [&] {
    adapts = true;
    return std::vector{Matrix(1, inputs)};
  });
  return !adapts;
}

Centring about_zero(const Encoder& encoder, const RegressorOptions& options) {
  const Index features = encoder.network->sizes().features;
  const Index outputs = encoder.targets.columns();
  return {features, outputs, options.intercept, Vector(features + outputs)};
}

}  // namespace

void GrowingRows::append(std::string_view name, ConstView piece) {
  if (rows_ > 0) require_channels(name, piece, cols_);
  const auto shared = store_;
  const std::scoped_lock lock(shared->mutex);
  if (std::ssize(shared->values) > rows_ * cols_) {  // another copy has gone its own way
    store_ = std::make_shared<Store>();
    store_->values.assign(shared->values.begin(), shared->values.begin() + rows_ * cols_);
  }
  for (Index t = 0; t < piece.rows; ++t)
    store_->values.insert(store_->values.end(), piece.row(t).begin(), piece.row(t).end());
  rows_ += piece.rows;
  cols_ = piece.cols;
}

Matrix GrowingRows::joined() const {
  const std::scoped_lock lock(store_->mutex);
  return Matrix(ConstView{store_->values.data(), rows_, cols_});
}

void Pieces::add(const Description<RegressorOptions>& description, ConstView inputs,
                 ConstView targets) {
  const RegressorOptions& options = description.options;
  if (is_empty_ && can_fold(description, inputs.cols + (options.feedback ? targets.cols : 0))) {
    const Encoder encoder =
        Encoder::prepare(*description.reservoir, options, {&inputs, 1}, {&targets, 1});
    folded_ = {encoder, Pass(encoder), QrFactor(about_zero(encoder, options)),
               Limits::of({&targets, 1})};
  }
  is_empty_ = false;
  if (!folded_) {
    inputs_.append("inputs", inputs);
    return targets_.append("targets", targets);
  }
  require_channels("inputs", inputs, folded_->encoder.inputs.columns());
  require_channels("targets", targets, folded_->encoder.targets.columns());
  Examples examples(folded_->factor.centring(), inputs.rows, [&](Examples::Sink& sink) {
    folded_->pass.train(inputs, targets, options, *options.warmup, 0, sink);
  });
  examples.scan_if_any([&](ConstView rows) { folded_->factor.add(rows); });
  if (folded_->range.edges.size() > 0)
    folded_->range = Limits::of(std::vector<ConstView>{targets, folded_->range.edges});
}

Model Pieces::solve(const Description<RegressorOptions>& description) const {
  if (!folded_) {
    const Matrix whole[] = {inputs_.joined(), targets_.joined()};
    const ConstView views[] = {whole[0], whole[1]};
    require_paired({&views[0], 1}, {&views[1], 1});
    return fit(description, {{&views[0], 1}, {&views[1], 1}});
  }
  require(folded_->factor.rows() > 0, "the pieces so far leave no row to fit after the warm-up");
  return {folded_->encoder, solve_factor(folded_->factor, description.options.ridge.value_or(0)),
          folded_->range,
          folded_->range.edges.size() > 0 ? settling_steps(*description.options.warmup) : 0};
}

Value Pieces::store() const {
  if (folded_) return {{"factor", folded_->factor.store()}, {"pass", folded_->pass.store()}};
  return {{"input_pieces", Value::List{inputs_.joined()}},
          {"target_pieces", Value::List{targets_.joined()}}};
}

std::optional<Pieces> Pieces::restore(const Value& stored, const Model& model,
                                      const RegressorOptions& options) {
  const auto has = [&](std::string_view key) {
    return stored.find(key) != nullptr && !stored[key].is_none();
  };
  Pieces pieces;
  pieces.is_empty_ = false;
  if (has("factor")) {
    require(options.warmup.has_value(), "a streamed fit needs its warm-up");
    pieces.folded_ = {model.encoder, Pass(model.encoder),
                      QrFactor::restore(stored["factor"], about_zero(model.encoder, options)),
                      model.range};
    pieces.folded_->pass.restore(stored["pass"]);
    return pieces;
  }
  if (!has("input_pieces")) return std::nullopt;
  for (const Value& piece : stored["input_pieces"].list())
    pieces.inputs_.append("inputs", piece.matrix());
  for (const Value& piece : stored["target_pieces"].list())
    pieces.targets_.append("targets", piece.matrix());
  return pieces;
}

}  // namespace millpond::regression
