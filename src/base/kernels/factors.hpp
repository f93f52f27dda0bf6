#pragma once

#include "base/kernels/products.hpp"

// Kernels that build the Gram matrix or the QR factor of tall data. kernels.hpp has the contracts.
// Both work on packed rows: a panel is one vector from each row, and panels lie end to end.

namespace millpond::kernels::MILLPOND_SET {

[[gnu::flatten]] inline void pack(const double* rows, Size count, Size cols, Size stride,
                                  double* packed) {
  constexpr Size band = 8;
  for (Size first = 0; first < count; first += band) {
    const Size last = first + band < count ? first + band : count;
    for (Size c = 0; c < cols; c += width) {
      for (Size k = first; k < last; ++k)
        store(load_some(rows + k * stride + c, cols - c), packed + c * count + k * width);
    }
  }
}

/// sums = leftᵀ right, for one panel and `Panels` more. Meanwhile, `tile` is fetched.
template <Size Panels>
MILLPOND_INLINE void multiply_panels(const double* left, const double* right, Size count,
                                     Batch (&sums)[width][Panels], const double* tile,
                                     Size stride) {
  unrolled<width>([&](Size r) {
    unrolled<Panels>([&](Size p) {
      sums[r][p] = 0.0;
      __builtin_prefetch(tile + r * stride + p * width, 1);
    });
  });
  for (Size k = 0; k < count; ++k, left += width, right += width) {
    Batch across[Panels];
    unrolled<Panels>([&](Size p) { across[p] = load(right + p * count * width); });
    unrolled<width>([&](Size r) {
      const Batch down = left[r];
      unrolled<Panels>([&](Size p) { sums[r][p] = mul_add(down, across[p], sums[r][p]); });
    });
  }
}

template <Size Panels>
[[gnu::flatten, gnu::noinline]] void add_gram_tile(const double* left, const double* right,
                                                   Size count, double* tile, Size stride) {
  Batch sums[width][Panels];
  multiply_panels(left, right, count, sums, tile, stride);
  unrolled<width>([&](Size r) {
    unrolled<Panels>([&](Size p) {
      double* at = tile + r * stride + p * width;
      store(load(at) + sums[r][p], at);
    });
  });
}

inline void add_to_gram(const Block& block, Size part, Size parts) {
  for (Size across = 3 * width * part; across < block.cols; across += 3 * width * parts) {
    for (Size down = across; down < block.cols; down += width) {
      const auto add = down == across           ? add_gram_tile<1>
                       : down == across + width ? add_gram_tile<2>
                                                : add_gram_tile<3>;
      add(block.packed + down * block.count, block.packed + across * block.count, block.count,
          block.square + down * block.stride + across, block.stride);
    }
  }
}

// Reflection k is I − τ v vᵀ, where v has the entry `top` in row k of R and the rest in column k of
// the packed rows. Its record is τ, top, and the products of v with the earlier ones of its panel.
enum Record { tau_slot, top_slot, first_product };

/// Finds the reflections that clear the panel at column `first`.
[[gnu::flatten]] inline void clear_panel(const Block& block, double* records, Size first) {
  constexpr double negligible = 1e-290;
  const Size count = block.count;
  double* const panel = block.packed + first * count;
  const Batch lanes = from_lanes([](Size lane) { return static_cast<double>(lane); });
  for (Size k = 0; k < width; ++k) {
    const auto term = [&](Size r, Batch sum) {
      return mul_add(panel[r * width + k], load(panel + r * width), sum);
    };
    Batch sums[4] = {0.0, 0.0, 0.0, 0.0};
    Size r = 0;
    for (; r + 4 <= count; r += 4) unrolled<4>([&](Size i) { sums[i] = term(r + i, sums[i]); });
    for (; r < count; ++r) sums[0] = term(r, sums[0]);
    const Batch products = (sums[0] + sums[1]) + (sums[2] + sums[3]);

    double* const record = records + (first + k) * reflection_record;
    double* const row = block.square + (first + k) * block.stride + first;
    store(products, record + first_product);
    const double square = record[first_product + k];
    record[tau_slot] = record[top_slot] = 0;
    if (square < negligible) continue;
    const double diagonal = -__builtin_copysign(__builtin_sqrt(row[k] * row[k] + square), row[k]);
    const double top = record[top_slot] = row[k] - diagonal;
    const double tau = record[tau_slot] = -1 / (diagonal * top);
    const Batch amounts = choose(lanes > Batch(static_cast<double>(k)),
                                 -tau * mul_add(top, load(row), products), 0.0);
    store(mul_add(top, amounts, load(row)), row);
    row[k] = diagonal;
    for (r = 0; k + 1 < width && r < count; ++r)
      store(mul_add(panel[r * width + k], amounts, load(panel + r * width)), panel + r * width);
  }
}

/// Applies the reflections of the panel at column `from` to `Panels` panels at column `to`.
template <Size Panels>
[[gnu::flatten, gnu::noinline]] void reflect_panels(const Block& block, const double* records,
                                                    Size from, Size to) {
  const Size count = block.count;
  const Size stride = block.stride;
  const double* left = block.packed + from * count;
  double* right = block.packed + to * count;
  double* const tile = block.square + from * stride + to;
  Batch amounts[width][Panels];
  multiply_panels(left, right, count, amounts, tile, stride);
  unrolled<width>([&](Size k) {
    const double* const record = records + (from + k) * reflection_record;
    unrolled<Panels>([&](Size p) {
      double* const at = tile + k * stride + p * width;
      Batch sum = mul_add(record[top_slot], load(at), amounts[k][p]);
      unrolled<width>([&](Size j) {
        if (j < k) sum = mul_add(record[first_product + j], amounts[j][p], sum);
      });
      amounts[k][p] = -record[tau_slot] * sum;
      store(mul_add(record[top_slot], amounts[k][p], load(at)), at);
    });
  });
  for (Size r = 0; r < count; ++r, left += width, right += width) {
    Batch across[Panels];
    unrolled<Panels>([&](Size p) { across[p] = load(right + p * count * width); });
    unrolled<width>([&](Size k) {
      const Batch down = left[k];
      unrolled<Panels>([&](Size p) { across[p] = mul_add(down, amounts[k][p], across[p]); });
    });
    unrolled<Panels>([&](Size p) { store(across[p], right + p * count * width); });
  }
}

inline void reflect(const Block& block, double* records, Size first, Size end, Size from, Size to) {
  // A strip of three panels stays in the first-level cache while every reflection passes over it.
  for (Size strip = from; strip < to; strip += 3 * width) {
    for (Size by = first; by < end && by < strip + 3 * width && by < block.cols; by += width) {
      if (by >= strip) clear_panel(block, records, by);
      const Size next = by < strip ? strip : by + width;
      const Size left = (strip + 3 * width < block.cols ? strip + 3 * width : block.cols) - next;
      if (left <= 0) continue;
      (left > 2 * width ? reflect_panels<3>
       : left > width   ? reflect_panels<2>
                        : reflect_panels<1>)(block, records, by, next);
    }
  }
}

}  // namespace millpond::kernels::MILLPOND_SET
