from collections.abc import Callable
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from .. import _core
from .._base.arrays import Array, as_floats, as_row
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
        self._core = _core.Activation.from_value(plain(name, "activation")).with_parameters(
            plain(parameters)
        )

    @classmethod
    def from_function(
        cls,
        function: Callable[[float], float],
        low: float,
        high: float,
        tolerance: float = 1e-10,
        *,
        name: str | None = None,
    ) -> Self:
        """Fit piecewise polynomials to a function on [low, high]; inputs outside are clipped.

        The result is data: it is saved with a model, and `function` is not called again. Tables,
        plots and files call it by `name`, or else by the function's own.

        Raises:
            ValueError: The fit is off by more than `tolerance` times the function's largest value.

        >>> import math
        >>> round(Activation.from_function(math.atan, -4, 4)(1.0) * 4, 12)
        3.14159265359
        """
        fitted = _core.Activation.from_function(lambda x: float(function(x)), low, high, tolerance)
        if name is None:
            name = getattr(function, "__name__", "custom").replace("<lambda>", "custom")
        return cls(fitted.named(plain(name, "name")).to_value())

    @classmethod
    def from_samples(cls, x: ArrayLike, y: ArrayLike, name: str = "measured") -> Self:
        """A smooth curve through noisy measurements; inputs beyond them are clipped.

        They may come in any order, and repeat. The data set how smooth the curve is. Pairs with a
        NaN, and lone readings far off the curve, are left out.

        >>> x = np.linspace(-3, 3, 200)
        >>> y = np.tanh(x) + np.random.default_rng(0).normal(0, 0.01, 200)
        >>> round(Activation.from_samples(x, y, name="diode")(1.0), 2)
        0.76
        """
        fitted = _core.Activation.from_samples(as_row("x", x), as_row("y", y))
        return cls(fitted.named(name).to_value())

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

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Activation) and bool(self._core.equals(other._core))

    def __hash__(self) -> int:
        return hash(str(self))

    def __str__(self) -> str:
        return str(self._core.to_string())

    def __repr__(self) -> str:
        is_custom = isinstance(self._to_value(), dict)
        return f"<the activation {self.name!r}>" if is_custom else f"Activation({str(self)!r})"

    def __reduce__(self) -> tuple[type[Self], tuple[Any]]:
        return type(self), (self._to_value(),)


def as_given(stored: Any) -> Any:
    """A stored `activation` setting as a user would give it: text, an object, or a list of them."""
    if isinstance(stored, list):
        return [as_given(item) for item in stored]
    return Activation(stored) if isinstance(stored, dict) else stored


def _elementwise(function: Any, x: ArrayLike, *arguments: Any) -> Array | float:
    points = as_floats("x", x)
    values = function(points.reshape(1, -1), *arguments).reshape(points.shape)
    return float(values) if np.ndim(x) == 0 else values
