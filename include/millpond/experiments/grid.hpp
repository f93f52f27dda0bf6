#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "millpond/base/execution.hpp"
#include "millpond/base/fields.hpp"
#include "millpond/base/random.hpp"
#include "millpond/base/value.hpp"

namespace millpond {

/// Repeated trials at every point of a grid of settings. docs/sweeps.md lists the settings.
///
///     Study study{.trials = 20,
///                 .settings = {{"system", "lorenz"}, {"activation", "swish"}},
///                 .grid = {{"beta", Value::List{0.3, 0.6}}, {"units", Value::List{100, 300}}}};
struct Study {
  /// "forecast", "regress", "classify", "words" for the SORN's tasks, or "activation-search".
  std::string experiment = "forecast";
  Index trials = 10;
  Seed seed = 0;
  /// Measures to take beyond the experiment's usual ones.
  std::vector<std::string> measures = {};
  /// "tutorial" or "literal" starts from that protocol of the activation study.
  std::string protocol = "none";
  /// What every point shares.
  Value settings = {};
  /// For each name, a list of values or a map {from, to, count, log}. The name "case" takes
  /// maps of several settings, each with a "name".
  Value grid = {};
  /// The user's own data, in place of a built-in system.
  std::optional<Matrix> series = {};
};

enum class Status { ok, diverged, singular, failed };

/// A trial that did not end well still counts: its measures say how far it got.
struct GridResult {
  Status status = Status::ok;
  /// One for each of `Grid::measures`, NaN where there is none; then any histogram.
  Vector values;
};

class Experiment;

/// A checked study, ready to run. Trial k has the same reservoir and trajectory at every point
/// that allows it, so differences between points are paired.
class Grid {
 public:
  /// Throws, before any work, if a name or a value is wrong at any point.
  explicit Grid(Study study);

  /// With each range of the grid spelt out, and the axes that change the set-up first.
  const Study& study() const { return study_; }
  Index points() const { return points_; }
  /// The value of each axis at a point. The last axis varies fastest.
  Value point(Index index) const;
  /// Every setting at a point, defaults included.
  Value settings_used(Index index) const;

  std::vector<std::string> measures() const;
  /// The centres of the histogram's bins; empty if none was asked for.
  Vector histogram_bins() const;

  /// One trial at some neighbouring points: the unit of work for threads and clusters.
  struct Batch {
    Index trial;
    Index first_point;
    Index points;
  };
  Index batches() const;
  Batch batch(Index index) const;

  using Report = std::function<void(Index point, Index trial, const GridResult& result)>;
  /// Reports each result as soon as it is known.
  void run(const Batch& batch, const Report& report) const;
  /// Every trial, on all cores. The result for a point and trial is at point · trials + trial.
  std::vector<GridResult> run(const Progress& progress = {}) const;

 private:
  Value settings_at(Index index) const;

  Study study_;
  Index points_ = 1;
  Index batch_size_ = 1;
  std::shared_ptr<const Experiment> experiment_;
};

void list_fields(Study& study, Fields& fields);

}  // namespace millpond
