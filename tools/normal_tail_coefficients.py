"""Prints the rational function of `normal_tail` in src/base/kernels/elementary.hpp.

It stands for Φ(−a) exp(a²/2). The fit is Sanathanan and Koerner's repeated linear least squares,
weighted by how much each point's error counts in gelu and its slope.
"""

import mpmath

mpmath.mp.dps = 60
TOP, BOTTOM, POINTS = 6, 7, 300  # terms, after the constant ones: 1/2 and 1

points = [4.5 * (1 - mpmath.cospi((k + 0.5) / POINTS)) for k in range(POINTS)]
values = [mpmath.ncdf(-a) * mpmath.exp(a * a / 2) for a in points]
bottom = [1]
for _ in range(8):
    rows, sides = [], []
    for a, value in zip(points, values, strict=True):
        weight = (1 + a) * mpmath.exp(-a * a / 2) / mpmath.polyval(bottom, a, asc=True)
        of_top = [weight * a**k for k in range(1, TOP + 1)]
        rows.append(of_top + [-weight * value * a**k for k in range(1, BOTTOM + 1)])
        sides.append(weight * (value - 0.5))
    solution, residual = mpmath.qr_solve(mpmath.matrix(rows), mpmath.matrix(sides))
    top, bottom = [0.5, *solution[:TOP]], [1, *solution[TOP:]]
for name, terms in (("top", top), ("bottom", bottom)):
    print(f"{name}[] = {{{', '.join(repr(float(term)) for term in terms)}}};")
print("// error", mpmath.nstr(residual / POINTS**0.5, 2))
