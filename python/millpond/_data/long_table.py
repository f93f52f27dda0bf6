"""The door's work on a long table: many series, one under another, told apart by id columns."""

import dataclasses
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from .._base.arrays import Array
from .calendar.calendar import Calendar
from .calendar.rulers import Clock, Counts, Numbers
from .calendar.shared import Stamps, placed, shared_calendar
from .columns.column import Column
from .door import Time, is_frame
from .form import Form, Name, storable_name
from .frames import as_pandas, index_columns, styled_times, time_columns
from .panel_ending import PanelEnding
from .problems import TableError
from .series import Ending, follows_local_time

_MOST_REPEATED = 0.2  # of the rows; with more, the table must hold series that the ids do not name


class LongRows(NamedTuple):
    """In the order that they came."""

    source: pd.DataFrame
    form: Form
    ids: pd.DataFrame
    times: pd.Index | None
    values: Array

    def series(self, key: pd.Series) -> pd.DataFrame:
        """The rows of the series whose ids read so."""
        is_own = (self.ids.astype(str) == key).all(axis=1).to_numpy()
        frame = pd.DataFrame(self.values[is_own], columns=self.form.columns)
        if self.times is None or self.form.time is None:
            return frame
        times = self.times[is_own].rename(self.form.time.name or "time")
        return frame.set_axis(times)[~times.duplicated()]


def long_rows(
    name: str,
    data: Any,
    id: Name | Sequence[Name],
    time: Time = None,
    like: Form | None = None,
    keep: Collection[Name] = (),
) -> LongRows:
    """Columns of words are left out. Text among numbers is taken as infinite, and so as bad."""
    if not is_frame(data):
        raise ValueError(f"{name} must be a long table with the id column {id!r}")
    source, library, _ = as_pandas(data)
    if not len(source):
        raise ValueError(f"{name} has no rows")
    wanted = [id] if isinstance(id, str | int) else list(id)
    frame = source.reset_index([n for n in wanted if n in source.index.names and n not in source])
    try:
        _require_columns(frame, [*wanted, *(like.columns or [] if like else [])])
        ids, frame = frame[wanted].reset_index(drop=True), frame.drop(columns=wanted)
        if (is_blank := ids.isna().any(axis=1).to_numpy()).any():
            raise TableError(f"row {is_blank.argmax()} (counting from 0) has no id")
        if like:
            time = like.time is not None and (like.time.name if like.time.name in frame else None)
        timing = _timing(frame, ids, time)
        if like and like.time and not timing:
            raise TableError(f"it has no time column {like.time.name!r}")
        times, style = styled_times(frame, timing) if timing else (None, None)
    except TableError as error:
        raise error.in_frame(name) from None
    timed = [column.name for column in timing if column.name not in keep]
    names = like.columns or [] if like else [n for n in frame.columns if n not in timed]
    columns = [Column.of(n, 0, frame[n]) for n in names]
    columns = [c for c in columns if like or c.name in keep or _holds_numbers(c)]
    if not columns:
        raise ValueError(f"{name} has no column of numbers")
    values = np.column_stack([column.numbers.values for column in columns])
    for place, column in enumerate(columns):
        values[column.numbers.unread, place] = np.inf
    return LongRows(
        source, Form(library, [c.name for c in columns], False, style), ids, times, values
    )


def _require_columns(frame: pd.DataFrame, wanted: list[Name]) -> None:
    for name in wanted:
        if name not in frame:
            raise TableError(f"it lacks the column {name!r}; it has {list(frame.columns)}")
    if frame.columns.has_duplicates:
        raise TableError(f"it repeats the column {frame.columns[frame.columns.duplicated()][0]!r}")


def _holds_numbers(column: Column) -> bool:
    is_text = column.text is not None and column.typed is None
    if is_text and pd.to_numeric(pd.Series(column.sample), errors="coerce").isna().all():
        return False
    return 2 * column.numbers.unread.size < len(column)


def _timing(frame: pd.DataFrame, ids: pd.DataFrame, time: Time) -> list[Column]:
    """They are looked for in the longest series, where no time should repeat."""
    if time is False:
        return []
    some = frame
    if time is None:
        series = ids.groupby(list(ids.columns), observed=True).ngroup().to_numpy()
        some = frame[series == np.bincount(series).argmax()]
        some = some.reset_index(drop=True) if not index_columns(frame) else some
    found = time_columns(some, [storable_name(name) for name in frame.columns], time)
    cells = [
        frame.iloc[:, c.number - 1] if c.number > 0 else frame.index.get_level_values(-c.number)
        for c in found
    ]
    return [Column.of(c.name, c.number, whole) for c, whole in zip(found, cells, strict=True)]


def as_panel(
    name: str, rows: LongRows, like: PanelEnding | None = None
) -> tuple[dict[str, Any], PanelEnding]:
    """The series in the order of their ids, as the compiled module takes them, and how they end.

    Rows of one id and time that disagree become a gap.
    """
    series = rows.ids.groupby(list(rows.ids.columns), observed=True).ngroup().to_numpy()
    if rows.times is None:  # the series are then taken to end together
        codes, times = pd.factorize(-pd.Series(series).groupby(series).cumcount(False), sort=True)
    else:
        codes, times = pd.factorize(like.comparable(name, rows) if like else rows.times, sort=True)
    order = np.argsort(series * len(times) + codes, kind="stable")
    series, codes = series[order], codes[order]
    firsts = np.flatnonzero(np.diff(series * len(times) + codes, prepend=-1))
    values, disagree = _merged(rows.values[order], firsts)
    if disagree.mean() > _MOST_REPEATED:
        row = order[firsts[disagree.argmax()]]
        raise ValueError(
            f"{name} has several rows for most times, as for {rows.ids.iloc[row].tolist()} at "
            f"{times[codes[firsts[disagree.argmax()]]]}; give every column that tells its series "
            "apart as an id, and every part of its times"
        )
    series = series[firsts]
    starts = np.flatnonzero(np.diff(series, prepend=-1, append=series[-1] + 1))
    stamps = Stamps(times, codes[firsts], starts)
    try:
        shared = like.shared if like else _shared_ending(rows.form, stamps, values)
    except TableError as error:
        raise error.in_frame(name) from None
    assert shared.calendar is not None
    places, first_steps, own = placed(stamps, shared.calendar)
    odd = [s for s, calendar in own.items() if calendar.is_loose]
    if like and 2 * len(odd) > len(first_steps):
        raise ValueError(
            f"{name} has steps of {own[odd[0]].describe()}, where the model's series have steps "
            f"of {shared.calendar.describe()}; resample it"
        )
    if shared.is_local:
        places, first_steps = _on_the_wall(stamps, shared.calendar, places, first_steps, odd)
    counts = np.maximum.reduceat(places, starts[:-1]) + 1
    grid = np.full((counts.sum(), values.shape[1]), np.nan)
    grid[(np.cumsum(counts) - counts)[series] + places] = values
    ids = rows.ids.iloc[order[firsts[starts[:-1]]]].reset_index(drop=True)
    lasts, ending_of = np.unique(stamps.codes[starts[1:] - 1], return_inverse=True)
    calendars = [dataclasses.replace(shared.calendar, last=last) for last in times[lasts]]
    ending_of[list(own)] = len(calendars) + np.arange(len(own))
    ending = PanelEnding(
        dataclasses.replace(shared, form=rows.form),
        ids,
        [n for n in rows.source.index.names if n is not None],
        [*calendars, *own.values()],
        ending_of,
        {"repeated times": np.unique(series[disagree]).tolist(), "uneven times": odd},
    )
    where = np.column_stack([counts, first_steps]).astype(np.float64)
    return {"ids": ending.labels(), "rows": grid, "places": where}, ending


def _merged(values: Array, firsts: Counts) -> tuple[Array, Counts]:
    """A row for each run of rows, and whether they disagreed."""
    if len(firsts) == len(values):
        return values, np.zeros(len(values), bool)
    low, high = np.fmin.reduceat(values, firsts), np.fmax.reduceat(values, firsts)
    return np.where(low < high, np.nan, low), np.asarray((low < high).any(axis=1))


def _shared_ending(form: Form, stamps: Stamps, values: Array) -> Ending:
    if form.time is None:
        return Ending(form, Calendar(Numbers(), 1, 0))
    calendar = shared_calendar(stamps)
    ending = Ending(form, calendar)
    if getattr(calendar.last, "tz", None) is None:
        return ending
    # The sum over the series at each time shows whether their days keep to the clock.
    steps = np.rint(stamps.steps_on(calendar)[0]).astype(np.int64)
    is_known = np.isfinite(values[:, 0]) & (steps <= 0) & (steps > -20_000)
    back, size = -steps[is_known], 1 - steps[is_known].min(initial=0)
    with np.errstate(invalid="ignore"):
        mean = np.bincount(back, values[is_known, 0], size) / np.bincount(back, minlength=size)
    return Ending(form, calendar, follows_local_time(mean[::-1, None].copy(), ending, None))


def _on_the_wall(
    stamps: Stamps, calendar: Calendar, places: Counts, first_steps: Counts, odd: list[int]
) -> tuple[Counts, Counts]:
    """An hour that the clock skips is then a gap, and one that it repeats counts once."""
    step = calendar.mean_step() // pd.Timedelta(1, "us")
    steps = np.rint(stamps.steps_on(Calendar(Clock(), step, calendar.last))[0]).astype(np.int64)
    firsts, lengths = np.minimum.reduceat(steps, stamps.starts[:-1]), np.diff(stamps.starts)
    is_odd = np.isin(np.arange(len(lengths)), odd)
    return (
        np.where(np.repeat(is_odd, lengths), places, steps - np.repeat(firsts, lengths)),
        np.where(is_odd, first_steps, firsts),
    )
