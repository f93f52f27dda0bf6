import dataclasses
from collections.abc import Iterable, Mapping
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .. import _core
from .._base.arrays import Array, as_floats
from .._base.kinds import CUSTOM, latest
from .._base.options import require_known
from .._base.settings import Setting, plain, wishes
from .reservoir import Reservoir

Weights = Mapping[str, NDArray[Any]]


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class CustomReservoir(Reservoir, kind=CUSTOM):
    """The base of a reservoir of your own: a frozen dataclass with `build` and `step`.

    Its fields are its options, and are saved, swept and tuned like any other's. A field named
    `seed` takes each trial's seed, and one named `units` counts toward limits on size. A model file
    holds its options and its weights but no code, so `load` needs the class in `kinds`.

    >>> @dataclasses.dataclass(frozen=True)
    ... class Traces(CustomReservoir):
    ...     slowest: float = 0.5
    ...     def build(self, inputs):
    ...         return {"rates": np.array([1, self.slowest]), "state": np.zeros(2)}
    ...     def step(self, weights, state, row):
    ...         return state + weights["rates"] * (row.sum() - state)
    >>> Traces().run([4, 4])
    array([[4., 2.],
           [4., 3.]])
    """

    _kind: ClassVar[str]

    def __init_subclass__(cls) -> None:
        cls._kind = CUSTOM + cls.__name__

    def __post_init__(self) -> None:
        """Check your options here, if you wish."""

    def build(self, inputs: int) -> Mapping[str, ArrayLike]:
        """The weights for so many input channels, and the first state under "state".

        They must follow from the options and `inputs` alone.
        """
        raise NotImplementedError(f"{type(self).__name__} must define build(self, inputs)")

    def step(self, weights: Weights, state: Array, row: Array) -> ArrayLike:
        """The next state, which is also the features. It may be called from any thread."""
        raise NotImplementedError(
            f"{type(self).__name__} must define step(self, weights, state, row)"
        )

    def search_ranges(self) -> Mapping[str, Setting]:
        """What `tune` searches unless told otherwise: a (low, high) or a list for each option."""
        return {}

    def replace(self, **changes: Setting) -> Self:
        return _Kind(type(self)).described(self.get_params() | changes).reservoir  # type: ignore[return-value]

    def _to_value(self) -> dict[str, Any]:
        self._register()
        return _Described(self).settings()

    @classmethod
    def _register(cls) -> None:
        if latest.get(cls._kind) is not cls:
            if "__dataclass_fields__" not in vars(cls) and getattr(cls, "__annotations__", None):
                raise TypeError(f"{cls.__name__} must be a @dataclass(frozen=True)")
            latest[cls._kind] = cls
            _core.register_reservoir(cls._kind, _Kind(cls))

    @classmethod
    def _options_from(cls, settings: dict[str, Any]) -> dict[str, Any]:
        fields = {field.name: field for field in dataclasses.fields(cls)}
        require_known(settings, list(fields))
        return {name: _as_declared(value, fields[name]) for name, value in settings.items()}

    def __reduce__(self) -> tuple[Any, ...]:
        return _made, (type(self), self.get_params())


def _made(kind: type[CustomReservoir], options: dict[str, Any]) -> CustomReservoir:
    return kind(**options)


def _as_declared(value: Any, field: "dataclasses.Field[Any]") -> Any:
    """Settings travel as plain data, in which a tuple is a list and a grid's 60 may be 60.0."""
    declared = f"{field.type} {type(field.default)}".replace("'", " ").replace("[", " ").split()
    if "int" in declared and "float" not in declared and isinstance(value, float):
        if not value.is_integer():
            raise TypeError(f"{field.name} must be a whole number, got {value}")
        return int(value)
    if isinstance(value, list) and any(word.endswith(("ndarray", "NDArray")) for word in declared):
        return np.array(value)
    return tuple(value) if isinstance(value, list) and "tuple" in declared else value


# What follows is called by the compiled module.


@dataclasses.dataclass
class _Kind:
    kind: type[CustomReservoir]

    def described(self, settings: dict[str, Any]) -> "_Described":
        return _Described(self.kind(**self.kind._options_from(settings)))

    def restored(self, stored: dict[str, Any]) -> "_Built":
        try:
            options, inputs = dict(stored["options"]), int(stored["inputs"])
            weights = {name: _unpacked(**array) for name, array in stored["weights"].items()}
        except (TypeError, LookupError, AttributeError) as error:
            raise ValueError(f"the weights of {self.kind.__name__} are damaged: {error}") from None
        return _Built(self.described(options).reservoir, inputs, weights)


@dataclasses.dataclass
class _Described:
    reservoir: CustomReservoir

    def settings(self) -> dict[str, Any]:
        options = self.reservoir.get_params()
        if "kind" in options:
            raise TypeError("a reservoir cannot have a field named kind")
        return dict(plain({"kind": self.reservoir._kind} | options))

    def units(self) -> int:
        return int(getattr(self.reservoir, "units", 0))

    def changed(self, changes: dict[str, Any] | None) -> "_Described":
        return _Described(self.reservoir.replace(**changes)) if changes else self

    def search_ranges(self) -> Any:
        ranges = self.reservoir.search_ranges()
        require_known(ranges, list(self.reservoir.get_params()))
        return plain(wishes(ranges))

    def build(self, inputs: int) -> "_Built":
        return _Built(self.reservoir, inputs, self.reservoir.build(inputs))


class _Built:
    def __init__(self, reservoir: CustomReservoir, inputs: int, weights: Any) -> None:
        self._reservoir, self._inputs, self._name = reservoir, inputs, type(reservoir).__name__
        if (
            not isinstance(weights, Mapping)
            or np.ndim(weights.get("state", 0)) != 1
            or not len(weights["state"])
        ):
            raise ValueError(f"{self._name}.build must give a dict with a 1-D array under 'state'")
        self._weights = {name: np.array(array) for name, array in weights.items()}
        for name, array in self._weights.items():
            if array.dtype.kind not in "biufc" or not isinstance(name, str):
                raise TypeError(
                    f"{self._name}.build must give named arrays of numbers, and {name!r} is not one"
                )
            array.flags.writeable = False

    def inputs(self) -> int:
        return self._inputs

    def first_state(self) -> Array:
        return as_floats("state", self._weights["state"])[None]

    def advance(self, state: Array, rows: Array) -> Array:
        states = np.empty((len(rows), len(state)))
        for place, row in enumerate(rows):
            following = np.asarray(self._reservoir.step(self._weights, state, row))
            if following.shape != state.shape or following.dtype.kind not in "biuf":
                raise ValueError(
                    f"{self._name}.step must give {len(state)} real numbers, got {following.dtype} "
                    f"of the shape {following.shape}"
                )
            states[place] = following
            state = states[place].copy()
        return states

    def store(self) -> dict[str, Any]:
        options = _Described(self._reservoir).settings()
        weights = {name: _packed(array) for name, array in self._weights.items()}
        return {
            "kind": options.pop("kind"),
            "options": options,
            "inputs": self._inputs,
            "weights": weights,
        }


def _packed(array: NDArray[Any]) -> dict[str, Any]:
    """Its own bytes, padded to whole words, so that any type comes back exactly."""
    little = array.astype(array.dtype.newbyteorder("<"))
    words = np.frombuffer(little.tobytes() + bytes(-array.nbytes % 4), np.int32)
    return {"type": little.dtype.str, "shape": list(array.shape), "words": words}


def _unpacked(type: str, shape: Iterable[int], words: NDArray[np.int32]) -> NDArray[Any]:
    return np.frombuffer(words.tobytes(), type, int(np.prod(list(shape)))).reshape(*[list(shape)])
