#pragma once

#include "base/fields.hpp"
#include "tasks/forecasting/stages/jumps.hpp"
#include "tasks/forecasting/stages/level_watch.hpp"
#include "tasks/forecasting/stages/smoother.hpp"
#include "tasks/forecasting/stages/stage.hpp"

namespace millpond::forecasting {

/// Takes off each fed-back column's trend and season. They are one stage because one error moves
/// both, and their rates are chosen together. A watch on the errors finds a new level sooner than
/// slow rates would.
class Smoothing final : public Stage {
 public:
  static bool is_wanted(const ForecasterOptions& options) {
    return options.trend != Trend::none || (options.period.any() && options.driver_units == 0);
  }

  Smoothing(const StageContext& context, std::span<const ConstView> series)
      : columns_(context.roles.fed_back) {
    const ConstView longest = std::ranges::max(series, {}, &ConstView::rows);
    const ForecasterOptions& options = context.options;
    const bool watches = options.robust && options.drivers.empty() &&
                         options.trend != Trend::last && options.scale_each != true;
    for (const Index c : columns_) {
      Vector values = column_of(longest, c);
      // A jump is for the watch to follow. In the rates it would pass for a trend.
      const bool is_watched = watches && std::ssize(values) >= LevelWatch::fewest_values;
      jumps_.push_back(is_watched ? limit_for(steps_across_gaps(values)) : infinity);
      values = without_jumps(values, jumps_.back());
      each_ = smoothers_.emplace_back(options.trend, options.period, values).memory_size();
      if (watches)
        watches_.emplace_back(smoothers_.back().errors(values), options.period.shortest());
    }
  }
  Smoothing(const StageContext& context, const Value& stored)
      : columns_(context.roles.fed_back), jumps_(stored["jumps"].numbers()) {
    const ForecasterOptions& options = context.options;
    for (const Value& rates : stored["rates"].list()) {
      smoothers_.push_back(Smoother::with_rates(options.trend, options.period, rates.numbers()));
      each_ = smoothers_.back().memory_size();
    }
    for (const Value& watch : stored["watches"].list())
      watches_.push_back(LevelWatch::restore(watch));
    require(smoothers_.size() == columns_.size() && jumps_.size() == columns_.size() &&
                watches_.size() <= columns_.size(),
            "the smoothing does not fit the columns");
  }
  Value store() const override {
    return {{"rates", list_of(smoothers_, &Smoother::rates)},
            {"jumps", jumps_},
            {"watches", list_of(watches_, &LevelWatch::store)}};
  }

  /// The smoothers', and then the watches'.
  Index memory_size() const override {
    return std::ssize(columns_) * each_ + std::ssize(watches_) * LevelWatch::memory_size;
  }
  bool starts_from_all() const override { return true; }
  void start(ConstView opening, std::span<double> memory) const override {
    for (size_t i = 0; i < columns_.size(); ++i)
      smoothers_[i].start(without_jumps(column_of(opening, columns_[i]), jumps_[i]),
                          memory.subspan(i * each_));
  }

  bool follows() const override { return !columns_.empty(); }
  void notice(Row row, std::span<double> memory) const override {
    for (size_t i = 0; i < watches_.size(); ++i) {
      const auto own = memory.subspan(i * each_);
      const auto watching = memory.subspan(columns_.size() * each_ + i * LevelWatch::memory_size);
      Smoother::move_level(
          watches_[i].correction(row[columns_[i]] - Smoother::expected(own), watching), own);
    }
  }
  void forward(Row row, std::span<const double> memory) const override {
    add_expected(-1, row, memory);
  }
  void invert(Row row, std::span<const double> memory) const override {
    add_expected(1, row, memory);
  }
  void advance(Row row, std::span<double> memory) const override {
    for (size_t i = 0; i < columns_.size(); ++i) {
      const double error = row[columns_[i]];
      row[columns_[i]] += Smoother::expected(memory.subspan(i * each_));
      smoothers_[i].update(error, memory.subspan(i * each_));
    }
  }

 private:
  void add_expected(double sign, Row row, std::span<const double> memory) const {
    for (size_t i = 0; i < columns_.size(); ++i)
      row[columns_[i]] += sign * Smoother::expected(memory.subspan(i * each_));
  }

  std::vector<Index> columns_;
  Vector jumps_;  // for each, the least step that is one
  std::vector<Smoother> smoothers_;
  std::vector<LevelWatch> watches_;  // one for each, or none
  Index each_ = 0;                   // the size of one's memory
};

}  // namespace millpond::forecasting
