from collections.abc import Callable
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from .. import _core
from .._base.arrays import Array, as_floats
from .._base.settings import plain


class Activation:
    """An activation function as data: a name, parameters and an optional bound.

    With a bound B, f(x) becomes f(clip(x, -B, B)). Wherever an activation is wanted, its text
    form will do as well.

    >>> f = Activation("swish", beta=0.6, bound=5)
    >>> f == Activation("swish(beta=0.6, bound=5)")
    True
    >>> f(0.0), f.derivative(0.0)
    (0.0, 0.5)
    """

    def __init__(
        self, name: "str | Activation | dict[str, Any]" = "tanh", **parameters: float | None
    ) -> None:
        if callable(name) and not isinstance(name, Activation):
            raise TypeError("to use a function, wrap it in Activation.from_function(f, low, high)")
        self._core = _core.Activation.from_value(plain(name, "activation")).with_parameters(
            plain(parameters)
        )

    @classmethod
    def from_function(
        cls, function: Callable[[float], float], low: float, high: float, tolerance: float = 1e-10
    ) -> Self:
        """Fit piecewise polynomials to a function on [low, high]; inputs outside are clipped.

        The result is data: it is saved with a model, and `function` is not called again.

        Raises:
            ValueError: The fit is off by more than `tolerance` times the function's largest value.

        >>> import math
        >>> round(Activation.from_function(math.atan, -4, 4)(1.0) * 4, 12)
        3.14159265359
        """
        return cls(
            _core.Activation.from_function(
                lambda x: float(function(x)), low, high, tolerance
            ).to_value()
        )

    @staticmethod
    def names() -> list[str]:
        """The built-in names. The first 16 are those of the activation study."""
        return list(_core.Activation.names())

    @property
    def name(self) -> str:
        return str(self._core.name())

    @property
    def parameters(self) -> dict[str, float]:
        """Every parameter by name, and the bound if there is one."""
        return dict(self._core.parameters())

    def __call__(self, x: ArrayLike) -> Array | float:
        """f(x), in the shape of x. For rrelu it uses the mean slope."""
        return _elementwise(self._core.values, x)

    def derivative(self, x: ArrayLike, order: int = 1) -> Array | float:
        """The first or second derivative. It is 0 outside the bound."""
        return _elementwise(self._core.derivative, x, order)

    def curvature(self, x: ArrayLike) -> Array | float:
        """|f''| / (1 + f'²)^1.5."""
        return _elementwise(self._core.curvature, x)

    def _to_value(self) -> Any:
        return self._core.to_value()

    def _identity(self) -> tuple[str, bytes]:
        value = self._to_value()
        return str(self), b"" if isinstance(value, str) else value["coefficients"].tobytes()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Activation) and self._identity() == other._identity()

    def __hash__(self) -> int:
        return hash(self._identity())

    def __str__(self) -> str:
        return str(self._core.to_string())

    def __repr__(self) -> str:
        return f"Activation({str(self)!r})"

    def __reduce__(self) -> tuple[type[Self], tuple[Any]]:
        return type(self), (self._to_value(),)


def _elementwise(function: Any, x: ArrayLike, *arguments: Any) -> Array | float:
    points = as_floats("x", x)
    values = function(points.reshape(1, -1), *arguments).reshape(points.shape)
    return float(values) if np.ndim(x) == 0 else values
