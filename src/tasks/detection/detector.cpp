#include "millpond/tasks/detector.hpp"

#include "base/checks.hpp"
#include "base/parallel.hpp"
#include "tasks/detection/alarms.hpp"
#include "tasks/detection/model.hpp"

namespace millpond {

using detection::Model;

void list_fields(DetectorOptions& options, Fields& fields) {
  fields("false_alarms", options.false_alarms, Range::above(0, 0.01));
  fields("span", options.span, Range::count(6, limits::steps));
  fields("seed", options.seed);
}

Detector& Detector::fit(ConstView series) {
  model_ = std::make_shared<const Model>(Model::fit(series, options_));
  return *this;
}

const Model& Detector::model() const {
  require(model_ != nullptr, "the detector has not been fitted; call fit first");
  return *model_;
}

Vector Detector::scores(ConstView series) const {
  return detection::largest_of(model().scores_in_hindsight(series).all);
}

std::vector<Event> Detector::detect(ConstView series) const {
  return detection::events_of(model().scores_in_hindsight(series), threshold());
}

double Detector::threshold() const { return model().threshold; }
Index Detector::channels() const { return model().signals.channels(); }

DetectionStream Detector::stream(std::optional<ConstView> history) const {
  if (!history) return {model_, model().state_after_training};
  DetectionStream live(model_, Vector(model().state_size()));
  live.run(*history);
  return live;
}

Value Detector::store() const {
  return model().store().with({{"options", write_options(options_)}});
}

Detector Detector::restore(const Value& stored) {
  Detector detector(read_options<DetectorOptions>(stored["options"]));
  detector.model_ = std::make_shared<const Model>(Model::restore(stored));
  return detector;
}

constexpr Index live_rows_at_once = 64;

DetectionStream::DetectionStream(std::shared_ptr<const Model> model, Vector state)
    : model_(std::move(model)),
      state_(std::move(state)),
      by_channel_(model_->signals.channels()),
      signals_(live_rows_at_once, model_->signals.count()),
      squares_(model_->signals.channels(), live_rows_at_once) {}

void DetectionStream::advance(ConstView rows, std::span<double> scores) {
  const View by_channel = squares_.view().slice_cols(0, rows.rows);
  model_->advance(rows, state_, signals_.slice_rows(0, rows.rows), scores, by_channel);
  for (Index t = 0; t < rows.rows; ++t) {
    copy(by_channel.slice_cols(t, 1), as_column(by_channel_));
    scores[t] = std::ranges::max(by_channel_);
  }
}

double DetectionStream::step(std::span<const double> row) {
  model_->require_readable(as_row(row));
  double score = 0;
  advance(as_row(row), {&score, 1});
  return score;
}

Vector DetectionStream::run(ConstView rows) {
  model_->require_readable(rows);
  Vector scores(rows.rows);
  in_pieces(rows.rows, live_rows_at_once, [&](Index first, Index count) {
    advance(rows.slice_rows(first, count), std::span(scores).subspan(first, count));
  });
  return scores;
}

double DetectionStream::threshold() const { return model_->live_threshold; }

Index DetectionStream::delay() const {
  Vector spans;
  for (const auto& watcher : model_->watchers) spans.push_back(real(watcher.post().span));
  return std::lround(quantile_in_place(spans, 0.5) / 2);
}

Value DetectionStream::store() const { return model_->store().with({{"state", state_}}); }

DetectionStream DetectionStream::restore(const Value& stored) {
  const auto model = std::make_shared<const Model>(Model::restore(stored));
  return {model, model->state_after_training};
}

}  // namespace millpond
