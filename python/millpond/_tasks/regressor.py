from collections.abc import Sequence
from typing import Any, Literal, Self, overload

import numpy as np
from sklearn.base import RegressorMixin
from sklearn.utils import Tags

from .. import _core
from .._base.arrays import Array
from .._base.options import suggesting
from .._data.door import Data, as_tables, paired, several
from .._data.form import Form, Rows
from .._reservoirs.reservoir import Reservoir
from .estimator import Predictor, require_answers
from .readout import Ridge, Solver
from .regression_stream import RegressionStream

Sequences = Data | Sequence[Data]


class Regressor(RegressorMixin, Predictor):
    """Maps a sequence to a sequence, row for row. It is a scikit-learn estimator.

    Inputs are one (time, channels) array or a list of them, each starting afresh.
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

    def fit(self, X: Sequences, y: Sequences, sample_weight: Sequences | None = None) -> Self:
        """From the inputs X to the targets y. A row's weight multiplies its squared error."""
        *data, notes = self._training_data(X, y, sample_weight)
        self._core, self._notes = self._unfitted().fitted_to(*data), notes
        return self

    def partial_fit(self, X: Data, y: Data) -> Self:
        """Add the next piece of one sequence. The model is then that of `fit` on all the pieces.

        With a ridge, a warm-up and `standardise=False`, memory stays flat. Otherwise the pieces
        are kept, since each one changes how the earlier ones count.
        """
        known = self._notes if self._core else None
        (sources,), (wanted,), _, notes = self._training_data(X, y, None, known, is_one=True)
        self._core = (self._core or self._unfitted()).with_piece(sources, wanted)
        self._notes = known or notes
        return self

    @overload
    def predict(self, X: list[Data]) -> list[Rows]: ...  # type: ignore[overload-overlap]
    @overload
    def predict(self, X: Sequences) -> Rows: ...
    def predict(self, X: Sequences) -> Rows | list[Rows]:
        """A row for each input row, in the form that the targets had; a list for a list."""
        core, items = self._fitted(), several("inputs", X)
        tables = [self._inputs(item, self._notes) for item in items or [X]]
        outputs = core.predict([table.values for table in tables])
        form = self._form("targets")
        shaped = [table.beside(rows, form) for table, rows in zip(tables, outputs, strict=True)]
        return shaped if items else shaped[0]

    def stream(self, history: Data | None = None) -> RegressionStream:
        """Its place at the start of a sequence, or after the inputs in `history`."""
        live = RegressionStream._wrap(self._fitted().stream())
        live._forms = {"input": self._form("inputs"), "target": self._form("targets")}
        if history is not None:
            live.run(history)
        return live

    def score(self, X: Sequences, y: Sequences, sample_weight: Sequences | None = None) -> float:
        """R² over the rows that have targets."""
        core = self._fitted()
        sources, wanted, weights, _ = self._training_data(X, y, sample_weight, self._notes)
        predicted, truth = np.vstack(core.predict(sources)), np.vstack(wanted)
        counts = np.vstack(weights) if weights else np.ones((len(truth), 1))
        if not len(predicted) == len(truth) == len(counts):
            raise ValueError(f"y and any sample_weight must have {len(predicted)} rows")
        known = ~np.isnan(truth).any(axis=1)
        return float(_core.r_squared(predicted[known], truth[known], counts[known]))

    def _training_data(
        self,
        inputs: Any,
        targets: Any,
        weights: Any,
        known: dict[str, Any] | None = None,
        is_one: bool = False,
    ) -> tuple[list[Array], list[Array], list[Array], dict[str, Any]]:
        """With notes of their forms. Columns are matched to those of any `known` notes."""
        require_answers(targets)
        items = None if is_one else several("inputs", inputs)
        sources = (
            [self._inputs(item, known) for item in items or [inputs]]
            if known or not items
            else as_tables("inputs", items, keep="numbers")
        )

        def beside(name: str, given: Any, like: Form | None) -> tuple[list[Array], Form]:
            tables = as_tables(name, list(given) if items else [given], like)
            if len(tables) != len(sources):
                raise ValueError(
                    f"there are {len(sources)} sequences of inputs, but {len(tables)} of {name}"
                )
            pairs = [
                paired(("inputs", name), *pair, gaps=name == "targets")
                for pair in zip(sources, tables, strict=True)
            ]
            sources[:] = [table for table, _ in pairs]
            return [rows for _, rows in pairs], tables[0].form

        wanted, form = beside("targets", targets, Form.from_notes((known or {}).get("targets")))
        counts = [] if weights is None else beside("sample_weight", weights, None)[0]
        notes = {"inputs": sources[0].form.to_notes(), "targets": form.to_notes()}
        return [table.values for table in sources], wanted, counts, notes

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = True
        return tags
