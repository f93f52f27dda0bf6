#pragma once

#include "base/kernels/curves.hpp"

// The activation functions over arrays.

namespace millpond::kernels::MILLPOND_SET {

template <Shape Kind>
struct Evaluate {
  [[gnu::flatten]] static void run(const Curve& curve, Quantity quantity, const double* x,
                                   Size count, double* y) {
    const Curve f = curve;  // a copy, which stores cannot alias
    if (quantity == Quantity::value)
      return transform<1>(x, count, y, [&](Batch v) { return value_at<Kind>(f, v); });
    constexpr bool is_straight =
        Kind == Shape::identity || Kind == Shape::hard_sigmoid || Kind == Shape::leaky_relu;
    if (quantity == Quantity::curvature && !is_straight) {
      return transform<width == 2 ? 2 : 4>(x, count, y,
                                           [&](Batch v) { return curvature_at<Kind>(f, v); });
    }
    transform<1>(x, count, y, [&](Batch v) {
      return of_slopes_at<Kind>(f, v, [&](Slopes slopes) {
        return quantity == Quantity::first_derivative ? slopes.first : slopes.second;
      });
    });
  }
};

[[gnu::flatten]] inline void random_ramp(const Curve& curve, std::uint64_t key, const double* x,
                                         Size count, double* y) {
  using Words = std::uint32_t __attribute__((vector_size(4 * width)));
  using SignedWords = std::int32_t __attribute__((vector_size(4 * width)));
  using Numbers = double __attribute__((vector_size(8 * width)));
  const Curve f = curve;
  Words places{};
  for (std::uint32_t lane = 0; lane < width; ++lane) places[lane] = lane;
  transform<1>(x, count, y, [&](Batch value) {
    const auto draw = __builtin_bit_cast(SignedWords, hashed(key, places));
    places += static_cast<std::uint32_t>(width);
    return random_ramp_at(f, value,
                          __builtin_bit_cast(Batch, __builtin_convertvector(draw, Numbers)));
  });
}

/// Calls `Kernel<f.shape>::run`.
template <template <Shape> class Kernel, class... Arguments>
void by_shape(const Curve& f, Arguments... arguments) {
  [&]<size_t... Kinds>(std::index_sequence<Kinds...>) {
    static constexpr void (*kernels[])(const Curve&,
                                       Arguments...) = {Kernel<static_cast<Shape>(Kinds)>::run...};
    kernels[static_cast<size_t>(f.shape)](f, arguments...);
  }(std::make_index_sequence<shapes>());
}

}  // namespace millpond::kernels::MILLPOND_SET
