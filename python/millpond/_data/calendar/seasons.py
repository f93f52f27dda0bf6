"""What a calendar says of a series' seasons."""

import dataclasses

import numpy as np
import pandas as pd

from ..._base.arrays import Array
from .calendar import Calendar
from .rulers import DAY, Counts

_YEAR = 365.25 * DAY


def expected_periods(calendar: Calendar) -> list[float]:
    """The steps in a day, a week and a year, where those are at least two."""
    if not isinstance(calendar.last, pd.Timestamp) or calendar.is_loose:
        return []
    times = calendar.at(np.arange(min(int(28 * DAY / calendar.mean_step()), 20_000) + 2))
    local = times.tz_localize(None)
    # Counted, since closures leave fewer steps than the length of one would say.
    days = local.normalize()[local.normalize() > local[0].normalize()].value_counts()
    day = float(days.median()) if len(days) > 2 else 0
    week = float((local < local[0] + 7 * DAY).sum()) if local[-1] >= local[0] + 7 * DAY else 0
    year = _YEAR / calendar.mean_step()
    year = 365.25 / 7 * week if week else float(round(year))
    return [period for period in (day, week, year) if 2 <= period <= 2100]


def steps_in_a_day(calendar: Calendar) -> int | None:
    """None unless the steps are even, several to a day, and in a time zone."""
    if getattr(calendar.last, "tz", None) is None or calendar.is_loose:
        return None
    step = calendar.mean_step()
    is_even = step <= DAY / 24 and DAY % step == pd.Timedelta(0) and step >= DAY / 1440
    return int(DAY / step) if is_even else None


@dataclasses.dataclass(frozen=True)
class WallClock:
    """Maps steps to a grid on which every day has as many, so that seasons follow local time.

    An hour that the clock skips repeats the row before it, and one that it repeats counts once.

    Attributes:
        places: Each step's place, where the step before the first is at −1.
    """

    places: Counts

    @classmethod
    def over(cls, calendar: Calendar, first: int, count: int) -> "WallClock":
        """For so many steps from `first`, the calendar's last being 0."""
        step = calendar.mean_step()
        lead = int(DAY / 8 / step) + 1  # to see a change just before
        wall = calendar.at(np.arange(first - lead, first + count)).tz_localize(None)
        reached = np.maximum.accumulate(np.rint((wall - wall[0]) / step).to_numpy(np.int64))
        return cls(reached[lead:] - reached[lead - 1] - 1)

    @property
    def rows(self) -> int:
        return max(int(self.places.max(initial=-1)) + 1, min(len(self.places), 1))

    @property
    def moves(self) -> bool:
        """False if every step is in an hour that has been counted."""
        return bool(self.places[-1] >= 0)

    def onto(self, rows: Array) -> Array:
        grid = np.arange(self.rows)
        found = np.minimum(np.searchsorted(self.places, grid), len(rows) - 1)
        return rows[np.where(self.places[found] > grid, np.maximum(found - 1, 0), found)]

    def back(self, rows: Array, axis: int = 0) -> Array:
        return rows.take(np.maximum(self.places, 0), axis)
