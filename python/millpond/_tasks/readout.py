import dataclasses
from typing import Any, Literal, Self

import numpy as np

from .. import _core
from .._base.arrays import Array
from .._base.options import suggesting
from .._base.settings import plain
from .._base.storage import Storable
from .._data.door import Data, as_table, paired
from .._data.form import Form, Rows

Ridge = float | Literal["auto"]
Solver = Literal["stable", "normal"]


class Readout(Storable):
    """A linear map from features to outputs, from `fit_readout`."""

    _core_class = _core.Readout
    _states = _targets = Form()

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

    def predict(self, states: Data) -> Rows:
        """states @ weights + intercept"""
        table = as_table("states", states, self._states, keep="numbers")
        return table.beside(self._core.predict(table.values), self._targets)

    def _to_file(self) -> Any:
        return self._core.to_file(
            plain({"states": self._states.to_notes(), "targets": self._targets.to_notes()})
        )

    @classmethod
    def _from_file(cls, file: Any) -> Self:
        readout = super()._from_file(file)
        readout._states, readout._targets = (
            Form.from_notes((file.notes or {}).get(name)) for name in ("states", "targets")
        )
        return readout


@suggesting
def fit_readout(
    states: Data,
    targets: Data,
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
    wanted = as_table("targets", targets)
    table, rows = paired(
        ("states", "targets"), as_table("states", states, keep="numbers"), wanted, gaps=True
    )
    readout = Readout._wrap(_core.fit_readout(table.values, rows, settings))
    readout._states, readout._targets = table.form, dataclasses.replace(wanted.form, is_flat=False)
    return readout
