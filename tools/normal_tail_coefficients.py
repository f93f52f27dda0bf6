"""Prints the polynomial that `normal_tail` in src/base/kernels/elementary.hpp evaluates."""

import mpmath

CENTRE = 4
TERMS = 24


def scaled_tail(t: mpmath.mpf) -> mpmath.mpf:
    """(a + CENTRE) exp(a²/2) Φ(-a), where t = (a - CENTRE) / (a + CENTRE)."""
    a = CENTRE * (1 + t) / (1 - t)
    return (a + CENTRE) * mpmath.exp(a * a / 2) * mpmath.ncdf(-a)


if __name__ == "__main__":
    mpmath.mp.dps = 60
    coefficients, error = mpmath.chebyfit(scaled_tail, [-1, 0.82], TERMS, error=True, asc=True)
    print(", ".join(repr(float(c)) for c in coefficients))
    print("largest error:", float(error))
