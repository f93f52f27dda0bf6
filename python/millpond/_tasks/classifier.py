import warnings
from collections.abc import Hashable, Sequence
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import ClassifierMixin
from sklearn.exceptions import DataConversionWarning

from .. import _core
from .._base.arrays import Array
from .._base.options import suggesting
from .._data.door import Data, as_values
from .._data.sequences import as_labels, as_sequences
from .._reservoirs.reservoir import Reservoir
from .estimator import Predictor, require_answers
from .readout import Ridge

Labels = Sequence[Hashable] | Data


class Classifier(ClassifierMixin, Predictor):
    """Gives one label to each sequence. It is a scikit-learn estimator.

    Sequences are a list of (time, channels) arrays, which may differ in length, or one array whose
    first axis counts them. Labels may be of any type; to be saved, they must be text or numbers.

    Args:
        reservoir: Any reservoir; by default `ESN()`.
        ridge: "auto" chooses it by leave-one-out cross-validation.
        pooling: How a sequence's features become one row: their mean over each of `segments`
            equal parts, or those of the "last" step.
        standardise, include_inputs, include_squares: As in `Forecaster`.
        fill_gaps: Take NaN as a missing value, and bridge it with a straight line.

    >>> waves = [np.sin(speed * np.arange(20 + n)) for speed in (0.3, 0.9) for n in range(10)]
    >>> model = Classifier().fit(waves, ["slow"] * 10 + ["fast"] * 10)
    >>> model.predict([np.sin(0.9 * np.arange(25))]).tolist()
    ['fast']
    """

    _core_class = _core.Classifier

    @suggesting
    def __init__(
        self,
        reservoir: Reservoir | None = None,
        ridge: Ridge = "auto",
        *,
        pooling: Literal["segments", "last"] = "segments",
        segments: int = 3,
        standardise: bool = True,
        include_inputs: bool = False,
        include_squares: bool = False,
        fill_gaps: bool = False,
    ) -> None:
        self._keep_parameters(locals())

    def fit(self, X: Data | Sequence[Data], y: Labels, sample_weight: Data | None = None) -> Self:
        """From the sequences X to the labels y. A weight says how many times a sequence counts."""
        *data, notes = self._training_data(X, y)
        weights = (
            []
            if sample_weight is None
            else as_values("sample_weight", sample_weight).ravel().tolist()
        )
        self._core, self._notes = self._unfitted().fitted_to(*data, weights), notes
        return self

    def predict(self, X: Data | Sequence[Data]) -> NDArray[Any]:
        likeliest = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[likeliest])

    def predict_proba(self, X: Data | Sequence[Data]) -> Array:
        """(sequences, classes), in the order of `classes_`."""
        core = self._fitted()
        found = as_sequences(X, self._form("inputs"), self._notes.get("steps"))
        chances: Array = core.probabilities(found.arrays)
        return chances

    def score(
        self, X: Data | Sequence[Data], y: Labels, sample_weight: Data | None = None
    ) -> float:
        """The share of the sequences that get their own label."""
        pairs = zip(self.predict(X), as_labels(y, X), strict=True)
        weights = (
            None if sample_weight is None else as_values("sample_weight", sample_weight).ravel()
        )
        return float(np.average([ours == theirs for ours, theirs in pairs], weights=weights))

    @property
    def classes_(self) -> NDArray[Any]:
        count = self._fitted().readout().weights().shape[1]
        classes = self._notes.get("classes") or list(range(count))
        classes = [tuple(label) if isinstance(label, list) else label for label in classes]
        is_plain = len({type(label) for label in classes}) == 1 and np.isscalar(classes[0])
        return np.array(classes) if is_plain else np.fromiter(classes, object)

    def _training_data(
        self, sequences: Any, labels: Any
    ) -> tuple[list[Array], list[int], dict[str, Any]]:
        require_answers(labels)
        found = as_sequences(sequences)
        given = as_labels(labels, sequences)
        if getattr(labels, "shape", ())[1:] == (1,):
            warnings.warn(
                "A column-vector y was passed when a 1d array was expected",
                DataConversionWarning,
                3,
            )
        measured = [label for label in given if isinstance(label, float) and not label.is_integer()]
        if len(set(measured)) > max(len(given) / 2, 2) or np.isinf(measured).any():
            raise ValueError(
                f"Unknown label type: continuous. The label {measured[0]} looks like a measurement"
            )
        try:
            classes = sorted(set(given))
        except TypeError:  # labels that have no order
            classes = sorted(set(given), key=repr)
        numbers = {label: number for number, label in enumerate(classes)}
        notes = {"inputs": found.form.to_notes(), "steps": found.steps, "classes": classes}
        return found.arrays, [numbers[label] for label in given], notes
