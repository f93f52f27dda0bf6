"""Many sequences from one file: a long-format table, or the .ts format of the UEA archive."""

import os
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ..._base.options import suggesting
from .cells import decode
from .layout import Column
from .problems import TableError
from .reader import Options, pick, read_bytes, text_columns, values_of
from .time_column import is_time_name, read_times

_ID_NAME = re.compile(
    r"(sequence|series|sample|instance|case)?[_ ]?id|sequence|series", re.IGNORECASE
)
_LABEL_NAME = re.compile(r"label|class", re.IGNORECASE)


class Sequences(NamedTuple):
    sequences: list[Any]
    """A DataFrame for each."""
    labels: list[str] | None
    ids: list[str]


@suggesting
def read_sequences(
    path: str | os.PathLike[str],
    *,
    id: str | None = None,
    label: str | None = None,
    time: str | None = None,
    columns: Sequence[str | int] = (),
    missing: Sequence[str | float] = (),
    delimiter: str | None = None,
    decimal: str | None = None,
    day_first: bool | None = None,
    sheet: str | None = None,
) -> Sequences:
    """Read a UEA .ts file, or a table with a row for each step of each sequence.

    Args:
        id: The column that tells the sequences apart; by default one named so, or "sequence".
        label: The column of labels; by default one named so, or "class", if there is one.
        time: The column that orders the steps; by default one named so, or else the rows do.
        columns, missing, delimiter, decimal, day_first, sheet: As in `read_table`.
    """
    options = Options.checked(
        columns=columns,
        time=time,
        missing=missing,
        delimiter=delimiter,
        decimal=decimal,
        day_first=day_first,
        sheet=sheet,
    )
    data, source = read_bytes(path)
    try:
        text = "" if data.startswith(b"PK\x03\x04") else decode(data)[0]
        if re.search(r"^\s*@data\s*$", text, re.IGNORECASE | re.MULTILINE):
            return _archive_sequences(text)
        return _long_sequences(data, options, id, label)
    except TableError as error:
        raise TableError(f"cannot read {source}: {error}") from None


def _archive_sequences(text: str) -> Sequences:
    tags: dict[str, str] = {}
    sequences, labels = [], []
    for number, line in enumerate(map(str.strip, text.split("\n")), start=1):
        if not line or line.startswith(("#", "%")):
            continue
        if "@data" not in tags:
            tag, *words = line.lower().split()
            tags[tag] = words[0] if words else ""
            continue
        if tags.get("@timestamps") == "true":
            raise TableError("its values have time stamps; save it as a long-format table instead")
        channels = line.split(":")
        if "true" in (tags.get("@classlabel"), tags.get("@targetlabel")):
            labels.append(channels.pop().strip())
        try:
            values = np.array(
                [channel.replace("?", "nan").split(",") for channel in channels], dtype=np.float64
            )
        except ValueError:
            raise TableError(
                f"line {number} must hold channels of numbers, all of one length"
            ) from None
        present = np.flatnonzero(~np.isnan(values).all(axis=0))  # some archives pad short ones
        sequences.append(pd.DataFrame(values.T[: present.max(initial=-1) + 1]))
    if not sequences:
        raise TableError("it holds no sequences")
    return Sequences(sequences, labels or None, [str(i) for i in range(1, len(sequences) + 1)])


def _long_sequences(
    data: bytes, options: Options, id_name: str | None, label_name: str | None
) -> Sequences:
    columns, decimal = text_columns(data, options, [])

    def take(wanted: str | None, is_usual: Any) -> Column | None:
        found = (
            pick(columns, wanted)
            if wanted
            else next((c for c in columns if is_usual(c.name)), None)
        )
        columns[:] = [column for column in columns if column is not found]
        return found

    ids, labels = take(id_name, _ID_NAME.fullmatch), take(label_name, _LABEL_NAME.fullmatch)
    times = (
        None
        if options.time == []
        else take(options.time[0] if options.time else None, is_time_name)
    )
    if ids is None:
        raise TableError(
            "no column is named id or sequence; say which tells the sequences apart with --id"
        )
    frame = values_of(
        [pick(columns, wanted) for wanted in options.columns] or columns, decimal, options, []
    )
    if (gaps := np.argwhere(frame.isna().to_numpy())).size:
        raise TableError(
            f"row {ids.lines[gaps[0, 0]]}, column {frame.columns[gaps[0, 1]]!r} has no value"
        )
    order = (
        np.arange(len(frame))
        if times is None
        else read_times([times], decimal, options.day_first).to_numpy()
    )
    rows_of: dict[str, list[int]] = {}
    for row, cell in enumerate(ids.cells):
        rows_of.setdefault(cell.strip(), []).append(row)
    if "" in rows_of:
        raise TableError(f"{ids.place(rows_of[''][0])} is empty")
    result = Sequences([], [] if labels else None, list(rows_of))
    for name, rows in rows_of.items():
        if len(set(order[rows])) < len(rows):
            raise TableError(f"the sequence {name!r} has two rows for one time")
        result.sequences.append(frame.iloc[sorted(rows, key=order.__getitem__)])
        if labels and result.labels is not None:
            found = {labels.cells[row].strip() for row in rows} - {""}
            if len(found) != 1:
                raise TableError(
                    f"the sequence {name!r} must have one label, but has {sorted(found)}"
                )
            result.labels.append(found.pop())
    return result
