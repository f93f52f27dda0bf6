"""A series to forecast: a row for every step, and the times that come next."""

import dataclasses
from collections.abc import Collection, Hashable, Sequence
from typing import TYPE_CHECKING, Any, Self, cast

import numpy as np
from numpy.typing import NDArray

from .._base.arrays import Array
from .door import Time, as_table, paired, require_time_in_the_middle, several
from .form import Form, Name, Rows
from .problems import TableError
from .table import Table

if TYPE_CHECKING:
    import pandas as pd

    from .calendar.calendar import Calendar
    from .calendar.seasons import WallClock


_DAILY_ENOUGH = 0.1  # of the variance within days


@dataclasses.dataclass(frozen=True)
class _EvenClock:
    rows: int
    moves = True

    def onto(self, rows: Array) -> Array:
        return rows

    def back(self, rows: Array, axis: int = 0) -> Array:
        return rows


@dataclasses.dataclass(frozen=True)
class Ending:
    """All that is remembered of a series, to give its continuation names and times.

    Attributes:
        calendar: Without `form.time`, it only counts rows. None for an array.
        is_local: The model steps by the wall clock, so that its seasons follow local time.
    """

    form: Form = dataclasses.field(default_factory=Form)
    calendar: "Calendar | None" = None
    is_local: bool = False

    def clock(self, count: int, first: int = 1) -> "WallClock | _EvenClock":
        """Between so many steps from `first` and the model's own."""
        if not self.is_local or self.calendar is None or not isinstance(count, int) or count < 1:
            return _EvenClock(count)
        from .calendar.seasons import WallClock, steps_in_a_day

        is_zoned = steps_in_a_day(self.calendar)
        return WallClock.over(self.calendar, first, count) if is_zoned else _EvenClock(count)

    def expected_periods(self) -> list[float]:
        if self.calendar is None or self.form.time is None:
            return [1]
        from .calendar.seasons import expected_periods

        return expected_periods(self.calendar) or [1]

    def continued(
        self, rows: Array, columns: Sequence[int], times: "pd.Index | None" = None
    ) -> Rows:
        """The rows that come next, which hold these of the columns."""
        if self.calendar is None:
            return cast(Rows, rows)
        from .results import at_times

        times = self.calendar.following(len(rows)) if times is None else times
        return at_times(rows, self.form.only(columns), times)

    def ahead(self, name: str, table: Table, steps: int) -> tuple[Array, "pd.Index | None"]:
        """A table's rows for the next steps; and their times, if the calendar cannot give those."""
        if self.calendar is None or self.form.time is None or table.times is None:
            return table.values, None
        times = self.calendar.following(steps)
        if self.calendar.is_loose:
            later = table.times[table.times > self.calendar.last][:steps]
            times = later if len(later) == steps else times
        future = Table(np.empty((steps, 0)), self.form, times)
        return paired(("the forecast", name), future, table)[1], times

    def time_at(self, offset: int) -> Hashable | None:
        """The time so many steps after the last row, as it would be written; None without times."""
        if self.calendar is None or self.form.time is None:
            return None
        time: Hashable = self.form.time.written(self.calendar.at(np.array([offset])))[0]
        return time

    def later(self, steps: int) -> Self:
        if self.calendar is None or not steps:
            return self
        last = self.calendar.at(np.array([steps]))[0]
        return dataclasses.replace(self, calendar=dataclasses.replace(self.calendar, last=last))

    def followed_by(self, name: str, table: Table) -> tuple[Array, Any, Self]:
        """The table's rows with NaN for any steps before or between, their places, and its end."""
        if self.calendar is None or self.form.time is None or table.times is None:
            return table.values, slice(None), self.later(len(table.values))
        from .aligning import steps_after

        calendar, places = steps_after(name, self.calendar, self.form, table)
        rows = np.full((places[-1] + 1, table.values.shape[1]), np.nan)
        rows[places] = table.values
        return rows, places, dataclasses.replace(self, calendar=calendar)

    def to_notes(self) -> dict[str, Any]:
        return {
            "form": self.form.to_notes(),
            "calendar": self.calendar and self.calendar.to_notes(),
            "is_local": self.is_local,
        }

    @classmethod
    def from_notes(cls, notes: dict[str, Any]) -> Self:
        if not notes.get("calendar"):
            return cls(Form.from_notes(notes.get("form")))
        from .calendar.calendar import Calendar

        return cls(
            Form.from_notes(notes["form"]),
            Calendar.from_notes(notes["calendar"]),
            notes.get("is_local", False),
        )


def as_series(
    name: str, data: Any, fill_gaps: bool, like: Ending, **how: Any
) -> tuple[Array, Ending]:
    """With a row of NaN at each absent step. It must have the columns and the step of `like`."""
    table = as_table(name, data, like.form, **how)
    if table.source is None or not len(table.values):
        return table.values, Ending()
    from .calendar.finding import find_calendar, require_same_step

    if table.times is None:
        return table.values, Ending(table.form, _row_numbers(table.source.index))
    known = like.calendar if like.form.time else None
    is_loose = table.source.attrs.get("uneven") == "rows" or (known is not None and known.is_loose)
    try:
        calendar, places = find_calendar(table.times, "rows" if is_loose else None, known)
    except TableError as error:
        raise error.in_frame(name) from None
    if known:
        require_same_step(name, calendar, known)
    ending, count = Ending(table.form, calendar, like.is_local), int(places[-1]) + 1
    if count == len(places):
        return ending.clock(count, 1 - count).onto(table.values), ending
    if not fill_gaps:
        before = table.times[int(np.argmax(np.diff(places) > 1))]
        raise ValueError(
            f"{name} skips a time step after {before}; pass fill_gaps=True to allow gaps"
        )
    rows = np.full((places[-1] + 1, table.values.shape[1]), np.nan)
    rows[places] = table.values
    return ending.clock(count, 1 - count).onto(rows), ending


def on_every_step(data: Any, like: Ending) -> tuple[Table, Array, NDArray[np.intp]]:
    """One series; its rows with NaN at each absent step; and the places of its own among those."""
    if several("series", data):
        raise ValueError("this takes one series; call it for each")
    table = as_table("series", data, like.form)
    rows, ending = as_series("series", data, True, dataclasses.replace(like, is_local=False))
    if len(rows) == len(table.values) or ending.calendar is None:
        return table, rows, np.arange(len(rows))
    from .calendar.finding import places_on

    places = places_on(ending.calendar, table.times)
    assert places is not None  # that calendar was found from these times
    return table, rows, places


def as_rows(name: str, data: Any) -> Array:
    """The values alone, with a row of NaN at each absent step."""
    return as_series(name, data, True, Ending())[0]


def _row_numbers(index: "pd.Index") -> "Calendar":
    import pandas as pd

    from .calendar.finding import find_calendar

    are_numbers = index.dtype.kind in "iu" and index.is_monotonic_increasing and index.is_unique
    return find_calendar(index if are_numbers else pd.RangeIndex(len(index)), "rows").calendar


def training_series(
    data: Any, fill_gaps: bool, time: Time, keep: Collection[Name], periods: Sequence[float] | None
) -> tuple[list[Array], Ending]:
    """One series or several of one process, and the ending of the last.

    Args:
        periods: The model's seasons; None if they are still to be found.
    """
    if isinstance(data, np.ndarray) and data.ndim == 3:
        count, steps, channels = data.shape
        require_time_in_the_middle("series", data.shape, is_field=steps <= max(count, channels))

    def read(ending: Ending) -> tuple[list[Array], Ending]:
        arrays = []
        for item in several("series", data) or [data]:
            rows, ending = as_series("series", item, fill_gaps, ending, time=time, keep=keep)
            arrays.append(rows)
        return arrays, ending

    arrays, ending = read(Ending())
    is_local = follows_local_time(arrays[-1], ending, periods)
    return read(Ending(is_local=True)) if is_local else (arrays, ending)


def follows_local_time(rows: Array, ending: Ending, periods: Sequence[float] | None) -> bool:
    """Whether it has a daily season, and that keeps to the clock at least as well as to the sun."""
    if ending.calendar is None or ending.form.time is None:
        return False
    from .. import _core
    from .calendar.seasons import WallClock, steps_in_a_day

    day = steps_in_a_day(ending.calendar)
    if day is None or (periods is not None and all(period % day for period in periods)):
        return False
    on_wall = WallClock.over(ending.calendar, 1 - len(rows), len(rows)).onto(rows)
    by_sun, by_clock = (_core.season_strength(values, day) for values in (rows, on_wall))
    return bool(by_clock >= by_sun and (periods is not None or by_clock > _DAILY_ENOUGH))
