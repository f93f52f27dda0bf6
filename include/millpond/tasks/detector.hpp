#pragma once

#include "millpond/base/fields.hpp"
#include "millpond/base/random.hpp"

namespace millpond {

namespace detection {
struct Model;
}

struct DetectorOptions {
  /// The events to expect in each row of ordinary data, which sets the thresholds.
  double false_alarms = 1e-4;
  /// The longest stretch, in rows, that is judged as a whole. Training needs five times as many.
  Index span = 384;
  Seed seed = 0;
};
void list_fields(DetectorOptions& options, Fields& fields);

struct Event {
  /// Its first and last row.
  Index start;
  Index end;
  /// The highest.
  double score;
  /// Those that were strange, strangest first.
  std::vector<Index> channels;
};

class DetectionStream;

/// Finds what is unlike the series that it was fitted to, which needs no labels and may hold a few
/// anomalies itself. Reservoirs at several time scales watch each channel, and a row is as strange
/// as their states are far from any seen in training. NaN is a gap, and is not strange. Threads may
/// share a fitted model.
class Detector {
 public:
  explicit Detector(const DetectorOptions& options = {}) : options_(checked(options)) {}

  Detector& fit(ConstView series);

  /// One for each row, from the rows before and after it. Ordinary rows score about 0.3. Training
  /// rows are never compared with their own neighbourhood, so they may be scored too.
  Vector scores(ConstView series) const;
  /// Where the scores pass the threshold.
  std::vector<Event> detect(ConstView series) const;
  double threshold() const;

  /// At the end of the training series, or of `history`.
  DetectionStream stream(std::optional<ConstView> history = {}) const;

  const DetectorOptions& options() const { return options_; }
  Index channels() const;

  static constexpr std::string_view kind = "detector";
  Value store() const;
  static Detector restore(const Value& stored);

 private:
  const detection::Model& model() const;

  DetectorOptions options_;
  std::shared_ptr<const detection::Model> model_;
};

/// Scores live rows in flat memory, from the past alone. Rows give the same bits however they are
/// divided among calls.
class DetectionStream {
 public:
  /// Allocates nothing.
  double step(std::span<const double> row);
  Vector run(ConstView rows);
  /// Of the latest row. The largest is its score.
  std::span<const double> channel_scores() const { return by_channel_; }

  /// Its scores are not smoothed, so this is not the detector's.
  double threshold() const;
  /// The rows by which its scores trail an event, at the middle of its time scales. A sharp event
  /// shows at once.
  Index delay() const;

  static constexpr std::string_view kind = "detection stream";
  Value store() const;
  static DetectionStream restore(const Value& stored);

 private:
  friend Detector;
  DetectionStream(std::shared_ptr<const detection::Model> model, Vector state);
  void advance(ConstView rows, std::span<double> scores);

  std::shared_ptr<const detection::Model> model_;
  Vector state_;
  Vector by_channel_;
  Matrix signals_;  // this and the next are room to work in
  Matrix squares_;
};

}  // namespace millpond
