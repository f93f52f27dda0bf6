#pragma once

#include "base/kernels/curves.hpp"
#include "base/kernels/products.hpp"

// The sums of a layer are bound by loads and its activation by arithmetic. Doing both for a few
// units at a time lets the processor overlap them.

namespace millpond::kernels::MILLPOND_SET {

/// `Count` slices from `slice` on. `group` counts the windows used so far.
template <Shape Kind, Size Count>
MILLPOND_INLINE void layer_slices(const Curve& f, const Layer& layer, Size slice, Size& group) {
  constexpr Size per_slice = slice_rows / width;
  constexpr Size vectors = Count * per_slice;
  const Size first = slice * slice_rows;
  Batch sums[vectors];
  unrolled<vectors>([&](Size v) { sums[v] = load(layer.start + first + v * width); });
  for (Size c = 0; c < layer.inputs; ++c) {
    const double* weights = layer.input_weights + c * layer.size + first;
    const Batch input = layer.input[c];
    unrolled<vectors>(
        [&](Size v) { sums[v] = mul_add(load(weights + v * width), input, sums[v]); });
  }
  if (layer.windows.window_starts != nullptr) {
    unrolled<Count>([&](Size s) {
      add_slice(layer.windows, slice + s, group, sums + s * per_slice,
                window_reader(layer.windows, layer.x));
    });
  }
  unrolled<vectors>([&](Size v) { store(sums[v], layer.sums + first + v * width); });
  unrolled<vectors>([&](Size v) { sums[v] = value_at<Kind>(f, sums[v]); });
  unrolled<vectors>([&](Size v) { store(sums[v], layer.y + first + v * width); });
}

template <Shape Kind>
struct ApplyLayer {
  [[gnu::flatten]] static void run(const Curve& curve, const Layer& given) {
    constexpr Size together = width == 8 ? 6 : width / 2;  // as many as the registers hold
    const Curve f = curve;                                 // copies, which stores cannot alias
    const Layer layer = given;
    const Size slices = layer.size / slice_rows;
    Size slice = 0;
    Size group = 0;
    for (; slice + together <= slices; slice += together)
      layer_slices<Kind, together>(f, layer, slice, group);
    for (; together > 3 && slice + 2 <= slices; slice += 2)
      layer_slices<Kind, 2>(f, layer, slice, group);
    for (; together > 1 && slice < slices; ++slice) layer_slices<Kind, 1>(f, layer, slice, group);
  }
};

inline void square(const double* x, Size count, double* y) {
  transform<1>(x, count, y, [](Batch value) { return value * value; });
}

[[gnu::flatten]] inline void extend_products(double* rows, Size count, Size stride, Size taps,
                                             const std::int32_t* first_taps, Size parents) {
  // Going down a few rows gives each store time to land before it is read.
  constexpr Size band = 16;
  for (Size first = 0; first < count; first += band) {
    const Size end = first + band < count ? first + band : count;
    for (Size parent = 0, next = taps; parent < parents; next += taps - first_taps[parent++]) {
      for (Size tap = first_taps[parent]; tap < taps; tap += width) {
        const Size place = next + tap - first_taps[parent];
        for (double* row = rows + first * stride; row < rows + end * stride; row += stride) {
          store_some(row[parent] * load_some(row + tap, taps - tap), row + place, taps - tap);
        }
      }
    }
  }
}

inline void leak(const double* rates, const double* previous, Size count, double* next) {
  for (Size i = 0; i < count; i += width) {
    const Batch rate = load(rates + i);
    store(mul_add(rate, load(next + i), (1.0 - rate) * load(previous + i)), next + i);
  }
}

}  // namespace millpond::kernels::MILLPOND_SET
