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
  if (j < cols) {
    const Batch factor = load_some(x + j, cols - j);
    unrolled<Rows>([&](Size r) {
      sums[r][1] = mul_add(load_some(matrix + r * stride + j, cols - j), factor, sums[r][1]);
    });
  }
  unrolled<Rows>([&](Size r) { out[r] = sum_of_lanes(sums[r][0] + sums[r][1]); });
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
  if (rows == 1) {
    const Batch factor = factors[0];
    Size j = 0;
    for (; j + width <= cols; j += width)
      store(mul_add(load(matrix + j), factor, load(start + j)), out + j);
    if (j == cols) return;
    return store_some(
        mul_add(load_some(matrix + j, cols - j), factor, load_some(start + j, cols - j)), out + j,
        cols - j);
  }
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
    if (j < cols) {
      Batch sum = load_some(start + j, cols - j);
      for (Size i = 0; i < count; ++i)
        sum = mul_add(load_some(matrix + i * stride + j, cols - j), factors[i], sum);
      store_some(sum, out + j, cols - j);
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

template <Size Rows, Size Vectors>
MILLPOND_INLINE void multiply_tile(const Product& p, Size row, Size col) {
  Batch sums[Rows][Vectors];
  unrolled<Rows>([&](Size r) {
    unrolled<Vectors>([&](Size v) { sums[r][v] = load(p.start + col + v * width); });
  });
  for (Size i = 0; i < p.depth; ++i) {
    Batch across[Vectors];
    unrolled<Vectors>([&](Size v) { across[v] = load(p.matrix + i * p.cols + col + v * width); });
    unrolled<Rows>([&](Size r) {
      const Batch factor = p.factors[(row + r) * p.factors_stride + i];
      unrolled<Vectors>([&](Size v) { sums[r][v] = mul_add(factor, across[v], sums[r][v]); });
    });
  }
  unrolled<Rows>([&](Size r) {
    unrolled<Vectors>(
        [&](Size v) { store(sums[r][v], p.out + (row + r) * p.out_stride + col + v * width); });
  });
}

[[gnu::flatten]] inline void multiply(const Product& given) {
  const Product p = given;  // a copy, which stores cannot alias
  const Size tiled = p.count / width * width;
  Size col = 0;
  for (; col + 3 * width <= p.cols; col += 3 * width) {
    for (Size row = 0; row < tiled; row += width) multiply_tile<width, 3>(p, row, col);
  }
  for (; col < p.cols; col += width) {
    for (Size row = 0; row < tiled; row += width) multiply_tile<width, 1>(p, row, col);
  }
  for (Size row = tiled; row < p.count; ++row) {
    add_rows(p.matrix, p.depth, p.cols, p.cols, p.factors + row * p.factors_stride, p.start,
             p.out + row * p.out_stride);
  }
}

template <Size Rows, Size Outputs>
MILLPOND_INLINE void add_some_gradients(const Gradients& g, Size first_row, Size first_output) {
  const double* const rows = g.rows + first_row * g.stride;
  const double* const weights = g.weights + first_output * g.weights_stride;
  double* const sums = g.sums + first_output * g.sums_stride;
  const auto each_vector = [&](auto use) {
    const auto at = [&](Size j, Size count) {
      Batch values[Rows];
      unrolled<Rows>([&](Size r) { values[r] = load_some(rows + r * g.stride + j, count); });
      unrolled<Outputs>([&](Size o) { use(values, o, j); });
    };
    Size j = 0;
    for (; j + width <= g.cols; j += width) at(j, width);
    if (j < g.cols) at(j, g.cols - j);
  };
  Batch residuals[Outputs][Rows];
  unrolled<Outputs>([&](Size o) { unrolled<Rows>([&](Size r) { residuals[o][r] = 0.0; }); });
  each_vector([&](const Batch* values, Size o, Size j) {
    const Batch weight = load(weights + o * g.weights_stride + j);
    unrolled<Rows>([&](Size r) { residuals[o][r] = mul_add(values[r], weight, residuals[o][r]); });
  });
  unrolled<Outputs>([&](Size o) {
    double squares = 0;
    unrolled<Rows>([&](Size r) {
      const double residual = sum_of_lanes(residuals[o][r]);
      residuals[o][r] = residual;
      squares += residual * residual;
    });
    sums[(o + 1) * g.sums_stride - 1] += squares;
  });
  each_vector([&](const Batch* values, Size o, Size j) {
    Batch sum = load(sums + o * g.sums_stride + j);
    unrolled<Rows>([&](Size r) { sum = mul_add(values[r], residuals[o][r], sum); });
    store(sum, sums + o * g.sums_stride + j);
  });
}

[[gnu::flatten]] inline void add_gradients(const Gradients& given) {
  constexpr Size together = width == 8 ? 6 : 3;
  const Gradients g = given;  // a copy, which stores cannot alias
  const auto add = [&]<Size Rows>(Size row) {
    Size output = 0;
    for (; output + 3 <= g.outputs; output += 3) add_some_gradients<Rows, 3>(g, row, output);
    for (; output < g.outputs; ++output) add_some_gradients<Rows, 1>(g, row, output);
  };
  Size row = 0;
  for (; row + together <= g.count; row += together) add.operator()<together>(row);
  for (; row < g.count; ++row) add.operator()<1>(row);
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
