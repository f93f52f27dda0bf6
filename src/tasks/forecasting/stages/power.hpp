#pragma once

#include <algorithm>

#include "base/checks.hpp"
#include "tasks/forecasting/stages/stage.hpp"

namespace millpond::forecasting {

/// x^power, or ln x for a power of 0; and its inverse.
inline double apply_power(double value, double power) {
  return power == 1 ? value : power == 0 ? std::log(value) : std::pow(value, power);
}
inline double undo_power(double value, double power) {
  return power == 1   ? value
         : power == 0 ? std::exp(value)
                      : std::pow(std::max(value, 0.0), 1 / power);
}

/// Raises the fed-back columns to a power. A series that was positive in training may touch zero
/// later, so for logarithms the memory is what stands in: half of each one's least positive value.
/// In a robust model, that shrinks with each zero in a row, and training may have them too.
class Power final : public Stage {
 public:
  static bool is_wanted(const ForecasterOptions& options) { return options.power != 1; }

  Power(const StageContext& context, const Value&)
      : power_(context.options.power),
        columns_(context.roles.fed_back),
        counts_zeros_(context.options.robust && power_ == 0) {}
  Power(const StageContext& context, std::span<const ConstView> series) : Power(context, Value()) {
    for (const ConstView& rows : series) {
      for (Index t = 0; t < rows.rows; ++t) {
        for (const Index c : columns_) {
          require(!(power_ == 0 && !counts_zeros_ ? rows(t, c) <= 0 : rows(t, c) < 0),
                  "the model takes ", power_ == 0 ? "logarithms" : "roots", ", but row ", t,
                  ", column ", c, " (counting from 0) is ", rows(t, c), "; fit it with power=1");
        }
      }
    }
  }
  Value store() const override { return {}; }

  Index memory_size() const override {
    return power_ == 0 ? (counts_zeros_ ? 2 : 1) * std::ssize(columns_) : 0;
  }
  bool starts_from_all() const override { return true; }
  void start(ConstView opening, std::span<double> memory) const override {
    for (size_t i = 0; power_ == 0 && i < columns_.size(); ++i) {
      for (const double value : column_of(opening, columns_[i])) {
        if (value > 0 && (memory[i] == 0 || value / 2 < memory[i])) memory[i] = value / 2;
      }
    }
  }

  bool can_read(std::span<const double> row) const override {
    return std::ranges::none_of(columns_, [&](Index c) { return row[c] < 0; });
  }
  void notice(Row row, std::span<double> memory) const override {
    for (size_t i = 0; counts_zeros_ && i < columns_.size(); ++i) {
      double& zeros = memory[columns_.size() + i];
      zeros = row[columns_[i]] == 0 ? std::min(zeros + 1, 5.0) : 0;
    }
  }
  void forward(Row row, std::span<const double> memory) const override {
    for (size_t i = 0; const Index c : columns_) {
      if (power_ == 0 && row[c] == 0) {
        const double earlier_zeros = counts_zeros_ ? memory[columns_.size() + i] - 1 : 0;
        row[c] = memory[i] > 0 ? memory[i] * std::pow(0.2, earlier_zeros) : not_a_number;
      }
      row[c] = apply_power(row[c], power_);
      ++i;
    }
  }
  void invert(Row row, std::span<const double>) const override {
    for (const Index c : columns_) row[c] = undo_power(row[c], power_);
  }

 private:
  double power_;
  std::vector<Index> columns_;
  bool counts_zeros_;
};

}  // namespace millpond::forecasting
