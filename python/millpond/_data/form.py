"""The form in which data came, so that results can go back in it. All of it can be stored."""

import dataclasses
import string
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Literal, Protocol, Self

import numpy as np

from .._base.arrays import Array

if TYPE_CHECKING:
    import pandas as pd

Name = str | int
Library = Literal["numpy", "pandas", "polars", "pyarrow"]


class Rows(Protocol):
    """A result in the form that the data came: an array, or a frame or series of that library."""

    def __len__(self) -> int: ...
    def __array__(self) -> Array: ...
    def __getitem__(self, key: Any) -> Any: ...
    def __getattr__(self, name: str) -> Any: ...
    def __add__(self, other: Any) -> Any: ...
    def __sub__(self, other: Any) -> Any: ...
    def __mul__(self, other: Any) -> Any: ...
    def __truediv__(self, other: Any) -> Any: ...


@dataclasses.dataclass(frozen=True)
class TimeStyle:
    """How times were written. Those that were the text of dates go back as dates.

    Attributes:
        period: The frequency, if they were periods.
        label: For fiscal years and quarters, which are counted in whole numbers: a template.
        is_naive: They had no zone, and were given one to explain a change of the clock.
        is_date, is_arrow: They were dates with no time of day; they had an Arrow type in pandas.
        is_column: They were not in the index.
    """

    name: Any = None
    period: str | None = None
    label: str | None = None
    is_naive: bool = False
    is_date: bool = False
    is_arrow: bool = False
    is_column: bool = False

    def written(self, times: "pd.Index") -> "pd.Index":
        import pandas as pd
        import pyarrow as pa

        if self.label:
            times = pd.Index([self._labelled(self.label, count) for count in times])
        if self.period:
            times = times.to_period(self.period)
        if self.is_naive:
            times = times.tz_localize(None)
        if self.is_date:
            times = pd.Index(times.date, dtype=object)
        if self.is_arrow:
            times = pd.Index(pd.arrays.ArrowExtensionArray(pa.array(times)))
        return times.rename(self.name)

    @staticmethod
    def _labelled(label: str, count: int) -> str:
        year, quarter = divmod(count, 4) if "$quarter" in label else (count, 0)
        short = {"yy": f"{year % 100:02}", "nn": f"{(year + 1) % 100:02}"}
        return string.Template(label).substitute(
            short, year=year, next=year + 1, quarter=quarter + 1
        )


@dataclasses.dataclass(frozen=True)
class Form:
    """
    Attributes:
        columns: The names of those that hold values; None if they have none.
        is_flat: It was 1-D, or a series.
    """

    library: Library = "numpy"
    columns: list[Any] | None = None
    is_flat: bool = False
    time: TimeStyle | None = None

    def positions(self, what: str, columns: Name | Sequence[Name]) -> list[int]:
        """Column numbers, from names or numbers."""
        from .. import _core

        listed = [columns] if isinstance(columns, str | int) else list(columns)
        names = self.columns or []
        if not names and any(isinstance(column, str) for column in listed):
            raise ValueError(f"{what} are given by name, so the series must be a DataFrame")
        return [
            names.index(column)
            if column in names
            else _core.find_name("column", column, [str(name) for name in names])
            if isinstance(column, str)
            else column
            for column in listed
        ]

    def only(self, positions: Sequence[int]) -> Self:
        columns = self.columns and [self.columns[position] for position in positions]
        return dataclasses.replace(self, columns=columns)

    def to_notes(self) -> dict[str, Any]:
        return dataclasses.asdict(self)

    @classmethod
    def from_notes(cls, notes: dict[str, Any] | None) -> Self:
        fields = dict(notes or {})
        time = fields.pop("time", None)
        return cls(**fields, time=time and TimeStyle(**time))


def storable_name(name: Any) -> Any:
    if isinstance(name, np.generic):
        name = name.item()
    return name if name is None or isinstance(name, str | int | float) else str(name)
