#pragma once

#include "base/fields.hpp"
#include "tasks/forecasting/stages/smoother.hpp"
#include "tasks/forecasting/stages/stage.hpp"

namespace millpond::forecasting {

/// Takes off each fed-back column's trend and season. They are one stage because one error moves
/// both, and their rates are chosen together.
class Smoothing final : public Stage {
 public:
  static bool is_wanted(const ForecasterOptions& options) {
    return options.trend != Trend::none || options.period > 1;
  }

  Smoothing(const StageContext& context, std::span<const ConstView> series)
      : columns_(context.roles.fed_back) {
    const ConstView longest = std::ranges::max(series, {}, &ConstView::rows);
    for (const Index c : columns_)
      smoothers_.emplace_back(context.options.trend, context.options.period, column_of(longest, c));
    if (!columns_.empty()) each_ = smoothers_.front().memory_size();
  }
  Smoothing(const StageContext& context, const Value& stored) : columns_(context.roles.fed_back) {
    for (const Value& rates : stored.list()) {
      const auto& options = context.options;
      each_ =
          smoothers_
              .emplace_back(Smoother::with_rates(options.trend, options.period, rates.numbers()))
              .memory_size();
    }
    require(smoothers_.size() == columns_.size(), "the smoothing does not fit the columns");
  }
  Value store() const override { return list_of(smoothers_, &Smoother::rates); }

  Index memory_size() const override { return std::ssize(columns_) * each_; }
  void start(ConstView opening, std::span<double> memory) const override {
    for (size_t i = 0; i < columns_.size(); ++i)
      smoothers_[i].start(column_of(opening, columns_[i]), memory.subspan(i * each_));
  }

  bool follows() const override { return !columns_.empty(); }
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
  std::vector<Smoother> smoothers_;
  Index each_ = 0;  // the size of one's memory
};

}  // namespace millpond::forecasting
