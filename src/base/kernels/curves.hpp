#pragma once

#include "base/kernels/elementary.hpp"

// The activation functions. Each gives its value and its first two derivatives at a point that
// has already been clamped to the curve's range.

namespace millpond::kernels::MILLPOND_SET {

struct Slopes {
  Batch first;
  Batch second;
};

/// A function and its slopes at one point.
struct Point {
  Batch value;
  Slopes slopes;
};

/// x g(x), for a gate g that falls to 0 as x goes to −∞.
MILLPOND_INLINE Point gated(Batch x, Batch gate, Slopes slopes) {
  constexpr double huge = __DBL_MAX__;  // ∞ · 0 would be NaN
  const Batch finite = clamp(x, -huge, huge);
  return {
      at_least(x, -huge) * gate,
      {mul_add(finite, slopes.first, gate), mul_add(finite, slopes.second, 2.0 * slopes.first)}};
}

MILLPOND_INLINE Slopes sigmoid_slopes(Batch s) {
  const Batch first = s * (1.0 - s);
  return {first, first * mul_add(s, -2.0, 1.0)};
}

MILLPOND_INLINE Point ramp(Batch x) {
  return {clamp(mul_add(x, 1.0 / 6, 0.5), 0.0, 1.0),
          {choose(xsimd::abs(x) < Batch(3.0), 1.0 / 6, 0.0), 0.0}};
}

/// Everything is inlined, so a caller pays only for the parts of the Point that it reads.
template <Shape Kind>
MILLPOND_INLINE Point evaluate(const Curve& f, Batch x);

template <>
MILLPOND_INLINE Point evaluate<Shape::identity>(const Curve&, Batch x) {
  return {x, {1.0, 0.0}};
}

template <>
MILLPOND_INLINE Point evaluate<Shape::tanh>(const Curve& f, Batch x) {
  const Batch t = hyperbolic_tangent(x + f.parameters[0]);
  const Batch first = mul_add(-t, t, 1.0);
  return {t, {first, -2.0 * t * first}};
}

template <>
MILLPOND_INLINE Point evaluate<Shape::sigmoid>(const Curve&, Batch x) {
  const Batch s = sigmoid(x);
  return {s, sigmoid_slopes(s)};
}

template <>
MILLPOND_INLINE Point evaluate<Shape::swish>(const Curve& f, Batch x) {
  const double beta = f.parameters[0];
  const Batch s = sigmoid(beta * x);
  const Slopes slopes = sigmoid_slopes(s);
  return gated(x, s, {beta * slopes.first, beta * beta * slopes.second});
}

template <>
MILLPOND_INLINE Point evaluate<Shape::logish>(const Curve&, Batch x) {
  const Exponential e = saturating_exponential(x);
  const Batch sum = e.top() + e.bottom();
  const Batch shared = 1.0 / (sum * (sum + e.top()));
  const Batch first = e.top() * (sum - e.top()) * shared;
  const Batch s = e.top() * (sum + e.top()) * shared;
  return gated(x, log_one_plus(e.top(), sum), {first, first * (mul_add(s, -2.0, 1.0) - first)});
}

template <>
MILLPOND_INLINE Point evaluate<Shape::gelu>(const Curve&, Batch x) {
  const Exponential bell(at_least(-0.5 * x * x, Exponential::underflow));
  const Batch tail = normal_tail(x, bell);
  const Batch density = 0.3989422804014327 * bell.top() / bell.bottom();
  return gated(x, choose(x < Batch(0.0), tail, 1.0 - tail),
               {density, -clamp(x, -40.0, 40.0) * density});
}

template <>
MILLPOND_INLINE Point evaluate<Shape::pflu>(const Curve&, Batch x) {
  // Half of 1 − |x| / √(1 + x²), in a form that does not cancel.
  const Batch square = mul_add(x, x, 1.0);
  const Batch root = xsimd::sqrt(square);
  const Batch tail = 0.5 / mul_add(root, xsimd::abs(x), square);
  const Batch inverse = 1.0 / root;
  const Batch first = 0.5 * inverse * inverse * inverse;
  return gated(x, choose(x < Batch(0.0), tail, 1.0 - tail),
               {first, -3.0 * first * inverse * inverse * clamp(x, -1e200, 1e200)});
}

template <>
MILLPOND_INLINE Point evaluate<Shape::mish>(const Curve&, Batch x) {
  // tanh(ln(1 + u)) = u (u + 2) / (u (u + 2) + 2)
  const Exponential e = saturating_exponential(x);
  const Batch top = e.top() * mul_add(e.bottom(), 2.0, e.top());
  const Batch t = top / mul_add(2.0 * e.bottom(), e.bottom(), top);
  const Batch s = e.top() / (e.top() + e.bottom());
  const Batch first = mul_add(-t, t, 1.0) * s;
  return gated(x, t, {first, first * (1.0 - s - 2.0 * t * s)});
}

template <>
MILLPOND_INLINE Point evaluate<Shape::mishra>(const Curve&, Batch x) {
  const Batch finite = clamp(x, -1e100, 1e100);
  const Batch inverse = 1.0 / (1.0 + xsimd::abs(finite));
  const Batch s = finite * inverse;
  const Batch first = inverse * inverse;
  const Batch second = choose(x < Batch(0.0), 2.0, -2.0) * first * inverse;
  return {0.5 * mul_add(s, s, s), {(s + 0.5) * first, mul_add(s + 0.5, second, first * first)}};
}

template <>
MILLPOND_INLINE Point evaluate<Shape::hard_sigmoid>(const Curve&, Batch x) {
  return ramp(x);
}

template <>
MILLPOND_INLINE Point evaluate<Shape::hard_swish>(const Curve&, Batch x) {
  const Point gate = ramp(x);
  return gated(x, gate.value, gate.slopes);
}

template <>
MILLPOND_INLINE Point evaluate<Shape::softplus>(const Curve&, Batch x) {
  const Exponential e(at_least(-xsimd::abs(x), Exponential::underflow));
  const Batch s = choose(x < Batch(0.0), e.top(), e.bottom()) / (e.top() + e.bottom());
  return {at_least(x, 0.0) + log_one_plus(e.top(), e.bottom()), {s, s * (1.0 - s)}};
}

template <>
MILLPOND_INLINE Point evaluate<Shape::leaky_relu>(const Curve& f, Batch x) {
  const Batch slope = choose(x < Batch(0.0), f.parameters[0], 1.0);
  return {slope * x, {slope, 0.0}};
}

template <>
MILLPOND_INLINE Point evaluate<Shape::selu>(const Curve&, Batch x) {
  constexpr double lambda = 1.0507009873554805;
  constexpr double depth = lambda * 1.6732632423543772;
  const Exponential e(clamp(x, Exponential::underflow, 0.0));
  const Batch below = depth * (e.excess() / e.bottom());
  const auto positive = x > Batch(0.0);
  return {choose(positive, lambda * x, below),
          {choose(positive, lambda, below + depth), choose(positive, 0.0, below + depth)}};
}

template <>
MILLPOND_INLINE Point evaluate<Shape::sin>(const Curve&, Batch x) {
  const Angle angle(x);
  const Batch sine = angle.sine();
  return {sine, {angle.cosine(), -sine}};
}

/// (a1 x + a2 x² + a3 x³) / (1 + b2 x² + b4 x⁴)
template <>
MILLPOND_INLINE Point evaluate<Shape::rational>(const Curve& f, Batch x) {
  x = clamp(x, -1e60, 1e60);
  const Batch a1 = f.parameters[0], a2 = f.parameters[1], a3 = f.parameters[2];
  const Batch b2 = f.parameters[3], b4 = f.parameters[4];
  const Batch x2 = x * x;
  const Batch bottom = mul_add(mul_add(b4, x2, b2), x2, 1.0);
  const Batch value = x * mul_add(mul_add(a3, x, a2), x, a1) / bottom;
  const Batch inverse = 1.0 / bottom;
  const Batch bottom_slope = x * mul_add(4.0 * b4, x2, 2.0 * b2);
  const Batch first =
      (mul_add(mul_add(3.0 * a3, x, 2.0 * a2), x, a1) - value * bottom_slope) * inverse;
  const Batch second = mul_add(6.0 * a3, x, 2.0 * a2) - 2.0 * first * bottom_slope -
                       value * mul_add(12.0 * b4, x2, 2.0 * b2);
  return {value, {first, second * inverse}};
}

template <>
MILLPOND_INLINE Point evaluate<Shape::pieces>(const Curve& f, Batch x) {
  const auto count = static_cast<double>(f.pieces);
  const double length = (f.high - f.low) / count;
  const Batch place = at_most(mul_add(x - f.low, 1 / length, -0.5), count - 1);
  const Batch zero = 0.0;
  const Batch rounded =
      Batch(place.data > zero.data ? place.data : zero.data) + rounder;  // NaN reads piece 0
  const Batch t = x - ((rounded - rounder + 0.5) * length + f.low);
  std::uint64_t pieces[width];
  bits_of(rounded).store_unaligned(pieces);
  const auto terms_at = [&](Size lane) {
    return f.parameters + static_cast<std::uint32_t>(pieces[lane]) * piece_terms;
  };
  Batch terms[piece_terms];
  unrolled<piece_terms / 2>([&](Size i) {
    from_pairs([&](Size lane) { return terms_at(lane) + 2 * i; }, terms[2 * i], terms[2 * i + 1]);
  });
  Point point{terms[piece_terms - 1], {0.0, 0.0}};
  unrolled<piece_terms - 1>([&](Size i) {
    point.slopes.second = mul_add(point.slopes.second, t, 2.0 * point.slopes.first);
    point.slopes.first = mul_add(point.slopes.first, t, point.value);
    point.value = mul_add(point.value, t, terms[piece_terms - 2 - i]);
  });
  return point;
}

template <Shape Kind>
struct Evaluate {
  [[gnu::flatten]] static void run(const Curve& curve, Quantity quantity, const double* x,
                                   Size count, double* y) {
    const Curve f = curve;  // a copy, which stores cannot alias
    if (quantity == Quantity::value) {
      return transform<1>(
          x, count, y, [&](Batch v) { return evaluate<Kind>(f, clamp(v, f.low, f.high)).value; });
    }
    const auto of_slopes = [&](auto combine) {
      return [&f, combine](Batch v) {
        const Batch inside = clamp(v, f.low, f.high);
        const Batch result = combine(evaluate<Kind>(f, inside).slopes);
        return choose(v == inside, result, choose(xsimd::isnan(v), v, 0.0));
      };
    };
    constexpr bool is_straight =
        Kind == Shape::identity || Kind == Shape::hard_sigmoid || Kind == Shape::leaky_relu;
    if (quantity != Quantity::curvature || is_straight) {
      return transform<1>(x, count, y, of_slopes([&](Slopes slopes) {
                            return quantity == Quantity::first_derivative ? slopes.first
                                                                          : slopes.second;
                          }));
    }
    transform<width == 2 ? 2 : 4>(x, count, y, of_slopes([](Slopes slopes) {
                                    const Batch stretch = mul_add(slopes.first, slopes.first, 1.0);
                                    return xsimd::abs(slopes.second) /
                                           (stretch * xsimd::sqrt(stretch));
                                  }));
  }
};

/// Calls `Kernel<f.shape>::run`.
template <template <Shape> class Kernel, class... Arguments>
void by_shape(const Curve& f, Arguments... arguments) {
  [&]<size_t... Kinds>(std::index_sequence<Kinds...>) {
    static constexpr void (*kernels[])(const Curve&,
                                       Arguments...) = {Kernel<static_cast<Shape>(Kinds)>::run...};
    kernels[static_cast<size_t>(f.shape)](f, arguments...);
  }(std::make_index_sequence<static_cast<size_t>(Shape::pieces) + 1>());
}

}  // namespace millpond::kernels::MILLPOND_SET
