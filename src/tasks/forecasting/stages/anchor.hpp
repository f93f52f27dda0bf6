#pragma once

#include <algorithm>

#include "base/fields.hpp"
#include "tasks/forecasting/stages/level_watch.hpp"
#include "tasks/forecasting/stages/stage.hpp"

namespace millpond::forecasting {

/// Takes a new level off a column, so that the model meets it where it was trained. Smoothing does
/// that itself, and with drivers a new level may be their doing.
class Anchor final : public Stage {
 public:
  static bool is_wanted(const ForecasterOptions& options) {
    return options.robust && options.trend == Trend::none && !options.period.any() &&
           options.drivers.empty();
  }

  Anchor(const StageContext& context, std::span<const ConstView> series)
      : columns_(context.roles.fed_back) {
    for (const Index c : columns_) {
      Vector values;
      for (const ConstView& rows : series) values.append_range(column_of(rows, c));
      watches_.push_back(context.is_level_free ? LevelWatch() : LevelWatch(values, 1));
    }
  }
  Anchor(const StageContext& context, const Value& stored) : columns_(context.roles.fed_back) {
    for (const Value& watch : stored.list()) watches_.push_back(LevelWatch::restore(watch));
    require(watches_.size() == columns_.size(), "the anchor does not fit the columns");
  }
  Value store() const override { return list_of(watches_, &LevelWatch::store); }

  Index memory_size() const override { return std::ssize(columns_) * each; }
  bool is_idle_in_training() const override {
    return std::ranges::all_of(watches_, &LevelWatch::is_idle);
  }
  void notice(Row row, std::span<double> memory) const override {
    for (size_t i = 0; i < columns_.size(); ++i) {
      double& offset = memory[i * each];
      offset += watches_[i].correction(row[columns_[i]] - offset, memory.subspan(i * each + 1));
    }
  }
  void forward(Row row, std::span<const double> memory) const override {
    for (size_t i = 0; i < columns_.size(); ++i) row[columns_[i]] -= memory[i * each];
  }
  /// A prediction that has run away from a steady column becomes NaN.
  void invert(Row row, std::span<const double> memory) const override {
    for (size_t i = 0; i < columns_.size(); ++i) {
      double& value = row[columns_[i]];
      value = watches_[i].is_astray(value) ? not_a_number : value + memory[i * each];
    }
  }

 private:
  /// A column's memory is its offset, and then its watch's.
  static constexpr Index each = 1 + LevelWatch::memory_size;

  std::vector<Index> columns_;
  std::vector<LevelWatch> watches_;
};

}  // namespace millpond::forecasting
