"""Keeps the names and the time axis of pandas data across the trip through plain arrays."""

import dataclasses
from collections.abc import Sequence
from typing import Any, Self

import numpy as np

from .. import _core
from .convert import Array, as_matrix, is_pandas

Column = str | int


@dataclasses.dataclass(frozen=True)
class Labels:
    """What a model remembers of its training table. All is None for a plain array."""

    columns: list[Any] | None = None
    axis: dict[str, Any] | None = None
    is_series: bool = False

    @classmethod
    def from_notes(cls, notes: dict[str, Any] | None) -> Self:
        return cls(**(notes or {}).get("labels", {}))

    def to_notes(self) -> dict[str, Any]:
        return {"labels": dataclasses.asdict(self)}

    def positions(self, what: str, columns: Column | Sequence[Column]) -> list[int]:
        """Column numbers, from names or numbers."""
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

    def after(self, rows: Array) -> Any:
        """`rows` as the same kind of table, with the index continued."""
        if self.columns is None:
            return rows
        import pandas as pd

        from .time_axis import TimeAxis

        index = None if self.axis is None else TimeAxis(**self.axis).following(len(rows))
        if self.is_series:
            return pd.Series(rows[:, 0], index=index, name=self.columns[0])
        return pd.DataFrame(rows, index=index, columns=self.columns)


def split_labels(
    name: str, data: Any, fill_gaps: bool, like: Labels | None = None, optional: Sequence[int] = ()
) -> tuple[Array, Labels]:
    """The numbers, in time order on an even grid, and their labels.

    Args:
        like: Columns are matched to these by name.
        optional: Positions in `like` of columns that may be absent.
    """
    if not is_pandas(data):
        return as_matrix(name, data), Labels()
    from .time_axis import on_even_steps

    is_series = data.ndim == 1
    frame = data.to_frame() if is_series else data
    dated = frame.select_dtypes(["datetime", "datetimetz"]).columns
    if len(dated) == 1:
        frame = frame.set_index(dated[0])
    if like is not None and like.columns is not None and not (is_series and len(like.columns) == 1):
        frame = match_columns(name, frame, like.columns, optional)
    frame, axis = on_even_steps(name, frame, fill_gaps)
    columns = [storable_name(column) for column in ([data.name] if is_series else frame.columns)]
    if is_series and frame.shape[1] > 1:
        columns, is_series = list(frame.columns), False
    return as_matrix(name, frame), Labels(columns, dataclasses.asdict(axis), is_series)


def match_columns(name: str, frame: Any, columns: list[Any], optional: Sequence[int] = ()) -> Any:
    """The named columns of a DataFrame, in the order named."""
    frame = frame.rename(columns=storable_name)
    if list(frame.columns) == columns:
        return frame
    if not frame.columns.is_unique:
        raise ValueError(f"{name} repeats a column name, so its columns cannot be matched")
    for position, column in enumerate(columns):
        if column not in frame.columns and position not in optional:
            raise ValueError(f"{name} lacks the column {column!r}; it has {list(frame.columns)}")
    return frame.reindex(columns=columns)


def storable_name(name: Any) -> Any:
    if isinstance(name, np.generic):
        name = name.item()
    return name if name is None or isinstance(name, str | int | float) else str(name)
