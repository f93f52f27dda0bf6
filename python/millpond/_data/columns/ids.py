"""Recognises a long table: several series, one under another, that share their times."""

import re

import numpy as np
import pandas as pd

from .column import Column

_ID_NAME = re.compile(r"(.*[_ ])?id|series|sequence", re.IGNORECASE)


def is_id_name(name: object) -> bool:
    return _ID_NAME.fullmatch(str(name)) is not None


def find_id_columns(columns: list[Column], times: pd.Index) -> list[Column]:
    """Those that tell apart the rows of one time. Empty if it is one series with some repeats."""
    keys, moments = pd.factorize(times)
    repeats = len(keys) - len(moments)
    is_mostly_repeated = 4 * repeats >= len(keys)
    candidates = {c: codes for c in columns if (codes := _id_codes(c, len(moments))) is not None}
    found = []
    while repeats >= 3 and candidates:
        split = {c: pd.factorize(keys * len(keys) + codes)[0] for c, codes in candidates.items()}
        # Of columns that split the rows equally well, the name is likelier than the measurement.
        best = max(split, key=lambda c: (split[c].max(), -candidates[c].max()))
        left = len(keys) - 1 - split[best].max()
        if left == repeats or (left and not is_mostly_repeated):
            break
        found.append(best)
        keys, repeats = split[best], left
        del candidates[best]
    if repeats < 0.02 * len(keys):
        return found
    return [c for c in found if c.numbers.unread.size or is_id_name(c.name)]


def _id_codes(column: Column, moments: int) -> np.ndarray | None:
    """A number for each distinct cell, if the cells could name series."""
    is_word = column.numbers.unread.size > 0
    values = column.cells if is_word else column.numbers.values
    if column.is_dated or not (is_word or np.all(values == np.rint(values))):
        return None
    codes, distinct = pd.factorize(pd.Series(values))
    # A number names a series only if it has rows for most of the times.
    least_rows = 2 if is_word or is_id_name(column.name) else max(2, 0.6 * moments)
    return codes if 1 < len(distinct) <= len(codes) / least_rows else None
