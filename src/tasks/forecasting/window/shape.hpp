#pragma once

#include <array>

#include "millpond/parts/window.hpp"

namespace millpond::forecasting {

/// One column's window as a level, a size, a season's profile, and what those leave.
class WindowShape {
 public:
  /// How much it changes over a few lags, against its size, and that size, as logarithms.
  static constexpr Index signature_size = 5;
  using Signature = std::array<double, signature_size>;
  static Index feature_count(const WindowOptions& options) {
    return options.rows + (options.season > 1 ? options.season : 0);
  }

  /// `values` are the latest, at least one. A window that they do not fill repeats their first
  /// season. `features` gets what is left and the profile, in units of the size, and must outlive
  /// this. That size is `fixed_size`, unless the window adapts.
  WindowShape(const WindowOptions& options, std::span<const double> values, double fixed_size,
              std::span<double> features);

  double size() const { return size_; }
  const Signature& signature() const { return signature_; }
  /// The level and the profile, so many steps after the window.
  double base(Index step) const {
    return level_ + (profile_.empty() ? 0 : size_ * profile_[step % profile_.size()]);
  }

 private:
  double level_ = 0;
  double size_ = 1;
  std::span<const double> profile_;
  Signature signature_{};
};

}  // namespace millpond::forecasting
