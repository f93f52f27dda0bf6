#include "base/vector_ops.hpp"

#include <algorithm>

#include "base/checks.hpp"
#include "base/parallel.hpp"

namespace millpond {

Matrix empty_gram(Index cols) {
  const Index padded = (cols + kernels::gram_padding - 1) / kernels::gram_padding;
  return {padded * kernels::gram_padding, padded * kernels::gram_padding};
}

void add_to_gram(ConstView rows, View gram) {
  constexpr double products_worth_a_thread = 2e7;
  const double products = real(rows.rows) * real(rows.cols) * real(rows.cols);
  const Index parts =
      std::min(available_threads(), 1 + static_cast<Index>(products / products_worth_a_thread));
  parallel_for(parts, [&](Index part) {
    Matrix packed = Matrix::uninitialised(kernels::gram_depth, gram.cols);
    in_pieces(rows.rows, kernels::gram_depth, [&](Index first, Index count) {
      kernels::active().add_to_gram(rows.row(first).data(), count, rows.cols, rows.stride,
                                    packed.data(), gram.data, gram.stride, part, parts);
    });
  });
}

}  // namespace millpond
