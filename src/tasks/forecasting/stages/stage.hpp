#pragma once

#include <ranges>

#include "tasks/forecasting/roles.hpp"

namespace millpond::forecasting {

using Row = std::span<double>;

/// One step from the data's units toward the model's. It holds what it learned from all of the
/// training data, and never changes. What belongs to one series is a `memory` that the caller
/// keeps. Rows have every column, and NaN passes through. Only `start` and `store` allocate.
class Stage {
 public:
  virtual ~Stage() = default;

  /// Sees each observed row just before `forward` does, and may turn its values into gaps.
  virtual void notice(Row, std::span<double> /*memory*/) const {}
  virtual void forward(Row, std::span<const double> /*memory*/) const {}
  virtual void invert(Row, std::span<const double> /*memory*/) const {}
  virtual Value store() const = 0;

  virtual Index memory_size() const { return 0; }
  /// Readies the memory for the first row of a series, given how the series opens.
  virtual void start(ConstView, std::span<double>) const {}
  /// These two save passes over long series: whether `start` reads past the first few rows, and
  /// whether the rows that it was fitted to go through it unchanged.
  virtual bool starts_from_all() const { return false; }
  virtual bool is_idle_in_training() const { return false; }
  /// Whether it takes off what it expects of each row, so that its output is an error.
  virtual bool follows() const { return false; }
  /// If so: turns that error back into the row, and readies the memory for the next.
  virtual void advance(Row row, std::span<double> memory) const { invert(row, memory); }

  /// Of a row as it comes.
  virtual bool can_read(std::span<const double>) const { return true; }
  /// Moves a prediction, in the model's units, to the nearest that it allows.
  virtual void confine(Row) const {}
  /// The same in the data's units.
  virtual void bound(Row, std::span<const double> /*memory*/) const {}
};

/// Takes a series through a stage, in place. A gap counts as no error.
void pass_through(const Stage& stage, Matrix& rows);

using StagePtr = std::shared_ptr<const Stage>;

struct StageContext {
  const ForecasterOptions& options;
  const Roles& roles;
  /// As in a field. They then share one scale.
  bool columns_are_alike = false;
  /// Whether the readout measures each forecast from the latest level by itself.
  bool is_level_free = false;
  /// Whether an earlier stage `follows`.
  bool is_followed = false;
};

struct StageKind {
  std::string_view name;
  bool (*is_wanted)(const ForecasterOptions&);
  /// The series are as the earlier stages leave them.
  StagePtr (*fit)(const StageContext&, std::span<const ConstView> series);
  /// Throws unless what was stored suits the context.
  StagePtr (*restore)(const StageContext&, const Value& stored);

  template <class Kind>
  static constexpr StageKind of(std::string_view name) {
    return {name, Kind::is_wanted, make<Kind, std::span<const ConstView>>,
            make<Kind, const Value&>};
  }
  template <class Kind, class Source>
  static StagePtr make(const StageContext& context, Source source) {
    return std::make_shared<Kind>(context, source);
  }
};

/// The stages that a model's options ask for, in order, with their memories end to end.
class Stages {
 public:
  Stages() = default;
  Stages(StageContext context, std::span<const ConstView> series);
  Stages(StageContext context, const Value& stored);
  Value store() const;

  Index memory_size() const { return memory_size_; }
  Vector start(ConstView opening) const;
  bool follows() const { return first_follower_ < std::ssize(stages_); }
  bool can_read(std::span<const double> row) const;

  // For the row that `memory` is ready for.
  void observe(Row row, std::span<double> memory) const {
    for (const Entry& entry : stages_) {
      entry.stage->notice(row, memory.subspan(entry.first));
      entry.stage->forward(row, memory.subspan(entry.first));
    }
  }
  void forward(Row row, std::span<const double> memory) const {
    for (const Entry& entry : stages_) entry.stage->forward(row, memory.subspan(entry.first));
  }
  void invert(Row row, std::span<const double> memory) const {
    for (const Entry& entry : stages_ | std::views::reverse)
      entry.stage->invert(row, memory.subspan(entry.first));
  }
  void bound(Row row, std::span<const double> memory) const {
    for (const Entry& entry : stages_) entry.stage->bound(row, memory.subspan(entry.first));
  }
  void confine(Row row) const {
    for (const Entry& entry : stages_) entry.stage->confine(row);
  }
  /// Readies `memory` for the next row, given this one in the model's units, which it spoils.
  void advance(Row row, std::span<double> memory) const {
    for (Index i = std::ssize(stages_) - 1; i >= first_follower_; --i)
      stages_[i].stage->advance(row, memory.subspan(stages_[i].first));
  }

 private:
  struct Entry {
    std::string_view name;
    StagePtr stage;
    Index first;  // of its memory
  };
  void add(std::string_view name, StagePtr stage);

  std::vector<Entry> stages_;
  Index memory_size_ = 0;
  Index first_follower_ = 0;
};

}  // namespace millpond::forecasting
