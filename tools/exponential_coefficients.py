"""Prints the rational function of `Exponential` in src/base/kernels/elementary.hpp.

With z = r², r (z² + a z + b) / (c z² + d z + 2b) stands for tanh(r / 2) where |r| ≤ ln(2) / 2.
It interpolates at Chebyshev's points, moved away from 0, where it is exact already.
"""

import mpmath

mpmath.mp.dps = 50
REACH = mpmath.log(2) / 2

rows, sides = [], []
for k in range(4):
    r = REACH * mpmath.sinpi((k + 0.9) / 8.8)
    ratio = mpmath.tanh(r / 2) / r
    rows.append([r**2, 1 - 2 * ratio, -ratio * r**4, -ratio * r**2])
    sides.append(-(r**4))
a, b, c, d = map(float, mpmath.lu_solve(rows, sides))
print(f"{a = }, {b = }, {c = }, {d = }")
errors = [
    abs(r * (r**4 + a * r**2 + b) / (c * r**4 + d * r**2 + 2 * b) / mpmath.tanh(r / 2) - 1)
    for r in mpmath.linspace(REACH / 500, REACH, 500)
]
print("// error", mpmath.nstr(max(errors), 2))
