"""Generators of the field's benchmark series. Each returns a (steps, channels) array.

Where `initial` is given it is row 0. Otherwise the seed picks a start, and the approach to the
attractor is dropped.
"""

from collections.abc import Sequence
from typing import Any

from . import _core
from ._convert import Array, plain
from ._options import suggesting

__all__ = ["lorenz"]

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
