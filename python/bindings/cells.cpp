#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "common.hpp"

// Python's own conversions between text and doubles are exact too, but take ten times as long.

namespace millpond::python {
namespace {

/// NaN for any cell that is more than a bare number with that decimal mark.
Matrix plain_numbers(const nb::list& cells, char decimal) {
  Matrix numbers(static_cast<Index>(cells.size()), 1, not_a_number);
  std::string text;
  for (Index row = -1; const nb::handle cell : cells) {
    ++row;
    text = nb::cast<std::string_view>(cell);
    if (decimal != '.' && text.find('.') != std::string::npos) continue;
    std::ranges::replace(text, decimal, '.');
    const char* const end = text.data() + (text.find_last_not_of(' ') + 1);
    double number = 0;
    const auto parsed = std::from_chars(text.data(), end, number);
    if (parsed.ec == std::errc() && parsed.ptr == end) numbers(row, 0) = number;
  }
  return numbers;
}

/// The shortest digits that read back exactly, and nothing for NaN.
nb::bytes csv_lines(ConstView rows) {
  std::string text;
  std::array<char, 32> digits{};
  for (Index r = 0; r < rows.rows; ++r) {
    for (const double number : rows.row(r)) {
      const bool is_moderate = number == 0 || (std::abs(number) >= 1e-4 && std::abs(number) < 1e16);
      const auto form = is_moderate ? std::chars_format::fixed : std::chars_format::scientific;
      if (!std::isnan(number)) {
        text.append(digits.data(), std::to_chars(digits.begin(), digits.end(), number, form).ptr);
      }
      text += is_moderate && number == std::floor(number) ? ".0," : ",";
    }
    text.back() = '\n';
  }
  return nb::bytes(text.data(), text.size());
}

}  // namespace

void bind_cells(nb::module_& module) {
  module.def("plain_numbers", &plain_numbers);
  module.def("csv_lines", &csv_lines);
}

}  // namespace millpond::python
