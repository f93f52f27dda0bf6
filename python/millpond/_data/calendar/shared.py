"""One calendar for the many series of a long table."""

import contextlib
import dataclasses
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..problems import TableError
from .calendar import Calendar
from .finding import JITTER, find_calendar
from .rulers import Counts, Months

_SAMPLED = 5
_MOST_STEPS_PER_ROW, _MOST_SPARSE_ROWS = 2000, 12


@dataclasses.dataclass(frozen=True)
class Stamps:
    """The times of rows that lie series after series, each series in rising order.

    Attributes:
        times: Distinct and rising.
        codes: Each row's place among them.
        starts: Each series' first row, and then the number of rows.
    """

    times: pd.Index
    codes: Counts
    starts: Counts

    def of(self, series: int) -> pd.Index:
        return self.times[self.codes[self.starts[series] : self.starts[series + 1]]]

    def steps_on(self, calendar: Calendar) -> tuple[Counts, Counts]:
        """Each row's steps from the calendar's last, and from the row before; NaN for a first."""
        counts = calendar.ruler.counts(self.times) - calendar.ruler.counts(
            pd.Index([calendar.last])
        )
        steps = (counts / calendar.step)[self.codes]
        spacings = np.diff(steps, prepend=np.nan)
        spacings[self.starts[:-1]] = np.nan
        return steps, spacings


class Placings(NamedTuple):
    places: Counts
    """Each row's steps from the first of its series."""
    first_steps: Counts
    """Each series' steps from the calendar's last."""
    own: dict[int, Calendar]
    """Of the series that are off the calendar. Their rows are taken as one step apart."""


def shared_calendar(stamps: Stamps) -> Calendar:
    """That of all the times together or of one long series, whichever steps most rows by one."""
    lengths = np.diff(stamps.starts)
    longest_first = np.lexsort((stamps.codes[stamps.starts[:-1]], -lengths))
    sample = longest_first[np.unique(np.linspace(0, len(lengths) // 2, _SAMPLED).astype(int))]
    found, refusals = [], []
    for times in [stamps.times, *map(stamps.of, sample)]:
        try:
            found.append(find_calendar(times).calendar)
        except TableError as error:
            refusals.append(error)
    if not found:
        raise TableError(str(refusals[-1]), "resample it", "resample it")
    distinct = {repr((c.ruler, c.step)): c for c in reversed(found)}.values()
    return max(
        (calendar for calendar in found if any(calendar is other for other in distinct)),
        key=lambda calendar: np.sum(np.abs(stamps.steps_on(calendar)[1] - 1) <= JITTER),
    )


def placed(stamps: Stamps, calendar: Calendar) -> Placings:
    """Series may lie between one another's steps, as weekly ones do on different days."""
    steps, spacings = stamps.steps_on(calendar)
    firsts, lasts, lengths = stamps.starts[:-1], stamps.starts[1:] - 1, np.diff(stamps.starts)
    strides = np.rint(spacings)
    is_off = np.logical_or.reduceat((np.abs(spacings - strides) > JITTER) | (strides < 1), firsts)
    is_off |= (
        (lengths > _MOST_SPARSE_ROWS)
        & ~np.logical_or.reduceat(strides == 1, firsts)
        & (np.fmin.reduceat(strides, firsts) == np.fmax.reduceat(strides, firsts))
    )
    is_off |= steps[lasts] - steps[firsts] > _MOST_STEPS_PER_ROW * lengths
    strides[np.repeat(is_off, lengths)] = 1
    total = np.nancumsum(strides).astype(np.int64)
    own = {s: find_calendar(stamps.of(s), "rows").calendar for s in np.flatnonzero(is_off).tolist()}
    if isinstance(calendar.ruler, Months):  # a series on month ends, among some on month starts
        for series in np.flatnonzero(~is_off & (np.round(steps[lasts] * calendar.step, 6) % 1 > 0)):
            with contextlib.suppress(TableError):
                own[int(series)] = find_calendar(stamps.of(int(series))).calendar
    return Placings(
        total - np.repeat(total[firsts], lengths),
        np.floor(steps[firsts] + 1e-6).astype(np.int64),
        own,
    )
