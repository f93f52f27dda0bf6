#include "base/checks.hpp"
#include "base/parallel.hpp"
#include "base/vector_ops.hpp"
#include "parts/stepping.hpp"
#include "tasks/regression/model.hpp"

namespace millpond {

RegressionStream::RegressionStream(std::shared_ptr<const regression::Model> model)
    : model_(std::move(model)),
      stream_(model_->encoder.network),
      last_output_(model_->encoder.feedback ? model_->readout.outputs() : 0),
      twin_(stream_),
      gains_(model_->readout.outputs()),
      read_(
          last_output_.empty() ? std::min<Index>(steps_per_checkpoint(*stream_.network()), 32) : 1,
          stream_.network()->sizes().inputs),
      features_(Matrix::uninitialised(read_.rows(), model_->readout.features())),
      twin_features_(Matrix::uninitialised(read_.rows(), model_->readout.features())),
      output_(gains_),
      twin_output_(gains_) {}

std::span<const double> RegressionStream::step(std::span<const double> input) {
  require_channels("input", as_row(input), model_->encoder.inputs.columns());
  require_finite("input", as_row(input));
  advance(as_row(input), as_row(output_), 0);
  return output_;
}

Matrix RegressionStream::run(ConstView inputs) {
  require_channels("inputs", inputs, model_->encoder.inputs.columns());
  require_finite("inputs", inputs);
  Matrix outputs = Matrix::uninitialised(inputs.rows, std::ssize(output_));
  in_pieces(inputs.rows, read_.rows(), [&](Index first, Index count) {
    advance(inputs.slice_rows(first, count), outputs, first);
  });
  return outputs;
}

/// Writes the rows of `outputs` that follow the first `done`.
void RegressionStream::advance(ConstView inputs, View outputs, Index done) {
  constexpr Index twins_head_start = 20;
  const regression::Encoder& encoder = model_->encoder;
  const View rows = read_.slice_rows(0, inputs.rows);
  encoder.inputs.apply(inputs, rows.slice_cols(0, inputs.cols));
  std::ranges::copy(last_output_, rows.row(0).begin() + inputs.cols);
  stream_.advance(rows, features_.slice_rows(0, rows.rows));

  const Index unsettled = std::clamp<Index>(model_->settling_steps - steps_, 0, rows.rows);
  for (Index n = 0; steps_ == 0 && unsettled > 0 && n < twins_head_start; ++n)
    twin_.advance(rows.slice_rows(0, 1), twin_features_.slice_rows(0, 1));
  if (unsettled > 0)
    twin_.advance(rows.slice_rows(0, unsettled), twin_features_.slice_rows(0, unsettled));
  steps_ += unsettled;

  for (Index r = 0; r < rows.rows; ++r) {
    const auto row = outputs.row(done + r);
    model_->readout.apply(features_.row(r), row);
    if (!all_finite(row)) throw Diverged(Matrix(outputs.slice_rows(0, done + r)));
    if (r < unsettled) steady(features_.row(r), twin_features_.row(r), row);
    std::copy_n(row.begin(), last_output_.size(), last_output_.begin());
    for (Index o = 0; o < outputs.cols; ++o) row[o] = encoder.targets.undo(row[o], o);
  }
}

/// Draws an output toward the middle of the training range, as far as the twin casts doubt on it.
void RegressionStream::steady(std::span<const double> features, std::span<double> twin_features,
                              std::span<double> output) {
  const Limits& range = model_->range;
  model_->readout.apply(twin_features, twin_output_);
  add_scaled(-1, features, twin_features);
  const double distance = std::sqrt(dot(twin_features, twin_features));
  for (Index o = 0; o < std::ssize(output); ++o) {
    // The two outputs may agree for a while by chance, so the greatest gain so far is used.
    if (distance > 0)
      gains_[o] = std::fmax(gains_[o], std::abs(output[o] - twin_output_[o]) / distance);
    const double doubt = gains_[o] * distance;
    const double excess = std::abs(output[o] - range.nearest(output[o], o));
    if (excess <= range.width(o) / 4 || doubt <= excess / 20) continue;
    const double trust = 1 / (1 + std::pow(4 * doubt / range.width(o), 2));
    output[o] =
        range.nearest(std::lerp(range.edges(0, o) + range.width(o) / 2, output[o], trust), o);
  }
}

Value RegressionStream::store() const {
  return model_->store().with({{"state", stream_.state()},
                               {"twin", twin_.state()},
                               {"last_output", last_output_},
                               {"gains", gains_},
                               {"steps", steps_}});
}

RegressionStream RegressionStream::restore(const Value& stored) {
  RegressionStream live(
      std::make_shared<const regression::Model>(regression::Model::restore(stored)));
  live.stream_.set_state(stored["state"].numbers());
  live.twin_.set_state(stored["twin"].numbers());
  for (const auto& [name, numbers] :
       {std::pair{"last_output", &live.last_output_}, {"gains", &live.gains_}}) {
    const Vector given = stored[name].numbers();
    require_channels(name, as_row(given), std::ssize(*numbers));
    *numbers = given;
  }
  live.steps_ = stored["steps"].integer();
  Range::count(0, std::max<Index>(live.model_->settling_steps, 0)).check("steps", live.steps_);
  return live;
}

}  // namespace millpond
