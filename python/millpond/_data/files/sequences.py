"""Many sequences from one file: a long table, or the .ts format."""

import re
import unicodedata
from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from ..._base.options import suggesting
from ..columns.column import Column
from ..columns.times import find_time_columns, is_time_name, read_times
from ..form import Name
from ..problems import TableError
from .archive import Sequences, is_archive, read_archive
from .columns import pick, read_columns, values_of
from .options import Options
from .shapes import ids_of
from .source import Bytes, FilePath, read_bytes, source_name, unpacked

_ID_NAME = re.compile(
    r"(sequence|series|sample|instance|case)?[_ ]?id|sequence|series", re.IGNORECASE
)
_LABEL_NAME = re.compile(r"label|class", re.IGNORECASE)


@suggesting
def read_sequences(
    path: FilePath,
    *,
    id: Name | Sequence[Name] | None = None,
    label: str | None = None,
    time: Name | Sequence[Name] | None = None,
    columns: Sequence[Name] = (),
    missing: Sequence[str | float] = (),
    delimiter: str | None = None,
    decimal: str | None = None,
    day_first: bool | None = None,
    sheet: str | None = None,
) -> Sequences:
    """Read a .ts file, or a table with a row for each step of each sequence. NaN is a gap.

    Args:
        id: The column that tells the sequences apart; by default one named so, or "sequence".
        label: The column of labels; by default one named so, or "class", if there is one.
        time: The column that orders the steps; by default one named so, or else the rows do.
        columns, missing, delimiter, decimal, day_first, sheet: As in `read_table`.
    """
    options = Options.checked(locals())
    try:
        data = unpacked(read_bytes(path), sheet)
        return read_archive(data) if is_archive(data) else _long_table(data, options, label)
    except TableError as error:
        raise error.in_file(source_name(path)) from None


def _long_table(data: Bytes, options: Options, label_name: str | None) -> Sequences:
    columns = read_columns(data, options, [])

    def take(wanted: list[str] | None, find: Callable[[], list[Column]]) -> list[Column]:
        found = find() if wanted is None else [pick(columns, name) for name in wanted]
        columns[:] = [column for column in columns if column not in found]
        return found

    def first_named(is_usual: Callable[[str], object]) -> list[Column]:
        return [column for column in columns if is_usual(column.name)][:1]

    ids = take(options.id, lambda: first_named(_ID_NAME.fullmatch))
    labels = take([label_name] if label_name else None, lambda: first_named(_LABEL_NAME.fullmatch))
    timing = take(options.time, lambda: find_time_columns(columns) or first_named(is_time_name))
    if not ids:
        raise TableError(
            "no column is named id or sequence", "say which tells the sequences apart with --id"
        )
    frame = values_of([pick(columns, name) for name in options.columns] or columns, options, [])
    if timing:
        times, style = read_times(timing, options.day_first)
        frame.index = times.rename(style.name)
    answers = labels[0].cells.to_numpy() if labels else np.array([])
    sequences = {}
    for name, rows in pd.RangeIndex(len(frame)).groupby(ids_of(ids)).items():
        sequence = frame.iloc[rows].sort_index()
        if not sequence.index.is_unique:
            raise TableError(f"the sequence {name!r} has two rows for one time")
        given = (
            {unicodedata.normalize("NFC", text) for text in answers[rows] if text}
            if labels
            else {""}
        )
        if len(given) != 1:
            raise TableError(f"the sequence {name!r} must have one label, but has {sorted(given)}")
        sequences[rows[0]] = (sequence, given.pop(), name)
    frames, found, names = map(
        list, zip(*(sequences[row] for row in sorted(sequences)), strict=True)
    )
    return Sequences(frames, found if labels else None, names)
