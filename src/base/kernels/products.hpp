#pragma once

#include "base/kernels/batch.hpp"

// Products of matrices and vectors. kernels.hpp has the contracts.

namespace millpond::kernels::MILLPOND_SET {

template <Size Rows>
MILLPOND_INLINE void dot_some_rows(const double* matrix, Size cols, Size stride, const double* x,
                                   double* out) {
  Batch sums[Rows][2];
  unrolled<Rows>([&](Size r) { sums[r][0] = sums[r][1] = 0.0; });
  const auto add = [&](Size j, Size half) {
    const Batch factor = load(x + j);
    unrolled<Rows>([&](Size r) {
      sums[r][half] = mul_add(load(matrix + r * stride + j), factor, sums[r][half]);
    });
  };
  Size j = 0;
  for (; j + 2 * width <= cols; j += 2 * width) {
    add(j, 0);
    add(j + width, 1);
  }
  if (j + width <= cols) {
    add(j, 0);
    j += width;
  }
  double rest[Rows] = {};
  for (; j < cols; ++j) unrolled<Rows>([&](Size r) { rest[r] += matrix[r * stride + j] * x[j]; });
  unrolled<Rows>([&](Size r) { out[r] = sum_of_lanes(sums[r][0] + sums[r][1]) + rest[r]; });
}

[[gnu::flatten]] inline void dot_rows(const double* matrix, Size rows, Size cols, Size stride,
                                      const double* x, double* out) {
  for (; rows >= 4; rows -= 4, matrix += 4 * stride, out += 4) {
    dot_some_rows<4>(matrix, cols, stride, x, out);
  }
  if (rows == 3) dot_some_rows<3>(matrix, cols, stride, x, out);
  if (rows == 2) dot_some_rows<2>(matrix, cols, stride, x, out);
  if (rows == 1) dot_some_rows<1>(matrix, cols, stride, x, out);
}

template <Size Vectors>
MILLPOND_INLINE void add_some_columns(const double* matrix, Size rows, Size stride,
                                      const double* factors, const double* start, double* out) {
  Batch sums[Vectors];
  unrolled<Vectors>([&](Size v) { sums[v] = load(start + v * width); });
  for (Size i = 0; i < rows; ++i, matrix += stride) {
    const Batch factor = factors[i];
    unrolled<Vectors>(
        [&](Size v) { sums[v] = mul_add(load(matrix + v * width), factor, sums[v]); });
  }
  unrolled<Vectors>([&](Size v) { store(sums[v], out + v * width); });
}

[[gnu::flatten]] inline void add_rows(const double* matrix, Size rows, Size cols, Size stride,
                                      const double* factors, const double* start, double* out) {
  constexpr Size band = 16;  // few enough rows at once for the prefetcher to follow
  do {
    const Size count = rows < band ? rows : band;
    Size j = 0;
    for (; j + 8 * width <= cols; j += 8 * width) {
      add_some_columns<8>(matrix + j, count, stride, factors, start + j, out + j);
    }
    for (; j + width <= cols; j += width) {
      add_some_columns<1>(matrix + j, count, stride, factors, start + j, out + j);
    }
    for (; j < cols; ++j) {
      double sum = start[j];
      for (Size i = 0; i < count; ++i) sum += factors[i] * matrix[i * stride + j];
      out[j] = sum;
    }
    rows -= count;
    matrix += count * stride;
    factors += count;
    start = out;
  } while (rows > 0);
}

/// Adds one slice to the vectors at `sums`. `group` counts the groups used so far, and
/// `sources(group, lane)` gives the entries of x that their values multiply.
template <class Sources>
MILLPOND_INLINE void add_slice(const Slices& matrix, Size slice, Size& group, Batch* sums,
                               Sources sources) {
  for (const Size end = group + matrix.depths[slice]; group < end; ++group) {
    unrolled<slice_rows / width>([&](Size v) {
      sums[v] = mul_add(load(matrix.values + group * slice_rows + v * width),
                        sources(group, v * width), sums[v]);
    });
  }
}

MILLPOND_INLINE auto window_reader(const Slices& matrix, const double* x) {
  return [x, starts = matrix.window_starts](Size group, Size lane) {
    return load(x + starts[group] + lane);
  };
}

template <class Sources, class Finish>
MILLPOND_INLINE void multiply_slices(const Slices matrix, Sources sources, Finish finish) {
  constexpr Size vectors = slice_rows / width;
  for (Size slice = 0, group = 0; slice < matrix.count; ++slice) {
    Batch sums[vectors];
    unrolled<vectors>([&](Size v) { sums[v] = 0.0; });
    add_slice(matrix, slice, group, sums, sources);
    unrolled<vectors>([&](Size v) { finish(sums[v], slice * slice_rows + v * width); });
  }
}

[[gnu::flatten]] inline void add_sparse_product(const Slices& matrix, const double* x, double* sums,
                                                double* scratch) {
  const auto add = [=](Batch more, Size at) { store(load(sums + at) + more, sums + at); };
  if (matrix.window_starts != nullptr)
    return multiply_slices(matrix, window_reader(matrix, x), add);
  const auto gather = [](const double* from, const auto* places) {
    return from_lanes([&](Size lane) { return from[places[lane]]; });
  };
  const auto multiply_sorted = [&](const auto* columns) {
    multiply_slices(
        matrix,
        [=](Size group, Size lane) { return gather(x, columns + group * slice_rows + lane); },
        [=](Batch sorted, Size at) { store(sorted, scratch + at); });
  };
  if (matrix.narrow_columns != nullptr) {
    multiply_sorted(matrix.narrow_columns);
  } else {
    multiply_sorted(matrix.wide_columns);
  }
  const std::uint32_t* const positions = matrix.sorted_positions;
  for (Size i = 0, end = matrix.count * slice_rows; i < end; i += width)
    add(gather(scratch, positions + i), i);
}

/// Adds one tile: `width` rows by `Panels` vectors. A panel is one vector from each packed row.
template <Size Panels>
MILLPOND_INLINE void add_gram_tile(const double* left, const double* right, Size count,
                                   double* tile, Size stride) {
  Batch sums[width][Panels];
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
  unrolled<width>([&](Size r) {
    unrolled<Panels>([&](Size p) {
      double* at = tile + r * stride + p * width;
      store(load(at) + sums[r][p], at);
    });
  });
}

[[gnu::flatten]] inline void add_to_gram(const double* rows, Size count, Size cols, Size stride,
                                         double* packed, double* gram, Size gram_stride, Size part,
                                         Size parts) {
  const Size panels = (cols + width - 1) / width;
  const auto panel = [&](Size p) { return packed + p * count * width; };
  constexpr Size band = 8;
  for (Size first = 0; first < count; first += band) {
    const Size last = first + band < count ? first + band : count;
    for (Size p = 0; p < panels; ++p) {
      for (Size k = first; k < last; ++k) {
        store(load_some(rows + k * stride + p * width, cols - p * width), panel(p) + k * width);
      }
    }
  }
  for (Size across = 3 * part; across < panels; across += 3 * parts) {
    for (Size down = across; down < panels; ++down) {
      double* tile = gram + down * width * gram_stride + across * width;
      if (down == across) {
        add_gram_tile<1>(panel(down), panel(across), count, tile, gram_stride);
      } else if (down == across + 1) {
        add_gram_tile<2>(panel(down), panel(across), count, tile, gram_stride);
      } else {
        add_gram_tile<3>(panel(down), panel(across), count, tile, gram_stride);
      }
    }
  }
}

[[gnu::flatten]] inline void update_symmetric(double* matrix, Size size, double scale,
                                              const double* updates, const double* x, double* y) {
  constexpr Size rows = 4;
  const double* const u = updates;
  const double* const v = updates + size;
  for (Size i = 0; i < size; i += rows) {
    const Size diagonal = i / slice_rows * slice_rows;
    Batch sums[rows], of_u[rows], of_v[rows], of_x[rows];
    unrolled<rows>([&](Size r) {
      sums[r] = 0.0;
      of_u[r] = -u[i + r];
      of_v[r] = -v[i + r];
      of_x[r] = x[i + r];
    });
    for (Size j = 0; j < diagonal + slice_rows; j += width) {
      const Batch u_j = load(u + j), v_j = load(v + j), x_j = load(x + j);
      Batch mirrored = 0.0;
      unrolled<rows>([&](Size r) {
        double* at = matrix + (i + r) * size + j;
        const Batch entries = mul_add(of_v[r], v_j, mul_add(of_u[r], u_j, scale * load(at)));
        store(entries, at);
        sums[r] = mul_add(entries, x_j, sums[r]);
        mirrored = mul_add(entries, of_x[r], mirrored);
      });
      if (j < diagonal) store(load(y + j) + mirrored, y + j);
    }
    unrolled<rows>([&](Size r) { y[i + r] = sum_of_lanes(sums[r]); });
  }
}

}  // namespace millpond::kernels::MILLPOND_SET
