from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from .. import _core
from .._base.options import suggesting
from .._base.storage import Storable
from .._data.convert import Array, as_matrix, plain

Ridge = float | Literal["auto"]
Solver = Literal["stable", "normal"]


class Readout(Storable):
    """A linear map from features to outputs, from `fit_readout`."""

    _core_class = _core.Readout

    @property
    def weights(self) -> Array:
        """(features, outputs)"""
        weights: Array = self._core.weights()
        return weights

    @property
    def intercept(self) -> Array:
        return np.array(self._core.intercept())

    @property
    def ridge(self) -> float:
        """The ridge that it was fitted with."""
        return float(self._core.ridge())

    def predict(self, states: ArrayLike) -> Array:
        """states @ weights + intercept"""
        predictions: Array = self._core.predict(as_matrix("states", states))
        return predictions


@suggesting
def fit_readout(
    states: ArrayLike,
    targets: ArrayLike,
    ridge: Ridge = "auto",
    *,
    intercept: bool = True,
    solver: Solver = "stable",
) -> Readout:
    """Minimise ‖XW + b − Y‖² + ridge ‖W‖². Rows with a NaN among their targets are left out.

    Args:
        ridge: Not divided by the number of rows. "auto" chooses it on the last fifth of the
            rows, then fits them all.
        intercept: Fit b, which is never penalised.
        solver: "stable" is as accurate as an SVD at any ridge, 0 included. "normal" solves the
            normal equations, and loses half the digits.

    >>> readout = fit_readout([0, 1, 2, 3], [1, 3, 5, 7], ridge=0)
    >>> readout.weights.round(9), readout.intercept.round(9)
    (array([[2.]]), array([1.]))
    """
    settings = plain({"ridge": ridge, "intercept": intercept, "solver": solver})
    return Readout._wrap(
        _core.fit_readout(as_matrix("states", states), as_matrix("targets", targets), settings)
    )
