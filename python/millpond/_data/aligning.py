"""Finds one table's rows at the times of another."""

import dataclasses

import numpy as np
import pandas as pd

from .._base.arrays import Array
from .calendar.calendar import Calendar
from .calendar.finding import JITTER, Placing, places_on
from .form import Form, TimeStyle
from .table import Table

_MOST_SPARSE_ROWS = 12  # more than so many, none adjacent, are on another step and not just gappy


def rows_at(names: tuple[str, str], one: Table, other: Table, gaps: bool) -> Array:
    """See `paired`."""
    wanted, given = comparable(names, one, other)
    if wanted.equals(given):
        return other.values
    places = _places(wanted, given)
    is_subset = gaps and np.sum(places >= 0) == len(given)
    if (places < 0).any() and not is_subset:
        shown = (one.form.time or TimeStyle()).written(wanted)
        has = (other.form.time or TimeStyle()).written(given)
        raise ValueError(
            f"{names[1]} has no row for {shown[int(places.argmin())]}, which {names[0]} has"
            + (f"; its own times run from {has[0]} to {has[-1]}" if len(has) else "")
            + ". Rows are matched by time; to match them by position, pass an array"
        )
    if len(wanted) > 1 and not is_subset and np.diff(places).min() > 1:
        raise ValueError(f"{names[1]} has shorter steps than {names[0]}; resample it")
    return np.where((places < 0)[:, None], np.nan, other.values[places])


def steps_after(name: str, calendar: Calendar, form: Form, table: Table) -> Placing:
    """Where a table's rows lie after the calendar's last time, the next step being 0."""
    last, times = comparable(
        ("the stream", name), Table(np.empty(0), form, pd.Index([calendar.last])), table
    )
    if times[0] <= last[0]:
        raise ValueError(
            f"{name} must come after {last[0]}, which has been taken, but starts at {times[0]}"
        )
    moved = dataclasses.replace(calendar, last=times[-1])
    if calendar.is_loose:
        return Placing(moved, np.arange(len(times)))
    places = places_on(calendar, last.append(times))
    if places is None or (len(times) > _MOST_SPARSE_ROWS and np.diff(places[1:]).min() > 1):
        raise ValueError(f"{name} is not in steps of {calendar.describe()} from {last[0]}")
    return Placing(moved, places[1:] - 1)


def comparable(names: tuple[str, str], *tables: Table) -> list[pd.Index]:
    times = [pd.Index(table.times) for table in tables]
    kinds = [_kind(index) for index in times]
    if kinds[0] != kinds[1]:
        for place, table in enumerate(tables):
            if table.form.time and table.form.time.is_naive and kinds[1 - place] == "dates":
                bare = times[1 - place]
                zoned = bare.tz_localize(times[place].tz, np.ones(len(bare), bool), "shift_forward")
                return [times[0], zoned] if place == 0 else [zoned, times[1]]
        raise ValueError(
            f"the times of {names[0]} are {kinds[0]}, but those of {names[1]} are {kinds[1]}"
        )
    if kinds[0] == "dates in a time zone":
        times[1] = times[1].tz_convert(times[0].tz)
    return times


def _kind(times: pd.Index) -> str:
    if times.dtype.kind == "M":
        return "dates" if times.tz is None else "dates in a time zone"
    return "durations" if times.dtype.kind == "m" else "numbers"


def _places(wanted: pd.Index, given: pd.Index) -> np.ndarray:
    """Of each wanted time among the given ones, or -1. They may jitter a little."""
    places = np.asarray(given.get_indexer(wanted))
    spacings = [(t[1:] - t[:-1]).min() for t in (wanted, given) if len(t) > 1]
    if (places >= 0).all() or not spacings or not len(given):
        return places
    return np.asarray(given.get_indexer(wanted, "nearest", tolerance=JITTER * min(spacings)))
