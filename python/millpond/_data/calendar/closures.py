"""Tells regular closures, such as nights and Sundays, from gaps."""

import dataclasses
from collections.abc import Iterator

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .rulers import Clock, Counts, Week

_DAY = Week.MICROSECONDS // 7
_SECOND = 10**6
_MOST_SLOTS_PER_ROW = 200
_SATURDAY = 5


def opening_hours(times: pd.DatetimeIndex, usual_step: int) -> Iterator[Week]:
    """Weeks with closed slots. A slot is the usual step, or the longest that divides them all."""
    ticks = Clock().counts(times)
    common = int(np.gcd.reduce(np.r_[np.diff(ticks), _DAY]))
    for slot in dict.fromkeys([common, round(usual_step / _SECOND) * _SECOND]):
        if slot < _SECOND or _DAY % slot or np.ptp(ticks) / slot > _MOST_SLOTS_PER_ROW * len(ticks):
            continue
        # The median of the latest phases, taken round a circle.
        delays = (ticks[-99:] - ticks[-1] + slot // 2) % slot - slot // 2
        first = round(int(ticks[-1] + np.median(delays)) / _SECOND) * _SECOND % slot
        week = Week(slot, first, [])
        is_open = _open_slots(np.rint(week.slots(times)).astype(np.int64), _DAY // slot)
        if not is_open.all():
            yield dataclasses.replace(week, open=np.flatnonzero(is_open).tolist())


def _open_slots(filled: Counts, per_day: int) -> NDArray[np.bool_]:
    """Whole days first, then times of every day, then times of one day: each needs more rows."""
    days = np.arange(filled[0] // per_day, filled[-1] // per_day + 1)
    has_rows = np.isin(days, filled // per_day)
    open_days = _are_open(days % 7, has_rows, 7)
    if np.array_equal(~has_rows, days % 7 >= _SATURDAY) and np.sum(~has_rows) == 2:
        open_days[_SATURDAY:] = False  # one whole weekend is sign enough
    is_open = np.repeat(open_days, per_day)
    for cycle in (per_day, 7 * per_day):
        slots = np.arange(filled[0], filled[-1] + 1)
        slots = slots[is_open[slots % len(is_open)]]
        is_open &= np.resize(_are_open(slots % cycle, np.isin(slots, filled), cycle), len(is_open))
    return is_open


def _are_open(phases: Counts, has_row: NDArray[np.bool_], cycle: int) -> NDArray[np.bool_]:
    """A phase is closed if it never has a row, and gaps are too rare to explain that."""
    chances, rows = (np.bincount(p, minlength=cycle) for p in (phases, phases[has_row]))
    share_missing = (np.sum((chances - rows)[rows > 0]) + 1) / (np.sum(chances[rows > 0]) + 2)
    return np.asarray((rows > 0) | (chances < 2) | (cycle * share_missing**chances > 0.1))
