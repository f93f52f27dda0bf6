import dataclasses
from typing import Any, Literal, Self, get_args

from ... import _core
from ..calendar.finding import Uneven

Duplicates = Literal["first", "last", "mean", "sum"]

_CHOICES = {
    "decimal": [".", ","],
    "duplicates": list(get_args(Duplicates)),
    "uneven": list(get_args(Uneven)),
}
_NAMED_DELIMITERS = {"\\t": "\t", "tab": "\t", "space": " "}


@dataclasses.dataclass
class Options:
    """Those of `read_table`."""

    columns: list[str]
    time: list[str] | None
    id: list[str] | None
    missing: list[str]
    delimiter: str | None
    decimal: str | None
    day_first: bool | None
    wide: bool | None
    transpose: bool | None
    duplicates: Duplicates | None
    uneven: Uneven | None
    sheet: str | None

    @classmethod
    def checked(cls, given: dict[str, Any]) -> Self:
        """From the arguments of a reader, which may have others and lack some."""
        options: dict[str, Any] = {
            field.name: given.get(field.name) for field in dataclasses.fields(cls)
        }
        for name, choices in _CHOICES.items():
            if options[name] is not None:
                _core.find_name(name, options[name], choices)
        delimiter = _NAMED_DELIMITERS.get(given["delimiter"], given["delimiter"])
        if delimiter is not None and not (len(delimiter) == 1 and delimiter.isascii()):
            raise ValueError(f"delimiter must be one ASCII character, got {delimiter!r}")
        tidied: dict[str, Any] = {
            "delimiter": delimiter,
            "time": _joined_names(options["time"]),
            "id": _joined_names(options["id"]),
            "columns": _texts(options["columns"]),
            "missing": _texts(options["missing"]),
        }
        return cls(**options | tidied)


def _texts(values: Any) -> list[str]:
    return [str(value) for value in ([values] if isinstance(values, str | int | float) else values)]


def _joined_names(names: Any) -> list[str] | None:
    if isinstance(names, list | tuple):
        return _texts(names)
    return None if names is None else [] if names == "none" else str(names).split(",")
