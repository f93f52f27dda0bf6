"""Generators of the field's benchmark series. Each returns a (steps, channels) array.

Where `initial` is given it is row 0. Otherwise the seed picks a start, and the approach to the
attractor is dropped.
"""

from collections.abc import Sequence
from typing import Any

from . import _core
from ._base.arrays import Array
from ._base.options import suggesting
from ._base.settings import plain

__all__ = [
    "henon",
    "kuramoto_sivashinsky",
    "lorenz",
    "lorenz96",
    "mackey_glass",
    "narma",
    "rossler",
]

Start = Sequence[float] | Array | None


def _generate(name: str, arguments: dict[str, Any]) -> Array:
    settings = plain(arguments)
    rows: Array = _core.generate(name, settings.pop("steps"), settings).take_rows()
    return rows


@suggesting
def lorenz(
    steps: int,
    dt: float = 0.02,
    seed: int = 0,
    *,
    sigma: float = 10.0,
    rho: float = 28.0,
    beta: float = 8 / 3,
    initial: Start = None,
) -> Array:
    """The Lorenz system (x, y, z). Each step is right to rounding, for any `dt`.

    >>> lorenz(1000).shape
    (1000, 3)
    """
    return _generate("lorenz", locals())


@suggesting
def rossler(
    steps: int,
    dt: float = 0.1,
    seed: int = 0,
    *,
    a: float = 0.2,
    b: float = 0.2,
    c: float = 5.7,
    initial: Start = None,
) -> Array:
    """The Rössler system, (−y − z, x + a y, b + z (x − c)), right to rounding."""
    return _generate("rossler", locals())


@suggesting
def lorenz96(
    steps: int,
    dt: float = 0.05,
    seed: int = 0,
    *,
    variables: int = 40,
    forcing: float = 8.0,
    initial: Start = None,
) -> Array:
    """x_i' = (x_{i+1} − x_{i−2}) x_{i−1} − x_i + F on a ring, right to rounding."""
    return _generate("lorenz96", locals())


@suggesting
def mackey_glass(
    steps: int,
    dt: float = 1.0,
    seed: int = 0,
    *,
    delay: float = 17.0,
    beta: float = 0.2,
    gamma: float = 0.1,
    power: float = 10.0,
    initial: float | None = None,
) -> Array:
    """x' = β x(t − τ) / (1 + x(t − τ)ⁿ) − γ x. `initial` is also the value at all earlier times."""
    return _generate("mackey_glass", locals())


@suggesting
def kuramoto_sivashinsky(
    steps: int,
    dt: float = 0.25,
    seed: int = 0,
    *,
    length: float = 22.0,
    points: int = 64,
    initial: Start = None,
) -> Array:
    """u_t = −u u_x − u_xx − u_xxxx on a periodic domain, with a column for each point."""
    return _generate("kuramoto_sivashinsky", locals())


@suggesting
def henon(
    steps: int, seed: int = 0, *, a: float = 1.4, b: float = 0.3, initial: Start = None
) -> Array:
    """The Hénon map, (x, y) ← (1 − a x² + y, b x)."""
    return _generate("henon", locals())


@suggesting
def narma(
    steps: int,
    seed: int = 0,
    *,
    order: int = 10,
    a: float = 0.3,
    b: float = 0.05,
    c: float = 1.5,
    d: float = 0.1,
) -> Array:
    """An input u, uniform on (0, 0.5), beside the target y that it determines.

    y_t = a y_{t−1} + b y_{t−1} (y_{t−1} + ... + y_{t−n}) + c u_{t−n+1} u_t + d. Where a rare run of
    inputs would send y to infinity, those inputs are drawn again.
    """
    return _generate("narma", locals())
