from collections.abc import Sequence
from typing import Literal, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import TransformerMixin

from .. import _core
from .._base.arrays import Array
from .._base.options import suggesting
from .._data.door import Data
from .._data.sequences import as_sequences
from .._reservoirs.reservoir import Reservoir
from .estimator import Estimator


class ReservoirTransformer(TransformerMixin, Estimator):
    """A reservoir's features, for any scikit-learn estimator to be put on.

    Args:
        reservoir: Any reservoir; by default `ESN()`.
        pooling: With None, the data is one (time, channels) series and each row gets its features.
            Otherwise it is many sequences, and each gets one row, as in `Classifier`.
        segments, standardise, include_inputs, include_squares, fill_gaps: As in `Classifier`.

    >>> import millpond as mp
    >>> from sklearn.linear_model import Ridge
    >>> from sklearn.pipeline import make_pipeline
    >>> u = np.random.default_rng(0).normal(size=(500, 1))
    >>> model = make_pipeline(ReservoirTransformer(mp.ESN(50)), Ridge(1e-3))
    >>> model.fit(u, np.roll(u, 1)).score(u, np.roll(u, 1)) > 0.99
    True
    """

    _core_class = _core.Features

    @suggesting
    def __init__(
        self,
        reservoir: Reservoir | None = None,
        *,
        pooling: Literal["statistics", "segments", "last"] | None = None,
        segments: int = 3,
        standardise: bool = True,
        include_inputs: bool = False,
        include_squares: bool = False,
        fill_gaps: bool = False,
    ) -> None:
        self._keep_parameters(locals())

    def fit(self, X: Data | Sequence[Data], y: object = None) -> Self:
        if self.pooling:
            arrays, form, steps = as_sequences(X)
        else:
            table = self._inputs(X)
            arrays, form, steps = [table.values], table.form, None
        self._core = self._unfitted().fitted_to(arrays)
        self._notes = {"inputs": form.to_notes(), "steps": steps}
        return self

    def transform(self, X: Data | Sequence[Data]) -> Array:
        core = self._fitted()
        if self.pooling:
            return np.asarray(
                core.pooled(as_sequences(X, self._form("inputs"), self._notes["steps"]).arrays)
            )
        table = self._inputs(X, self._notes)
        return table.as_they_came(core.steps(table.values))

    def get_feature_names_out(
        self, input_features: Sequence[str] | None = None
    ) -> NDArray[np.object_]:
        return np.array([f"feature{k}" for k in range(self._fitted().features())], dtype=object)
