#pragma once

#include <cmath>

#include "base/kernels/batch.hpp"

// Elementary functions, good to a few units in the last place. Results are kept as fractions for
// as long as possible, so that a whole activation costs one division.

namespace millpond::kernels::MILLPOND_SET {

/// Adding this rounds a small number to a whole one and leaves it in the low bits.
inline constexpr double rounder = 0x1.8p52;

MILLPOND_INLINE Batch clamp(Batch x, Batch low, Batch high) {
  return at_most(at_least(x, low), high);
}

/// −x where `sign` is −0, and x where it is 0.
MILLPOND_INLINE Batch flipped(Batch x, Bits sign) { return from_bits(bits_of(x) ^ sign); }

/// Σ coefficients[i] x^i, as two interleaved Horner chains.
template <Size Terms>
MILLPOND_INLINE Batch polynomial(Batch x, const double (&coefficients)[Terms]) {
  static_assert(Terms % 2 == 0);
  const Batch square = x * x;
  Batch even = coefficients[Terms - 2];
  Batch odd = coefficients[Terms - 1];
  unrolled<Terms / 2 - 1>([&](Size i) {
    even = mul_add(even, square, coefficients[Terms - 4 - 2 * i]);
    odd = mul_add(odd, square, coefficients[Terms - 3 - 2 * i]);
  });
  return mul_add(odd, x, even);
}

/// e^x = top / bottom, from x = k ln 2 + r and e^r = (even + odd) / (even − odd). The rounding of
/// ln 2 moves x by less than half an ulp. The caller keeps x between `underflow`, where top is
/// exactly 0, and 600. tools/exponential_coefficients.py makes the terms.
struct Exponential {
  static constexpr double underflow = -709.1;

  MILLPOND_INLINE explicit Exponential(Batch x) {
    constexpr double exponent_bias = 1023;
    constexpr double a = 420.240432011882, b = 15130.09919329619, c = 30.012018689458998,
                     d = 3362.1640629064445;
    const Batch biased = mul_add(x, 0x1.71547652b82fep0, rounder + exponent_bias);
    const Batch k = biased - (rounder + exponent_bias);
    const Batch r = mul_add(k, -0x1.62e42fefa39efp-1, x);
    const Batch r2 = r * r;
    power = from_bits(bits_of(biased) << 52);
    even = mul_add(mul_add(r2, c, d), r2, 2 * b);
    odd = r * mul_add(r2 + a, r2, b);
  }
  MILLPOND_INLINE Batch top() const { return power * (even + odd); }
  MILLPOND_INLINE Batch bottom() const { return even - odd; }
  /// top − bottom, without the cancellation near x = 0.
  MILLPOND_INLINE Batch excess() const { return mul_add(power - 1.0, even, (power + 1.0) * odd); }

  Batch power, even, odd;
};

/// e^x for functions that have reached their limit, to rounding, by x = 40.
MILLPOND_INLINE Exponential saturating_exponential(Batch x) {
  return Exponential(clamp(x, Exponential::underflow, 40.0));
}

MILLPOND_INLINE Batch sigmoid(Batch x) {
  const Exponential e = saturating_exponential(x);
  return e.top() / (e.top() + e.bottom());
}

MILLPOND_INLINE Batch hyperbolic_tangent(Batch x) {
  const Batch size = abs(x);
  const Exponential e(at_most(size + size, 40.0));
  const Batch rise = mul_add(e.power, 0.5, -0.5), sum = e.even + e.odd;
  return flipped(mul_add(rise, sum, e.odd) / mul_add(rise, sum, e.even),
                 bits_of(x) & bits_of(-0.0));
}

/// ln(1 + a/b) for 0 ≤ a ≤ b, by the series of 2 artanh z.
MILLPOND_INLINE Batch log_one_plus(Batch a, Batch b) {
  static constexpr double series[] = {2.0 / 3,  2.0 / 5,  2.0 / 7,  2.0 / 9,  2.0 / 11,
                                      2.0 / 13, 2.0 / 15, 2.0 / 17, 2.0 / 19, 2.0 / 21};
  const auto halve = a > 0.4142 * b;
  const Batch z = choose(halve, a - b, a) / mul_add(choose(halve, 3.0, 2.0), b, a);
  const Batch z2 = z * z;
  return mul_add(z * z2, polynomial(z2, series), 2.0 * z) +
         choose(halve, 0x1.62e42fefa39efp-1, 0.0);
}

/// Φ(−|x|), given e^(−x²/2), to 1e-16 absolute. tools/normal_tail_coefficients.py makes the terms.
MILLPOND_INLINE Batch normal_tail(Batch x, const Exponential& bell) {
  static constexpr double top[] = {0.5,
                                   0.5046037109160678,
                                   0.256563612061939,
                                   0.07793429306791227,
                                   0.014710628407423593,
                                   0.0016245698275950834,
                                   8.229454830564138e-05,
                                   0};
  static constexpr double bottom[] = {1.0,
                                      1.8070919826350176,
                                      1.4549780170182842,
                                      0.6791886111831399,
                                      0.1994632859247528,
                                      0.037077482313872354,
                                      0.00407233198540264,
                                      0.0002062785312079092};
  const Batch a = at_most(abs(x), 40.0);
  return bell.top() * polynomial(a, top) / (bell.bottom() * polynomial(a, bottom));
}

/// −1/first!, 1/(first + 2)!, and so on, for `first` 2 or 3.
struct Series {
  constexpr explicit Series(int first) {
    double factorial = first == 2 ? -2 : -6;
    for (double& term : terms) {
      term = 1 / factorial;
      factorial *= -(first + 1) * (first + 2);
      first += 2;
    }
  }
  double terms[10] = {};
};

/// The sine and cosine of x = kπ + r, by Taylor series in r.
struct Angle {
  static constexpr double largest = 1e5;  // keeps k times the first two parts of π exact

  MILLPOND_INLINE explicit Angle(Batch angle) : x(angle) {
    const Batch rounded = mul_add(x, 0x1.45f306dc9c883p-2, rounder);
    const Batch k = rounded - rounder;
    r = mul_add(k, -0x1.3198a2e037073p-68,
                mul_add(k, -0x1.0b4611a6p-33, mul_add(k, -0x1.921fb544p1, x)));
    sign = bits_of(rounded) << 63;
  }
  MILLPOND_INLINE Batch sine() const {
    static constexpr Series series(3);
    const Batch value = flipped(mul_add(r * (r * r), polynomial(r * r, series.terms), r), sign);
    return is_large() ? by_lane(x, [](double v) { return std::sin(v); }) : value;
  }
  MILLPOND_INLINE Batch cosine() const {
    static constexpr Series series(2);
    const Batch value = flipped(mul_add(r * r, polynomial(r * r, series.terms), 1.0), sign);
    return is_large() ? by_lane(x, [](double v) { return std::cos(v); }) : value;
  }

  Batch x, r;
  Bits sign;

 private:
  MILLPOND_INLINE bool is_large() const { return __builtin_expect(any(abs(x) > largest), 0); }
};

}  // namespace millpond::kernels::MILLPOND_SET
