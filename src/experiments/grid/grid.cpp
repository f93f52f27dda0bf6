#include "millpond/experiments/grid.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/fields.hpp"
#include "base/memory.hpp"
#include "base/parallel.hpp"
#include "experiments/grid/experiment.hpp"
#include "experiments/papers/protocols.hpp"
#include "parts/readout/examples.hpp"

namespace millpond {
namespace {

constexpr Index most_points = 1'000'000;

struct Spacing {
  double from = not_a_number;
  double to = not_a_number;
  Index count = 0;
  bool log = false;
};

void list_fields(Spacing& spacing, Fields& fields) {
  fields("from", spacing.from);
  fields("to", spacing.to);
  fields("count", spacing.count, Range::count(2, most_points));
  fields("log", spacing.log);
}

/// Rounds away the noise of the arithmetic, so that tables show 0.3.
double tidy(double value, double size) {
  const double unit = std::pow(10.0, std::floor(std::log10(size)) - 11);
  return size > 0 ? rounded(std::round(value / unit) * unit + 0.0, 12) : 0.0;
}

Value::List spelt_out(std::string_view name, const Value& axis) {
  if (axis.type() != Value::Type::map) return axis.list(concat("the grid of ", name));
  const auto spacing = read_options<Spacing>(axis);
  require(!spacing.log || (spacing.from > 0 && spacing.to > 0), "a log grid of ", name,
          " must be above 0");
  constexpr std::array<std::string_view, 11> counts{
      "units",          "training_steps", "forecast_steps", "warmup",
      "excitatory",     "input_units",    "plastic_steps",  "n",
      "recovery_steps", "state_bits",     "weight_bits"};
  const bool is_whole = std::ranges::count(counts, name) > 0;
  Value::List values;
  for (Index i = 0; i < spacing.count; ++i) {
    const double fraction = real(i) / real(spacing.count - 1);
    const double value = spacing.log ? spacing.from * std::pow(spacing.to / spacing.from, fraction)
                                     : std::lerp(spacing.from, spacing.to, fraction);
    const double size =
        spacing.log ? value : std::max(std::abs(spacing.from), std::abs(spacing.to));
    values.emplace_back(is_whole ? std::round(value) : tidy(value, size));
  }
  return values;
}

/// Neighbouring points then share a trajectory and a matrix.
bool changes_the_setup(const Value::Entry& axis) {
  constexpr std::array<std::string_view, 6> names{"dt",     "reservoir", "units",
                                                  "degree", "topology",  "excitatory"};
  return axis.first.starts_with("system") || std::ranges::count(names, axis.first) > 0;
}

std::shared_ptr<const Experiment> make_experiment(const Study& study) {
  constexpr std::array<std::string_view, 5> names{"forecast", "words", "regress", "classify",
                                                  "activation-search"};
  constexpr std::array makers{make_forecast_experiment, make_word_experiment,
                              make_supervised_experiment, make_supervised_experiment,
                              make_search_experiment};
  return makers[find_name("experiment", study.experiment, names)](study);
}

}  // namespace

void list_fields(Study& study, Fields& fields) {
  fields("experiment", study.experiment);
  fields("trials", study.trials, Range::count(1, limits::steps));
  fields("seed", study.seed);
  fields("measures", study.measures);
  fields("protocol", study.protocol);
  fields("settings", study.settings);
  fields("grid", study.grid);
  fields.optional("series", study.series);
}

void require_buildable(const Reservoir& reservoir, Index inputs) {
  reservoir.require_room(Examples::squares * reservoir.read_units());
  try {
    const Network::Sizes sizes = reservoir.build(inputs)->sizes();
    const double features = real(sizes.features / sizes.groups);
    require_memory(Examples::squares * features * features, "a readout on ", features, " features");
  } catch (const NumericalFailure&) {  // NOLINT(bugprone-empty-catch): see the declaration
  }
}

std::vector<bool> asked_measures(const Study& study,
                                 std::initializer_list<std::string_view> known) {
  std::vector<bool> asked(known.size());
  for (const std::string& name : study.measures) asked[find_name("measure", name, known)] = true;
  return asked;
}

Grid::Grid(Study study) : study_(checked(std::move(study))) {
  Value::Map settings = study_.settings.map("settings");
  std::ranges::sort(settings, {}, &Value::Entry::first);
  study_.settings = settings;
  Value::Map axes = study_.grid.map("grid");
  std::ranges::stable_partition(axes, changes_the_setup);
  for (auto& [name, values] : axes) {
    values = spelt_out(name, values);
    require(!values.list().empty(), "the grid of ", name, " is empty");
    require(study_.settings.find(name) == nullptr, name, " is both a setting and in the grid");
    points_ *= std::ssize(values.list());
    require(points_ <= most_points, "the grid has over ", most_points, " points");
  }
  study_.grid = axes;
  require(points_ * study_.trials <= limits::steps, "the study has over ", limits::steps,
          " trials");
  batch_size_ = std::clamp<Index>(points_ * study_.trials / 100, 1, 16);

  Study with_protocol = study_;
  with_protocol.settings = protocol_settings(study_.protocol).with(study_.settings);
  experiment_ = make_experiment(with_protocol);
  for (Index index = 0; index < points_; ++index) {
    checkpoint();
    experiment_->resolve(settings_at(index));
  }
  // Each value of each axis, with the other axes at their first.
  experiment_->rehearse(settings_at(0));
  for (Index stride = points_; const auto& [name, values] : axes) {
    stride /= std::ssize(values.list());
    for (Index i = 1; i < std::ssize(values.list()); ++i)
      experiment_->rehearse(settings_at(i * stride));
  }
}

Value Grid::point(Index index) const {
  Range::count(0, points_ - 1).check("point", index);
  Value::Map chosen;
  for (Index stride = points_; const auto& [name, values] : study_.grid.map()) {
    const Index count = std::ssize(values.list());
    stride /= count;
    chosen.emplace_back(name, values.list()[index / stride % count]);
  }
  return chosen;
}

Value Grid::settings_at(Index index) const {
  const Value axes = point(index);
  Value settings =
      protocol_settings(study_.protocol).with(study_.settings).with(axes.without("case"));
  const Value* named_case = axes.find("case");
  if (named_case == nullptr) return settings;
  require(named_case->type() == Value::Type::map && named_case->find("name") != nullptr,
          "each case must be a table of settings with a name");
  return settings.with(named_case->without("name"));
}

Value Grid::settings_used(Index index) const { return experiment_->resolve(settings_at(index)); }
std::vector<std::string> Grid::measures() const { return experiment_->measures(); }
Vector Grid::histogram_bins() const { return experiment_->histogram_bins(); }

Index Grid::batches() const { return (points_ + batch_size_ - 1) / batch_size_ * study_.trials; }

Grid::Batch Grid::batch(Index index) const {
  Range::count(0, batches() - 1).check("batch", index);
  const Index per_trial = batches() / study_.trials;
  const Index first_point = index % per_trial * batch_size_;
  return {index / per_trial, first_point, std::min(batch_size_, points_ - first_point)};
}

void Grid::run(const Batch& batch, const Report& report) const {
  std::vector<Value> settings;
  for (Index i = 0; i < batch.points; ++i) settings.push_back(settings_at(batch.first_point + i));
  Index point = batch.first_point;
  experiment_->run(settings, derive_seed(study_.seed, Purpose::trial, batch.trial),
                   [&](const GridResult& result) { report(point++, batch.trial, result); });
}

std::vector<GridResult> Grid::run(const Progress& progress) const {
  std::vector<GridResult> results(points_ * study_.trials);
  ProgressCounter counter(progress, 0, std::ssize(results));
  parallel_for(batches(), [&](Index index) {
    run(batch(index), [&](Index point, Index trial, const GridResult& result) {
      results[point * study_.trials + trial] = result;
      counter.count_one();
    });
  });
  return results;
}

}  // namespace millpond
