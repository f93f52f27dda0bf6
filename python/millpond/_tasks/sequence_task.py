"""What the estimators that give one answer to each sequence share."""

from typing import Any, Literal

import numpy as np

from .._base.arrays import Array
from .._data.door import as_values
from .._data.sequences import as_sequences
from .._reservoirs.multiscale import Multiscale
from .estimator import Predictor

Pooling = Literal["auto", "statistics", "segments", "last"]


class SequenceTask(Predictor):
    _usual_reservoir = Multiscale

    def _sequences(self, given: Any) -> list[Array]:
        if self.n_features_in_ > 1 and isinstance(given, np.ndarray) and given.ndim == 2:
            raise ValueError(
                f"each sequence needs {self.n_features_in_} channels, and a 2-D array holds "
                "sequences of one; if it is one sequence, put it in a list"
            )
        return as_sequences(given, self._form("inputs"), self._notes.get("steps")).arrays


def weights_of(sample_weight: Any) -> list[float]:
    if sample_weight is None:
        return []
    return list(as_values("sample_weight", sample_weight).ravel().tolist())
