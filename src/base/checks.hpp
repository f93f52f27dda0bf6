#pragma once

#include <cmath>
#include <concepts>
#include <limits>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "millpond/base/errors.hpp"
#include "millpond/base/limits.hpp"
#include "millpond/base/range.hpp"

namespace millpond {

inline constexpr double infinity = std::numeric_limits<double>::infinity();
inline constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();
inline constexpr double epsilon = std::numeric_limits<double>::epsilon();

/// A count as a real number.
constexpr double real(std::integral auto count) { return static_cast<double>(count); }

inline std::string to_text(std::string_view text) { return std::string(text); }
std::string to_text(std::integral auto number) { return std::to_string(number); }
/// The shortest text that reads back as the same number.
std::string to_text(double number);

template <class... Pieces>
std::string concat(const Pieces&... pieces) {
  std::string text;
  ((text += to_text(pieces)), ...);
  return text;
}

template <class... Pieces>
[[noreturn, gnu::cold, gnu::noinline]] void refuse(const Pieces&... message) {
  throw std::invalid_argument(concat(message...));
}

/// Throws std::invalid_argument unless `holds`. The message is only put together on failure.
template <class... Pieces>
void require(bool holds, const Pieces&... message) {
  if (!holds) refuse(message...);
}

enum class Gaps { refused, allowed };

/// Throws, naming the row and column, at an infinity, or at a NaN unless gaps are allowed.
void require_finite(std::string_view name, ConstView values, Gaps gaps = Gaps::refused);

/// Throws unless they are none, or a column of so many that are not negative.
void require_weights(ConstView weights, Index rows);

void require_shape(std::string_view name, ConstView values, Index rows, Index cols);
void require_channels(std::string_view name, ConstView values, Index channels);

/// To so many significant digits.
double rounded(double value, int digits);

bool all_finite(std::span<const double> values);

}  // namespace millpond
