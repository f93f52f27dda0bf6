"""What the scikit-learn estimators share."""

import functools
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator
from sklearn.utils import Tags

from .._base.arrays import Array
from .._base.options import require_known
from .._base.settings import Setting, plain
from .._base.storage import Storable
from .._data.door import as_table
from .._data.form import Form
from .._data.migration import notes_of
from .._data.table import Table
from .._reservoirs.esn import ESN
from .._reservoirs.reservoir import Reservoir, require_reservoir
from .readout import Readout

_PREFIX = "reservoir__"


class Estimator(Storable, BaseEstimator):
    _core: Any = None
    _notes: dict[str, Any]
    _usual_reservoir: ClassVar[type[Reservoir]] = ESN
    reservoir: Reservoir | None

    def _keep_parameters(self, arguments: dict[str, Any]) -> None:
        """Unchecked and unchanged, as scikit-learn requires of a constructor."""
        self.__dict__.update({name: value for name, value in arguments.items() if name != "self"})

    @classmethod
    @functools.cache
    def _parameter_names(cls) -> list[str]:
        """Finding them takes longer than a small fit."""
        return list(cls().get_params(deep=False))

    def set_params(self, **params: Setting) -> Self:
        """As in scikit-learn. `reservoir__units` and the like replace the reservoir with a copy."""
        nested = {
            name.removeprefix(_PREFIX): params.pop(name)
            for name in list(params)
            if name.startswith(_PREFIX)
        }
        require_known(params, self._parameter_names())
        super().set_params(**params)
        if nested:
            self.reservoir = (self.reservoir or self._usual_reservoir()).replace(**nested)
        return self

    @property
    def n_features_in_(self) -> int:
        """The number of input channels."""
        return int(self._fitted().channels())

    @property
    def feature_names_in_(self) -> NDArray[np.object_]:
        """Their names, if those were all text."""
        self._fitted()
        names = self._form("inputs").columns or self._notes.get("steps")
        if not names or not all(isinstance(name, str) for name in names):
            raise AttributeError("it was fitted to inputs with no names")
        return np.array(names, dtype=object)

    def _inputs(self, rows: Any, known: dict[str, Any] | None = None) -> Table:
        """One sequence. Its columns are matched to those of any `known` notes."""
        table = as_table(
            "inputs", rows, Form.from_notes((known or {}).get("inputs")), keep="numbers"
        )
        require_values(table.values)
        if known and table.values.shape[1] != self.n_features_in_:
            raise ValueError(
                f"X has {table.values.shape[1]} features, but {type(self).__name__} is expecting "
                f"{self.n_features_in_} features as input: its input channels"
            )
        return table

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        kind = getattr(self.reservoir or self._usual_reservoir, "_kind", None)
        fills = getattr(self, "fill_gaps", False)
        tags.input_tags.allow_nan = kind == "multiscale" if fills == "auto" else fills is True
        return tags

    def __sklearn_is_fitted__(self) -> bool:
        return self._core is not None

    def _unfitted(self) -> Any:
        settings = {name: getattr(self, name) for name in self._parameter_names()}
        reservoir = settings.pop("reservoir") or self._usual_reservoir()
        settings.pop("class_weight", None)  # which becomes a weight for each sequence
        require_reservoir(reservoir)
        return self._core_class.create(plain(reservoir), plain(settings))

    def _fitted(self) -> Any:
        if self._core is None:
            from sklearn.exceptions import NotFittedError

            raise NotFittedError(
                f"the {type(self).__name__.lower()} has not been fitted; call fit first"
            )
        return self._core

    def _to_file(self) -> Any:
        return self._fitted().to_file(plain(self._notes, "a label"))

    @classmethod
    def _restored(cls, core: Any, notes: dict[str, Any]) -> Self:
        model = cls(reservoir=Reservoir._from_value(core.reservoir()), **core.settings())
        model._core, model._notes = core, notes
        return model

    @classmethod
    def _from_file(cls, file: Any) -> Self:
        return cls._restored(cls._core_class.from_file(file), notes_of(file))

    def _form(self, argument: str) -> Form:
        """Of the "inputs" or the "targets" that it was fitted to."""
        return Form.from_notes(self._notes.get(argument))


class Predictor(Estimator):
    @property
    def readout(self) -> Readout:
        """The fitted map from features to outputs, in the model's scaled units."""
        return Readout._wrap(self._fitted().readout())


def require_values(rows: Array) -> None:
    if not rows.shape[1]:
        raise ValueError(
            f"the inputs have 0 feature(s) (shape={rows.shape}) while a minimum of 1 is required."
        )


def require_answers(y: object) -> None:
    if y is None:
        raise ValueError("this estimator requires y to be passed, but the target y is None")
