import dataclasses
import importlib
from collections.abc import Iterable
from typing import Any, ClassVar, Self

from numpy.typing import ArrayLike

from .. import _core
from .._base import kinds
from .._base.arrays import Array, as_row
from .._base.options import require_known
from .._base.settings import Setting, plain
from .._data.door import Data, as_table
from .._data.live import Live
from .activation import as_given


class Stream(Live):
    """A reservoir's weights with a running state, from `Reservoir.stream`.

    Feeding a series in pieces gives the same bits as feeding it whole. Saving keeps the state.
    """

    _core_class = _core.Stream

    def step(self, input: Data) -> Array:
        """The features after one more input row."""
        with self._lock:
            features: Array = self._core.step(self._row("input", input))
        return features

    def run(self, inputs: Data) -> Array:
        """The features after each of several more rows."""
        with self._lock:
            table = self._table("input", inputs)
            return table.as_they_came(self._core.run(table.values))

    @property
    def state(self) -> Array:
        """A copy of the state. Assign to it to move the stream."""
        with self._lock:
            state: Array = self._core.state()
        return state

    @state.setter
    def state(self, values: ArrayLike) -> None:
        with self._lock:
            self._core.set_state(as_row("state", values))

    def reset(self) -> None:
        """Go back to the first state."""
        with self._lock:
            self._core.reset()


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class Reservoir:
    """An unchanging description of something that turns inputs into features.

    Every task takes any reservoir. `replace` makes a changed copy.
    """

    _kind: ClassVar[str]
    _kinds: ClassVar[dict[str, type["Reservoir"]]] = {}

    def __init_subclass__(cls, kind: str) -> None:
        cls._kind = kind
        Reservoir._kinds[kind] = cls

    def __new__(cls, *_: Any, **options: Any) -> Self:
        require_known(options, [field.name for field in dataclasses.fields(cls)])
        return super().__new__(cls)

    def __post_init__(self) -> None:
        settings = plain({"kind": self._kind, **self.get_params(deep=False)})
        # Arrays are copied here, so that changing one later does not change the description.
        self.__dict__["_settings"] = _core.reservoir_settings(settings)
        self.__dict__["_classes"] = kinds.named_in(settings)

    def run(self, inputs: Data, state: ArrayLike | None = None) -> Array:
        """The features, one row for each input row. Row t has seen `inputs[t]`.

        Starts afresh unless given a state, such as `Stream.state` or an ESN's last row.
        """
        table = as_table("inputs", inputs, keep="numbers")
        rows = table.values
        if not self.__dict__.get("_built"):
            _core.require_room(self._to_value(), len(rows))
        return table.as_they_came(self.stream(rows.shape[1], state).run(rows))

    def stream(self, inputs: int, state: ArrayLike | None = None) -> Stream:
        """A running copy for `inputs` channels, to be fed a step or a piece at a time."""
        built = self.__dict__.setdefault("_built", {})
        if inputs not in built:
            built[inputs] = _core.Stream.build(self._to_value(), plain(inputs, "inputs"))
        stream = Stream._wrap(built[inputs].copy())
        if state is not None:
            stream.state = state
        return stream

    def replace(self, **changes: Setting) -> Self:
        """A copy with some options changed, which may be those of its activation or its layers."""
        changed = Reservoir._from_value(_core.reservoir_with(self._to_value(), plain(changes)))
        assert isinstance(changed, type(self))
        return changed

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The options by name, as scikit-learn asks for them."""
        return {field.name: getattr(self, field.name) for field in dataclasses.fields(self)}

    def _to_value(self) -> dict[str, Any]:
        kinds.register(self.__dict__["_classes"])
        return dict(self.__dict__["_settings"])

    @staticmethod
    def _from_value(settings: dict[str, Any], classes: Iterable[type] = ()) -> "Reservoir":
        kinds.register(classes)
        name = settings["kind"]
        if name not in kinds.latest:
            importlib.import_module(f".{name}", __package__)  # which defines the class
        kind: type[Reservoir] = kinds.latest.get(name) or Reservoir._kinds[name]
        return kind(**kind._options_from({k: v for k, v in settings.items() if k != "kind"}))

    @classmethod
    def _options_from(cls, settings: dict[str, Any]) -> dict[str, Any]:
        """Gives stored settings the types that a user would pass."""
        return {k: as_given(v) if k == "activation" else v for k, v in settings.items()}

    def __sklearn_clone__(self) -> Self:
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return Reservoir._from_value, (self._to_value(), self.__dict__["_classes"])

    def __repr__(self) -> str:
        shown = []
        for field in dataclasses.fields(self):
            value = getattr(self, field.name)
            is_long = isinstance(value, list | tuple) and len(value) > 8
            is_bulky = is_long or isinstance(value, dict) or getattr(value, "ndim", 0) > 0
            text = "..." if is_bulky else repr(value)
            if text != repr(field.default):
                shown.append(f"{field.name}={text}")
        return f"{type(self).__name__}({', '.join(shown)})"


def require_reservoir(reservoir: object) -> None:
    if not isinstance(reservoir, Reservoir):
        raise TypeError(f"reservoir must be one such as millpond.ESN(), got {reservoir!r}")
