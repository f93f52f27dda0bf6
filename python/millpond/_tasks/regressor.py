from collections.abc import Sequence
from typing import Any, Literal, Self

import numpy as np
from sklearn.base import RegressorMixin

from .. import _core
from .._base.arrays import Array
from .._base.options import suggesting
from .._data.door import Data, as_tables, paired, several
from .._data.form import Form
from .._reservoirs.reservoir import Reservoir
from .estimator import Estimator
from .readout import Ridge, Solver


class Regressor(RegressorMixin, Estimator):
    """Maps a sequence to a sequence, row for row. It is a scikit-learn estimator.

    Inputs are one (time, channels) array or a list of them, each starting from the zero state.
    Rows with a NaN among their targets stay out of the fit. Frames are matched by their column
    names and their times.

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

    def fit(self, inputs: Data | Sequence[Data], targets: Data | Sequence[Data]) -> Self:
        *data, notes = self._training_data(inputs, targets)
        self._core, self._notes = self._unfitted().fitted_to(*data), notes
        return self

    def partial_fit(self, inputs: Data, targets: Data) -> Self:
        """Add the next piece of one sequence. The model is then that of `fit` on all the pieces.

        With a ridge, a warm-up and `standardise=False`, memory stays flat. Otherwise the pieces
        are kept, since each one changes how the earlier ones count.
        """
        known = self._notes if self._core else {}
        (sources, *_), (wanted, *_), notes = self._training_data(
            [inputs], [targets], known, listed=True
        )
        self._core = (self._core or self._unfitted()).with_piece(sources, wanted)
        self._notes = known or notes
        return self

    def predict(self, inputs: Data | Sequence[Data]) -> Any:
        """A row for each input row, in the form that the targets had."""
        core, items = self._fitted(), several("inputs", inputs)
        tables = as_tables("inputs", items or [inputs], self._form("inputs"), keep="numbers")
        outputs = core.predict([table.values for table in tables])
        form = self._form("targets")
        shaped = [table.beside(rows, form) for table, rows in zip(tables, outputs, strict=True)]
        return shaped if items else shaped[0]

    def score(self, inputs: Data | Sequence[Data], targets: Data | Sequence[Data]) -> float:
        """R² over the rows that have targets."""
        core = self._fitted()
        sources, wanted, _ = self._training_data(inputs, targets, self._notes)
        predicted, truth = np.vstack(core.predict(sources)), np.vstack(wanted)
        if len(predicted) != len(truth):
            raise ValueError(f"targets must have {len(predicted)} rows, got {len(truth)}")
        known = ~np.isnan(truth).any(axis=1)
        return float(_core.r_squared(predicted[known], truth[known]))

    def _training_data(
        self, inputs: Any, targets: Any, known: dict[str, Any] | None = None, listed: bool = False
    ) -> tuple[list[Array], list[Array], dict[str, Any]]:
        """With notes of their forms. Columns are matched to those of any `known` notes."""
        items = inputs if listed else several("inputs", inputs)
        like = {name: Form.from_notes((known or {}).get(name)) for name in ("inputs", "targets")}
        sources = as_tables("inputs", items or [inputs], like["inputs"], keep="numbers")
        wanted = as_tables("targets", list(targets) if items else [targets], like["targets"])
        if len(sources) != len(wanted):
            raise ValueError(
                f"there are {len(sources)} sequences of inputs, but {len(wanted)} of targets"
            )
        pairs = [
            paired(("inputs", "targets"), *pair, gaps=True)
            for pair in zip(sources, wanted, strict=True)
        ]
        notes = {"inputs": sources[0].form.to_notes(), "targets": wanted[0].form.to_notes()}
        return [table.values for table, _ in pairs], [rows for _, rows in pairs], notes
