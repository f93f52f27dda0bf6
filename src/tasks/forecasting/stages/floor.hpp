#pragma once

#include <algorithm>

#include "base/checks.hpp"
#include "tasks/forecasting/stages/stage.hpp"

namespace millpond::forecasting {

/// Keeps a column that has never been negative from being forecast so. The memory is 1 for each
/// column that has been, in training or since.
class Floor final : public Stage {
 public:
  static bool is_wanted(const ForecasterOptions& options) { return options.robust; }

  Floor(const StageContext& context, std::span<const ConstView> series)
      : has_been_negative_(context.roles.columns) {
    for (const ConstView& rows : series) {
      for (Index t = 0; t < rows.rows; ++t) mark(rows.row(t), has_been_negative_);
    }
  }
  Floor(const StageContext& context, const Value& stored) : has_been_negative_(stored.numbers()) {
    require_channels("the floor", as_row(has_been_negative_), context.roles.columns);
  }
  Value store() const override { return has_been_negative_; }

  Index memory_size() const override { return std::ssize(has_been_negative_); }
  bool is_idle_in_training() const override { return true; }
  void start(ConstView, std::span<double> memory) const override {
    std::ranges::copy(has_been_negative_, memory.begin());
  }
  void notice(Row row, std::span<double> memory) const override { mark(row, memory); }
  void invert(Row row, std::span<const double> memory) const override { bound(row, memory); }
  void bound(Row row, std::span<const double> memory) const override {
    for (size_t c = 0; c < row.size(); ++c) {
      if (memory[c] == 0 && row[c] < 0) row[c] = 0;
    }
  }

 private:
  static void mark(std::span<const double> row, std::span<double> negative) {
    for (size_t c = 0; c < row.size(); ++c) negative[c] = row[c] < 0 ? 1 : negative[c];
  }

  Vector has_been_negative_;
};

}  // namespace millpond::forecasting
