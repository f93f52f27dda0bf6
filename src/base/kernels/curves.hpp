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
  return {clamp(mul_add(x, 1.0 / 6, 0.5), 0.0, 1.0), {choose(abs(x) < 3.0, 1.0 / 6, 0.0), 0.0}};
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
  return gated(x, choose(x < 0.0, tail, 1.0 - tail), {density, -clamp(x, -40.0, 40.0) * density});
}

template <>
MILLPOND_INLINE Point evaluate<Shape::pflu>(const Curve&, Batch x) {
  // Half of 1 − |x| / √(1 + x²), in a form that does not cancel.
  const Batch square = mul_add(x, x, 1.0);
  const Batch root = sqrt(square);
  const Batch tail = 0.5 / mul_add(root, abs(x), square);
  const Batch inverse = 1.0 / root;
  const Batch first = 0.5 * inverse * inverse * inverse;
  return gated(x, choose(x < 0.0, tail, 1.0 - tail),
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
  const Batch inverse = 1.0 / (1.0 + abs(finite));
  const Batch s = finite * inverse;
  const Batch first = inverse * inverse;
  const Batch second = choose(x < 0.0, 2.0, -2.0) * first * inverse;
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
  const Exponential e(at_least(-abs(x), Exponential::underflow));
  const Batch s = choose(x < 0.0, e.top(), e.bottom()) / (e.top() + e.bottom());
  return {at_least(x, 0.0) + log_one_plus(e.top(), e.bottom()), {s, s * (1.0 - s)}};
}

template <>
MILLPOND_INLINE Point evaluate<Shape::leaky_relu>(const Curve& f, Batch x) {
  const Batch slope = choose(x < 0.0, f.parameters[0], 1.0);
  return {slope * x, {slope, 0.0}};
}

template <>
MILLPOND_INLINE Point evaluate<Shape::selu>(const Curve&, Batch x) {
  constexpr double lambda = 1.0507009873554805;
  constexpr double depth = lambda * 1.6732632423543772;
  const Exponential e(clamp(x, Exponential::underflow, 0.0));
  const Batch below = depth * (e.excess() / e.bottom());
  const auto positive = x > 0.0;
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
  const Size pieces = f.parameter_count / piece_terms;
  const auto count = static_cast<double>(pieces);
  const double length = (f.high - f.low) / count;
  const Batch place = at_most(mul_add(x - f.low, 1 / length, -0.5), count - 1);
  const Batch rounded = positive_part(place) + rounder;
  const Batch t = x - ((rounded - rounder + 0.5) * length + f.low);
  Batch terms[piece_terms];
  look_up(f.parameters, bits_of(rounded), terms);
  Point point{terms[piece_terms - 1], {0.0, 0.0}};
  unrolled<piece_terms - 1>([&](Size i) {
    point.slopes.second = mul_add(point.slopes.second, t, 2.0 * point.slopes.first);
    point.slopes.first = mul_add(point.slopes.first, t, point.value);
    point.value = mul_add(point.value, t, terms[piece_terms - 2 - i]);
  });
  return point;
}

inline constexpr size_t shapes = static_cast<size_t>(Shape::pieces) + 1;

template <Shape Kind>
MILLPOND_INLINE Batch value_at(const Curve& f, Batch x) {
  return evaluate<Kind>(f, clamp(x, f.low, f.high)).value;
}

/// `combine(slopes)` at any x. Outside the curve's range it is 0.
template <Shape Kind, class Combine>
MILLPOND_INLINE Batch of_slopes_at(const Curve& f, Batch x, Combine combine) {
  const Batch inside = clamp(x, f.low, f.high);
  const Batch result = combine(evaluate<Kind>(f, inside).slopes);
  return choose(x == inside, result, choose(isnan(x), x, 0.0));
}

template <Shape Kind>
MILLPOND_INLINE Batch curvature_at(const Curve& f, Batch x) {
  return of_slopes_at<Kind>(f, x, [](Slopes slopes) {
    const Batch stretch = mul_add(slopes.first, slopes.first, 1.0);
    return abs(slopes.second) / (stretch * sqrt(stretch));
  });
}

/// A draw for each place, by MurmurHash3's finaliser, with the high half of the key mixed
/// in on the way. `Words` is one or several unsigned 32-bit numbers.
template <class Words>
MILLPOND_INLINE Words hashed(std::uint64_t key, Words places) {
  const Words counters = places * 0x9e3779b9 + static_cast<std::uint32_t>(key);
  const Words hash =
      (counters ^ counters >> 16) * 0x85ebca6b + static_cast<std::uint32_t>(key >> 32);
  return (hash ^ hash >> 13) * 0xc2b2ae35;
}

/// rrelu, given its draw as a signed number.
MILLPOND_INLINE Batch random_ramp_at(const Curve& f, Batch x, Batch draw) {
  const Batch slope = draw * ((most_random_slope - least_random_slope) * 0x1p-32) +
                      (most_random_slope + least_random_slope) / 2;
  const Batch inside = clamp(x, f.low, f.high);
  return at_least(inside, slope * inside);
}

}  // namespace millpond::kernels::MILLPOND_SET
