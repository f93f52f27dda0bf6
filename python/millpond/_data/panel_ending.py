"""What is remembered of a long table, to give its continuation ids, names and times."""

import dataclasses
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd
import pyarrow as pa

from .._base.arrays import Array
from .aligning import comparable
from .calendar.calendar import Calendar
from .calendar.rulers import Counts
from .form import Name, Rows, storable_name
from .results import native
from .series import Ending
from .table import Table

if TYPE_CHECKING:
    from .long_table import LongRows


@dataclasses.dataclass(frozen=True)
class PanelEnding:
    """Rows of a continuation lie series after series, each with the same number of steps.

    Attributes:
        shared: Its calendar's last time is step 0 of every series.
        ids: A row for each series.
        index: The columns that were levels of a pandas index.
        calendars, calendar_of: The distinct ways in which series end, and that of each.
        flaws: The series that have each.
    """

    shared: Ending
    ids: pd.DataFrame
    index: list[Name]
    calendars: list[Calendar]
    calendar_of: Counts
    flaws: dict[str, list[int]]

    def labels(self) -> list[str]:
        first, *others = (cells.astype(str) for _, cells in self.ids.items())
        return list((first.str.cat(others, sep=" ") if others else first).tolist())

    def comparable(self, name: str, rows: "LongRows") -> pd.Index:
        """Their times, in the zone of these."""
        known = Table(np.empty(0), self.shared.form, pd.Index([self.calendars[0].last]))
        return comparable(("the model", name), known, Table(np.empty(0), rows.form, rows.times))[1]

    def times(self, steps: int) -> tuple[pd.Index, Counts]:
        """The next times of each calendar in turn, and each row's place among them."""
        first, *others = (calendar.at(np.arange(1, steps + 1)) for calendar in self.calendars)
        return first.append(others), (self.calendar_of[:, None] * steps + np.arange(steps)).ravel()

    def model_steps(self, steps: int) -> Counts:
        """For each series and step, the model's own step, which may follow the wall clock."""
        clocks = (Ending(calendar=c, is_local=self.shared.is_local) for c in self.calendars)
        places = [ending.clock(steps).back(np.arange(2.0 * steps + 200)) for ending in clocks]
        return np.array([some[:steps] for some in places], np.intp)[self.calendar_of]

    def continued(self, rows: Array, columns: Sequence[int]) -> Rows:
        form, steps = self.shared.form.only(columns), len(rows) // len(self.ids)
        frame = self.ids.take(np.repeat(np.arange(len(self.ids)), steps)).reset_index(drop=True)
        if form.time:
            times, places = self.times(steps)
            frame[form.time.name] = form.time.written(times).take(places)
        index = [name for name in self.index if name in frame]
        index += [None] * bool(form.time and form.time.name is None)  # type: ignore[list-item]
        frame = pd.concat([frame, pd.DataFrame(rows, columns=form.columns)], axis=1)
        return native(frame.set_index(index) if index else frame, form)

    def places_of(self, name: str, rows: "LongRows", steps: int) -> Counts:
        """For each of their rows, its place in the next steps of these series; or -1."""
        series = _keys(self.ids).get_indexer(_keys(rows.ids))
        if rows.times is None or self.shared.form.time is None:
            step = pd.Series(series).groupby(series).cumcount().to_numpy()
        else:
            times = self.times(steps)[0]
            known = pd.MultiIndex.from_arrays([np.arange(len(times)) // max(steps, 1), times])
            wanted = [self.calendar_of[series], self.comparable(name, rows)]
            found = known.get_indexer(pd.MultiIndex.from_arrays(wanted))
            step = np.where(found < 0, steps, found % max(steps, 1))
        return np.where((series < 0) | (step >= steps), -1, series * steps + step)

    def describe(self, row: int, steps: int) -> str:
        """A row of a continuation."""
        style, (times, places) = self.shared.form.time, self.times(steps)
        when = style.written(times)[places[row]] if style else f"step {row % steps + 1}"
        return f"{self.labels()[row // steps]!r} at {when}"

    def to_notes(self) -> dict[str, Any]:
        return self.shared.to_notes() | {
            "ids": [
                {"name": name, "type": _type_name(cells), "cells": [*map(storable_name, cells)]}
                for name, cells in self.ids.items()
            ],
            "index": self.index,
            "calendars": [calendar.to_notes() for calendar in self.calendars],
            "calendar_of": self.calendar_of.astype(np.int32),
            "flaws": self.flaws,
        }

    @classmethod
    def from_notes(cls, notes: dict[str, Any]) -> Self:
        ids = {one["name"]: pd.Series(one["cells"]).astype(one["type"]) for one in notes["ids"]}
        return cls(
            Ending.from_notes(notes),
            pd.DataFrame(ids),
            notes["index"],
            [Calendar.from_notes(calendar) for calendar in notes["calendars"]],
            np.asarray(notes["calendar_of"], np.intp),
            notes["flaws"],
        )

    @classmethod
    def of_labels(cls, labels: list[str]) -> Self:
        """For a model saved from C++, which has no times or column names."""
        from .calendar.rulers import Numbers
        from .form import Form

        rows = Calendar(Numbers(), 1, 0)
        ids, first = pd.DataFrame({"id": labels}), np.zeros(len(labels), np.intp)
        return cls(Ending(Form("pandas"), rows), ids, [], [rows], first, {})


def _keys(ids: pd.DataFrame) -> pd.MultiIndex:
    """As text, since a file's ids are, and a frame's may be numbers."""
    return pd.MultiIndex.from_frame(ids.astype(str))


def _type_name(cells: pd.Series) -> str:
    kind = getattr(cells.dtype, "pyarrow_dtype", None)
    if kind is not None and pa.types.is_dictionary(kind):
        return "category"
    return "str" if kind is not None and cells.dtype.kind in "OU" else str(cells.dtype)
