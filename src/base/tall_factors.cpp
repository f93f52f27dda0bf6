#include "base/tall_factors.hpp"

#include <algorithm>

#include "base/checks.hpp"
#include "base/kernels/kernels.hpp"
#include "base/parallel.hpp"

namespace millpond {
namespace {

using kernels::strip_cols;

Index whole_strips(Index cols) { return (cols + strip_cols - 1) / strip_cols * strip_cols; }

Index threads_for(Index rows, Index cols, Index other_cols) {
  constexpr double products_worth_a_thread = 2e7;
  const auto worth =
      static_cast<Index>(real(rows) * real(cols) * real(other_cols) / products_worth_a_thread);
  return worth == 0 ? 1 : std::min(available_threads(), 1 + worth);
}

/// Copies the lower triangle of a square to the upper triangle of another, or back.
void mirror(View lower, View upper, bool back) {
  constexpr Index band = 8;
  for (Index first = 0; first < lower.rows; first += band) {
    const Index end = std::min(first + band, lower.rows);
    for (Index c = 0; c < end; ++c) {
      for (Index r = std::max(first, c); r < end; ++r)
        (back ? lower(r, c) : upper(c, r)) = back ? upper(c, r) : lower(r, c);
    }
  }
}

}  // namespace

Gram::Gram(Index cols) : cols_(cols), sums_(whole_strips(cols), whole_strips(cols)) {}

void Gram::add(ConstView rows) {
  const Index parts = threads_for(rows.rows, cols_, cols_);
  while (std::ssize(packed_) < parts)
    packed_.push_back(Matrix::uninitialised(kernels::gram_depth, sums_.cols()));
  parallel_for(parts, [&](Index part) {
    in_pieces(rows.rows, kernels::gram_depth, [&](Index first, Index count) {
      kernels::active().pack(rows.row(first).data(), count, cols_, rows.stride,
                             packed_[part].data());
      kernels::active().add_to_gram(
          {packed_[part].data(), count, cols_, sums_.data(), sums_.cols()}, part, parts);
    });
  });
}

void Gram::add_columns(ConstView columns) {
  constexpr Index depth = 8 * kernels::gram_depth, band = 8;
  Matrix rows = Matrix::uninitialised(std::min(depth, columns.cols), cols_);
  in_pieces(columns.cols, depth, [&](Index first, Index count) {
    parallel_for((cols_ + band - 1) / band, [&](Index task) {
      const Index end = std::min((task + 1) * band, cols_);
      for (Index r = 0; r < count; ++r) {
        for (Index c = task * band; c < end; ++c) rows(r, c) = columns(c, first + r);
      }
    });
    add(rows.slice_rows(0, count));
  });
}

View Gram::symmetric() {
  mirror(lower(), lower(), false);
  return lower();
}

void fold_into_qr(View lower, ConstView rows) {
  constexpr Index depth = 128;
  constexpr Index group = 16 * strip_cols;
  if (rows.rows == 0) return;
  const Index cols = rows.cols;
  const kernels::Table& table = kernels::active();
  Matrix upper(whole_strips(cols), whole_strips(cols) + 8);  // rows must not share cache sets
  Matrix packed = Matrix::uninitialised(depth, upper.cols());
  Matrix records = Matrix::uninitialised(upper.rows(), kernels::reflection_record);
  mirror(lower, upper, false);
  in_pieces(rows.rows, depth, [&](Index first_row, Index count) {
    table.pack(rows.row(first_row).data(), count, cols, rows.stride, packed.data());
    const kernels::Block block{packed.data(), count, cols, upper.data(), upper.cols()};
    // One thread clears a group of columns, and then all apply its reflections to the rest.
    for (Index first = 0; first < cols; first += group) {
      const Index end = std::min(first + group, cols);
      table.reflect(block, records.data(), first, end, first, end);
      const Index strips = whole_strips(cols - end) / strip_cols;
      const ThreadLimit limit(threads_for(2 * count, group, cols - end));
      parallel_for(strips, [&](Index strip) {
        const Index from = end + strip * strip_cols;
        table.reflect(block, records.data(), first, end, from, std::min(from + strip_cols, cols));
      });
    }
  });
  mirror(lower, upper, true);
}

}  // namespace millpond
