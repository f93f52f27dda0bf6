"""A user's imperfect model. A file holds no code, so it travels beside one."""

from collections.abc import Callable
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from .._base.arrays import Array
from .._base.storage import Storable

Physics = Callable[[Array], ArrayLike]


class Hybrid(Storable):
    """A forecaster or its stream, which may have been given physics."""

    _physics: Physics | None = None

    def _give_physics(self, physics: Physics | None) -> Self:
        if physics is None:
            return self
        if not callable(physics):
            raise TypeError(f"physics must be a function of a row, got {physics!r}")

        def step(row: Array, count: int) -> Array:
            predicted = np.array(physics(row[0].copy()), np.float64, ndmin=1)
            if predicted.shape != (count,):
                raise ValueError(
                    f"physics must give the {count} columns that are forecast, got the shape "
                    f"{predicted.shape}"
                )
            return predicted[None]

        self._core, self._physics = self._core.with_physics(step), physics
        return self

    def __reduce_ex__(self, protocol: Any) -> Any:
        return (*super().__reduce_ex__(protocol), self._physics and {"physics": self._physics})

    def __setstate__(self, state: dict[str, Physics]) -> None:
        self._give_physics(state["physics"])
