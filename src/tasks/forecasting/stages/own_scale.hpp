#pragma once

#include "base/statistics.hpp"
#include "tasks/forecasting/stages/stage.hpp"
#include "tasks/scaling.hpp"

namespace millpond::forecasting {

/// Standardises each series' outputs by how that series opens, so that series of any size can share
/// a model. The memory is each one's centre and spread.
class OwnScale final : public Stage {
 public:
  static bool is_wanted(const ForecasterOptions& options) { return options.scale_each == true; }

  OwnScale(const StageContext& context, const auto&)
      : columns_(context.roles.fed_back), keeps_zero_(context.is_followed) {}
  Value store() const override { return {}; }

  Index memory_size() const override { return 2 * std::ssize(columns_); }
  bool starts_from_all() const override { return true; }
  void start(ConstView opening, std::span<double> memory) const override {
    const Scaling scaling = Scaling::of(column_moments(some_columns(opening, columns_)));
    for (size_t i = 0; i < columns_.size(); ++i) {
      memory[2 * i] = keeps_zero_ ? 0 : scaling.centre[i];
      memory[2 * i + 1] = scaling.spread[i];
    }
  }
  void forward(Row row, std::span<const double> memory) const override {
    for (size_t i = 0; i < columns_.size(); ++i)
      row[columns_[i]] = (row[columns_[i]] - memory[2 * i]) / memory[2 * i + 1];
  }
  void invert(Row row, std::span<const double> memory) const override {
    for (size_t i = 0; i < columns_.size(); ++i)
      row[columns_[i]] = row[columns_[i]] * memory[2 * i + 1] + memory[2 * i];
  }

 private:
  std::vector<Index> columns_;
  bool keeps_zero_;  // as an error must
};

}  // namespace millpond::forecasting
