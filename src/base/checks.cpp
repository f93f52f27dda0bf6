#include "base/checks.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cctype>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <numeric>

namespace millpond {
namespace {

Index edit_distance(std::string_view from, std::string_view to) {
  std::vector<Index> costs(to.size() + 1);
  std::ranges::iota(costs, 0);
  for (const unsigned char letter : from) {
    Index diagonal = costs[0]++;
    for (size_t j = 0; j < to.size(); ++j) {
      const Index replaced = diagonal + (std::tolower(letter) == to[j] ? 0 : 1);
      diagonal = costs[j + 1];
      costs[j + 1] = std::min({replaced, costs[j] + 1, costs[j + 1] + 1});
    }
  }
  return costs.back();
}

}  // namespace

std::string to_text(double number) {
  if (std::abs(number) < 1e15 && number == std::floor(number)) {
    return std::to_string(static_cast<std::int64_t>(number));
  }
  std::array<char, 32> buffer{};
  return {buffer.data(), std::to_chars(buffer.data(), buffer.data() + buffer.size(), number).ptr};
}

double rounded(double value, int digits) {
  std::array<char, 32> text{};
  const auto end = std::to_chars(text.data(), text.data() + text.size(), value,
                                 std::chars_format::general, digits);
  std::from_chars(text.data(), end.ptr, value);
  return value;
}

void Range::check(std::string_view name, double value) const {
  if (std::isfinite(value) && value <= high && (excludes_low ? value > low : value >= low)) return;
  std::string rule = "finite";
  if (std::isfinite(low)) rule = concat(excludes_low ? "above " : "at least ", low);
  if (std::isfinite(high)) rule += concat(" and at most ", high);
  refuse(name, " must be ", rule, ", got ", value);
}

Index find_name(std::string_view what, std::string_view name,
                std::span<const std::string_view> known) {
  const auto found = std::ranges::find(known, name);
  if (found != known.end()) return found - known.begin();
  require(!known.empty(), "unknown ", what, " '", name, "'; there are none");
  const auto nearest = std::ranges::min(
      known, {}, [&](std::string_view candidate) { return edit_distance(name, candidate); });
  std::string all;
  for (const std::string_view candidate : known) all += concat(all.empty() ? "" : ", ", candidate);
  refuse("unknown ", what, " '", name, "'; did you mean '", nearest, "'? Choose from: ", all);
}

bool all_finite(std::span<const double> values) {
  // Only an exponent of all ones carries into the sign bit. Integer logic vectorises; isfinite
  // with an early exit does not.
  constexpr std::uint64_t exponent = 0x7ff0'0000'0000'0000;
  constexpr std::uint64_t exponent_one = 0x0010'0000'0000'0000;
  std::uint64_t carries = 0;
  for (const double value : values) {
    carries |= (std::bit_cast<std::uint64_t>(value) & exponent) + exponent_one;
  }
  return carries >> 63 == 0;
}

void require_finite(std::string_view name, ConstView values, Gaps gaps) {
  if (values.stride == values.cols &&
      all_finite({values.data, values.data + values.rows * values.cols}))
    return;
  for (Index r = 0; r < values.rows; ++r) {
    if (all_finite(values.row(r))) continue;
    for (Index c = 0; c < values.cols; ++c) {
      const double value = values(r, c);
      require(std::isfinite(value) || (std::isnan(value) && gaps == Gaps::allowed), name,
              " must be finite, but row ", r, ", column ", c, " (counting from 0) is ",
              std::isnan(value) ? "NaN" : "infinite");
    }
  }
}

void require_weights(ConstView weights, Index rows) {
  if (weights.rows > 0) require_shape("sample_weight", weights, rows, 1);
  for (Index t = 0; t < weights.rows; ++t) Range::at_least(0).check("sample_weight", weights(t, 0));
}

void require_shape(std::string_view name, ConstView values, Index rows, Index cols) {
  require(values.rows == rows && values.cols == cols, name, " must have the shape (", rows, ", ",
          cols, "), got (", values.rows, ", ", values.cols, ")");
}

void require_channels(std::string_view name, ConstView values, Index channels) {
  require(values.cols == channels, name, " must have ", channels,
          channels == 1 ? " column" : " columns", ", got ", values.cols);
}

}  // namespace millpond
