from typing import Any, Literal, Self

import numpy as np
from sklearn.base import RegressorMixin

from .. import _core
from .._base.options import suggesting
from .._data.convert import Array, as_matrices, is_pandas, several
from .._data.labels import storable_name
from .._reservoirs.reservoir import Reservoir
from .estimator import Estimator, column_names, matched
from .readout import Ridge, Solver


class Regressor(RegressorMixin, Estimator):
    """Maps a sequence to a sequence, row for row. It is a scikit-learn estimator.

    Inputs are one (time, channels) array or a list of them, each starting from the zero state.
    Rows with a NaN among their targets stay out of the fit.

    Args:
        reservoir: Any reservoir; by default `ESN()`.
        ridge: "auto" chooses it on the last fifth of the rows, then fits them all.
        warmup: Steps at the start of each sequence that stay out of the fit. "auto" takes a
            tenth, up to 200.
        feedback: The reservoir also reads the last output: the target in training, and its own
            after that.
        standardise, include_inputs, include_squares, noise, intercept, solver, seed: As in
            `Forecaster`.

    >>> import millpond as mp
    >>> u, y = mp.systems.narma(4000).T
    >>> model = Regressor(mp.ESN(spectral_radius=0.9, input_scaling=0.1)).fit(u[:3000], y[:3000])
    >>> mp.measures.nrmse(model.predict(u)[3000:], y[3000:]) < 0.3
    True
    """

    _core_class = _core.Regressor

    @suggesting
    def __init__(
        self,
        reservoir: Reservoir | None = None,
        ridge: Ridge = "auto",
        *,
        warmup: int | Literal["auto"] = "auto",
        standardise: bool = True,
        include_inputs: bool = False,
        include_squares: bool = False,
        feedback: bool = False,
        noise: float = 0.0,
        intercept: bool = True,
        solver: Solver = "stable",
        seed: int = 0,
    ) -> None:
        self._keep_parameters(locals())

    def fit(self, inputs: Any, targets: Any) -> Self:
        *data, notes = self._training_data(inputs, targets)
        self._core, self._notes = self._unfitted().fitted_to(*data), notes
        return self

    def partial_fit(self, inputs: Any, targets: Any) -> Self:
        """Add the next piece of one sequence. The model is then that of `fit` on all the pieces.

        With a ridge, a warm-up and `standardise=False`, memory stays flat. Otherwise the pieces
        are kept, since each one changes how the earlier ones count.
        """
        notes = self._notes if self._core else self._training_data(inputs, targets)[2]
        piece = matched("inputs", [inputs], notes.get("inputs")) + matched(
            "targets", [targets], notes.get("targets")
        )
        self._core, self._notes = (self._core or self._unfitted()).with_piece(*piece), notes
        return self

    def predict(self, inputs: Any) -> Any:
        """A row for each input row, in the form that the targets had."""
        core, tables = self._fitted(), several("inputs", inputs)
        outputs = core.predict(matched("inputs", tables or [inputs], self._notes.get("inputs")))
        shaped = [
            self._like_targets(rows, table)
            for rows, table in zip(outputs, tables or [inputs], strict=True)
        ]
        return shaped if tables else shaped[0]

    def score(self, inputs: Any, targets: Any) -> float:
        """R² over the rows that have targets."""
        predicted, truth = (
            np.vstack(as_matrices("targets", rows)) for rows in (self.predict(inputs), targets)
        )
        known = ~np.isnan(truth).any(axis=1)
        return float(_core.r_squared(predicted[known], truth[known]))

    def _training_data(
        self, inputs: Any, targets: Any
    ) -> tuple[list[Array], list[Array], dict[str, Any]]:
        sources = several("inputs", inputs)
        sources, wanted = (sources, list(targets)) if sources else ([inputs], [targets])
        first = wanted[0] if wanted else []
        notes = {
            "inputs": column_names(sources[0]),
            "targets": column_names(first),
            "is_flat": np.ndim(first) == 1,
            "name": storable_name(getattr(first, "name", None)) if np.ndim(first) == 1 else None,
        }
        return (
            matched("inputs", sources, column_names(sources[0])),
            matched("targets", wanted, column_names(first)),
            notes,
        )

    def _like_targets(self, rows: Array, inputs: Any) -> Any:
        is_flat = self._notes.get("is_flat")
        if not is_pandas(inputs):
            return rows[:, 0] if is_flat else rows
        import pandas as pd

        if is_flat:
            return pd.Series(rows[:, 0], inputs.index, name=self._notes["name"])
        return pd.DataFrame(rows, inputs.index, self._notes.get("targets"))
