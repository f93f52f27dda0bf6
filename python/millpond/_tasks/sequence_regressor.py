from collections.abc import Sequence
from typing import Literal, Self

import numpy as np
from sklearn.base import RegressorMixin
from sklearn.utils import Tags

from .. import _core
from .._base.arrays import Array
from .._base.options import suggesting
from .._data.door import Data
from .._data.sequences import as_sequences, as_targets
from .._reservoirs.reservoir import Reservoir
from .estimator import require_answers
from .readout import Ridge
from .sequence_task import Pooling, SequenceTask, weights_of


class SequenceRegressor(RegressorMixin, SequenceTask):
    """Gives one number, or row of them, to each sequence. It is a scikit-learn estimator.

    Its sequences, options and features are those of `Classifier`.

    >>> speeds = np.linspace(0.2, 1, 40)
    >>> model = SequenceRegressor().fit([np.sin(s * np.arange(60)) for s in speeds], speeds)
    >>> model.predict([np.sin(0.5 * np.arange(60))]).round(1)
    array([0.5])
    """

    _core_class = _core.SequenceRegressor

    @suggesting
    def __init__(
        self,
        reservoir: Reservoir | None = None,
        ridge: Ridge = "auto",
        *,
        pooling: Pooling = "auto",
        segments: int = 3,
        standardise: bool = True,
        include_inputs: bool = False,
        include_squares: bool = False,
        fill_gaps: bool | Literal["auto"] = "auto",
    ) -> None:
        self._keep_parameters(locals())

    def fit(self, X: Data | Sequence[Data], y: Data, sample_weight: Data | None = None) -> Self:
        """From the sequences X to y, which has a number or a row for each."""
        require_answers(y)
        found, targets = as_sequences(X), as_targets(y, X)
        self._core = self._unfitted().fitted_to(
            found.arrays, targets.values, weights_of(sample_weight)
        )
        self._notes = {
            "inputs": found.form.to_notes(),
            "steps": found.steps,
            "targets": targets.form.to_notes(),
        }
        return self

    def predict(self, X: Data | Sequence[Data]) -> Array:
        """A number for each sequence if the targets were 1-D, or else a row."""
        rows: Array = self._fitted().predict(self._sequences(X))
        return rows[:, 0] if self._form("targets").is_flat else rows

    def score(self, X: Data | Sequence[Data], y: Data, sample_weight: Data | None = None) -> float:
        """R², as a mean over the targets."""
        predicted = self._fitted().predict(self._sequences(X))
        truth = as_targets(y, X, self._form("targets")).values
        counts = np.reshape(weights_of(sample_weight) or [1.0] * len(truth), (-1, 1))
        return float(_core.r_squared(predicted, truth, counts))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = True
        return tags
