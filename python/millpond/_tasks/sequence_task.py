"""What the estimators that give one answer to each sequence share."""

from typing import Any, Literal

from .._base.arrays import Array
from .._data.door import as_values
from .._data.sequences import as_sequences
from .._reservoirs.multiscale import Multiscale
from .estimator import Predictor

Pooling = Literal["auto", "statistics", "segments", "last"]


class SequenceTask(Predictor):
    _usual_reservoir = Multiscale

    def _sequences(self, given: Any) -> list[Array]:
        self._fitted()
        return as_sequences(given, self._form("inputs"), self._notes.get("steps")).arrays


def weights_of(sample_weight: Any) -> list[float]:
    if sample_weight is None:
        return []
    return list(as_values("sample_weight", sample_weight).ravel().tolist())
