"""Tables out: UTF-8, commas, decimal points, ISO dates, and numbers that read back exactly."""

import bz2
import gzip
import io
import lzma
import zipfile
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ... import _core


def as_text_cell(name: object) -> str:
    """Keeps a spreadsheet from running a name as a formula."""
    text = str(name)
    could_run = text.startswith(("=", "+", "-", "@", "\t", "\r")) and not text[1:].isdigit()
    return "'" + text if could_run else text


def _as_clock(duration: pd.Timedelta) -> str:
    """Hours, minutes and seconds, as a spreadsheet reads them."""
    hours, rest = divmod(duration, pd.Timedelta(hours=1))
    return f"{hours:02}{str(rest).removeprefix('0 days 00')}" if hours >= 0 else str(duration)


def _as_cells(labels: pd.Index) -> pd.Index:
    if isinstance(labels, pd.DatetimeIndex):
        return labels if labels.is_normalized else labels.map(pd.Timestamp.isoformat)
    if isinstance(labels, pd.TimedeltaIndex):
        return labels.map(_as_clock)
    return labels.map(as_text_cell) if labels.dtype.kind == "O" else labels


def to_csv(frame: Any) -> bytes:
    """The index is written only if it has a name."""
    has_time = any(name is not None for name in frame.index.names)
    frame = frame.rename(columns=as_text_cell)
    for place, kind in enumerate(frame.dtypes):
        if kind.kind == "O":
            frame.isetitem(place, frame.iloc[:, place].map(as_text_cell, na_action="ignore"))
    if isinstance(index := frame.index, pd.MultiIndex):
        levels = [_as_cells(level) for level in index.levels]
        frame.index = pd.MultiIndex(levels, index.codes, verify_integrity=False)
    else:
        frame.index = _as_cells(index)
    if has_time:
        frame.index.names = [as_text_cell(name) for name in index.names]
    is_matrix = not has_time and (frame.dtypes == np.float64).all()
    text = (frame.iloc[:0] if is_matrix else frame).to_csv(index=has_time, lineterminator="\n")
    numbers = _core.csv_lines(np.ascontiguousarray(frame)) if is_matrix else b""
    return bytes(text.encode() + numbers)


def as_named(frame: Any, path: Path) -> bytes:
    """In the kind of file that the name promises, which is CSV unless it says otherwise."""
    suffix, file = path.suffix.lower(), io.BytesIO()
    table = frame.reset_index(drop=frame.index.names == [None])
    if suffix == ".parquet":
        table.to_parquet(file, index=False)
    elif suffix == ".xlsx":
        # Through its text, so that names stay text and times with offsets can be written.
        texts = [place for place, kind in enumerate(table.dtypes) if kind.kind not in "biuf"]
        cells = pd.read_csv(io.BytesIO(to_csv(frame)), dtype=str, keep_default_na=False)
        for place in set(range(table.shape[1])) - set(texts):
            cells.isetitem(place, table.iloc[:, place].to_numpy())
        cells.to_excel(file, index=False)
    elif suffix == ".zip":
        with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr(path.stem, to_csv(frame))
    else:
        packers: dict[str, Any] = {".gz": gzip.compress, ".bz2": bz2.compress, ".xz": lzma.compress}
        return packers[suffix](to_csv(frame)) if suffix in packers else to_csv(frame)
    return file.getvalue()
