import warnings
from collections.abc import Hashable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import ClassifierMixin
from sklearn.exceptions import DataConversionWarning
from sklearn.utils.class_weight import compute_class_weight

from .. import _core
from .._base.arrays import Array
from .._base.options import suggesting
from .._data.door import Data
from .._data.sequences import as_labels, as_sequences
from .._reservoirs.reservoir import Reservoir
from .estimator import require_answers
from .readout import Ridge
from .sequence_task import Pooling, SequenceTask, weights_of

if TYPE_CHECKING:
    import pandas as pd

Labels = Sequence[Hashable] | Data


class Classifier(ClassifierMixin, SequenceTask):
    """Gives one label to each sequence. It is a scikit-learn estimator.

    Sequences are a list of (time, channels) arrays, which may differ in length, or one array whose
    first axis counts them. Labels may be of any type; to be saved, they must be text or numbers.

    Args:
        reservoir: Any reservoir; by default `Multiscale()`.
        ridge: "auto" chooses it by leave-one-out cross-validation.
        pooling: How a sequence's features become one row: the "statistics" of a `Multiscale`; the
            mean over each of `segments` equal parts; or those of the "last" step. "auto" is the
            first where it applies, and otherwise the second.
        standardise, include_inputs, include_squares: As in `Forecaster`.
        fill_gaps: Take NaN as a missing value, and bridge it with a straight line. "auto" does
            for a `Multiscale`.
        class_weight: A weight for each label, or "balanced" to make all classes count alike.
            Probabilities are then those of a world with classes in such proportions.

    >>> waves = [np.sin(speed * np.arange(20 + n)) for speed in (0.3, 0.9) for n in range(10)]
    >>> model = Classifier().fit(waves, ["slow"] * 10 + ["fast"] * 10)
    >>> model.predict([np.sin(0.9 * np.arange(25))]).tolist()
    ['fast']
    """

    _core_class = _core.Classifier
    class_weight: Any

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
        class_weight: Mapping[Any, float] | Literal["balanced"] | None = None,
    ) -> None:
        self._keep_parameters(locals())

    def fit(self, X: Data | Sequence[Data], y: Labels, sample_weight: Data | None = None) -> Self:
        """From the sequences X to the labels y. A weight says how many times a sequence counts."""
        sequences, labels, notes = self._training_data(X, y)
        weights = self._weights(labels, notes["classes"], weights_of(sample_weight))
        self._core = self._unfitted().fitted_to(sequences, labels, weights)
        is_listed = isinstance(self.class_weight, Mapping)
        self._notes = notes | {
            "class_weight": list(self.class_weight.items()) if is_listed else self.class_weight
        }
        return self

    def predict(self, X: Data | Sequence[Data]) -> NDArray[Any]:
        likeliest = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[likeliest])

    def predict_proba(self, X: Data | Sequence[Data]) -> Array:
        """(sequences, classes), in the order of `classes_`."""
        chances: Array = self._fitted().probabilities(self._sequences(X))
        return chances

    def score(
        self, X: Data | Sequence[Data], y: Labels, sample_weight: Data | None = None
    ) -> float:
        """The share of the sequences that get their own label."""
        pairs = zip(self.predict(X), as_labels(y, X), strict=True)
        right = [ours == theirs for ours, theirs in pairs]
        return float(np.average(right, weights=weights_of(sample_weight) or None))

    def confusion(self, X: Data | Sequence[Data], y: Labels) -> "pd.DataFrame":
        """How many sequences of each true label, in rows, get each label, in columns."""
        return confusion_of(as_labels(y, X), self.predict(X).tolist(), self.classes_.tolist())

    @property
    def classes_(self) -> NDArray[Any]:
        core = self._fitted()
        classes = self._notes.get("classes") or list(range(core.readout().weights().shape[1]))
        classes = [tuple(label) if isinstance(label, list) else label for label in classes]
        is_plain = len({type(label) for label in classes}) == 1 and np.isscalar(classes[0])
        return np.array(classes) if is_plain else np.fromiter(classes, object)

    @classmethod
    def _restored(cls, core: Any, notes: dict[str, Any]) -> Self:
        model, kept = super()._restored(core, notes), notes.get("class_weight")
        if isinstance(kept, list):
            kept = {tuple(label) if isinstance(label, list) else label: w for label, w in kept}
        model.class_weight = kept
        return model

    def _weights(self, labels: list[int], classes: list[Any], given: list[float]) -> list[float]:
        wanted = self.class_weight
        if wanted is None or len(given) not in (0, len(labels)):  # which `fit` then refuses
            return given
        if isinstance(wanted, Mapping):
            if unknown := [label for label in wanted if label not in classes]:
                raise ValueError(f"class_weight names {unknown[0]!r}, which is not a label")
            wanted = {k: wanted.get(label, 1.0) for k, label in enumerate(classes)}
        counts = np.array(given or [1.0] * len(labels))
        with np.errstate(divide="ignore", invalid="ignore"):  # a class may have no weight at all
            each = compute_class_weight(
                wanted, classes=np.arange(len(classes)), y=np.array(labels), sample_weight=counts
            )
            return list(np.where(counts == 0, 0, each[labels] * counts))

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


def confusion_of(truth: list[Any], predicted: list[Any], classes: list[Any]) -> "pd.DataFrame":
    """True labels that are not among the classes get rows of their own."""
    import pandas as pd

    numbers = {label: k for k, label in enumerate(dict.fromkeys([*classes, *truth]))}
    counts = _core.confusion_matrix(
        *([numbers[label] for label in side] for side in (truth, predicted)), len(numbers)
    )
    labels = pd.Index(list(numbers), tupleize_cols=False)
    table = pd.DataFrame(counts.astype(int), labels.rename("true"), labels.rename("predicted"))
    return table.iloc[:, : len(classes)]
