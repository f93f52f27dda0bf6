#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "base/parallel.hpp"
#include "common.hpp"

// Python's own ways to do these take ten times as long.

namespace millpond::python {
namespace {

template <class Number>
using Flat = nb::ndarray<const Number, nb::ndim<1>, nb::c_contig>;
/// Of an Arrow column of text: the edges of its cells, and the bytes that they cut.
using Chunk = std::pair<Flat<std::int32_t>, Flat<std::uint8_t>>;

double plain_number(std::string_view cell, char decimal) {
  std::array<char, 40> respelt;  // NOLINT(*-member-init): it is written before it is read
  if (decimal != '.') {
    if (cell.size() > respelt.size() || cell.contains('.')) return not_a_number;
    cell = {respelt.data(), std::ranges::replace_copy(cell, respelt.data(), decimal, '.').out};
  }
  double number = 0;
  const auto parsed =
      std::from_chars(std::to_address(cell.begin()), std::to_address(cell.end()), number);
  return parsed.ec == std::errc() && parsed.ptr == std::to_address(cell.end()) ? number
                                                                               : not_a_number;
}

/// NaN for any cell that is more than a bare number with that decimal mark.
Matrix plain_numbers(const std::vector<Chunk>& chunks, char decimal) {
  std::vector<Index> firsts{0};
  for (const Chunk& chunk : chunks)
    firsts.push_back(firsts.back() + static_cast<Index>(chunk.first.size()) - 1);
  Matrix numbers = Matrix::uninitialised(firsts.back(), 1);
  const auto parse = [&](Index k) {
    const std::int32_t* edge = chunks[k].first.data();
    const auto* const text = reinterpret_cast<const char*>(chunks[k].second.data());
    for (Index row = firsts[k]; row < firsts[k + 1]; ++row, ++edge)
      numbers(row, 0) = plain_number({text + edge[0], text + edge[1]}, decimal);
  };
  parallel_for(std::ssize(chunks), parse);
  return numbers;
}

bool is_blank(std::uint8_t byte) { return byte == ' ' || byte == '\t'; }
bool ends_line(std::uint8_t byte) { return byte == '\n' || byte == '\r'; }

bool is_single_spaced(std::span<const std::uint8_t> text) {
  // With no branches, this is vectorised. Control characters count as blanks, which is only slow.
  std::uint8_t faults = text.front() == ' ' || text.front() == '\t' || text.back() == ' ' ? 1 : 0;
  for (size_t i = 1; i < text.size(); ++i) {
    const std::uint8_t before = text[i - 1];
    const std::uint8_t byte = text[i];
    faults |= (before > byte ? before : byte) == ' ' ? 1 : 0;
    faults |= byte == '\t' ? 1 : 0;
  }
  return faults == 0;
}

/// The text with one space between the words of a line, and none at its ends. Empty if it is so
/// already.
nb::bytearray single_spaced(const Flat<std::uint8_t>& bytes) {
  const std::span text(bytes.data(), bytes.size());
  nb::bytearray spaced;
  if (text.empty() || is_single_spaced(text)) return spaced;
  spaced.resize(text.size());
  auto* const first = static_cast<std::uint8_t*>(spaced.data());
  std::uint8_t* next = first;
  bool follows_word = false;
  for (const std::uint8_t byte : text) {
    if (ends_line(byte) && next > first && next[-1] == ' ') --next;
    *next = is_blank(byte) ? ' ' : byte;
    next += static_cast<int>(!is_blank(byte)) | static_cast<int>(follows_word);
    follows_word = !is_blank(byte) && !ends_line(byte);
  }
  if (next > first && next[-1] == ' ') --next;
  spaced.resize(next - first);
  return spaced;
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
  module.def("plain_numbers", &plain_numbers, Computing());
  module.def("single_spaced", &single_spaced);
  module.def("csv_lines", &csv_lines);
}

}  // namespace millpond::python
