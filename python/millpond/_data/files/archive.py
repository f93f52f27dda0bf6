"""The .ts format of the UCR, UEA and Monash archives."""

import re
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..problems import TableError
from .source import Bytes, as_text

_STAMPED_VALUE = re.compile(r"\(([^()]*),([^(),]*)\)")


class Sequences(NamedTuple):
    sequences: list[pd.DataFrame]
    labels: list[str] | list[float] | None
    """Numbers if the file says that they are targets."""
    ids: list[str]


def is_archive(data: Bytes) -> bool:
    start = data[: 2**17].replace(b"\0", b"").lower()  # in any of the encodings
    return b"@data" in start and re.search(rb"(^|[\r\n])\s*@data\s*[\r\n]", start) is not None


def read_archive(data: Bytes) -> Sequences:
    tags: dict[str, str] = {}
    sequences, answers = [], []
    for number, line in enumerate(map(str.strip, as_text(data).split("\n")), start=1):
        if not line or line.startswith(("#", "%")):
            continue
        if "@data" not in tags:
            tag, *words = line.lower().split()
            tags[tag] = words[0] if words else ""
            continue
        try:
            answer: str | float | None = None
            if "true" in (tags.get("@classlabel"), tags.get("@targetlabel")):
                line, answer = map(str.strip, line.rsplit(":", 1))
                answers.append(float(answer) if tags.get("@targetlabel") == "true" else answer)
            read = _stamped if tags.get("@timestamps") == "true" else _plain
            sequences.append(read(line.replace("?", "nan")))
        except ValueError as error:
            raise TableError(f"line {number} is not as its header describes: {error}") from None
        if sequences[-1].shape[1] != sequences[0].shape[1]:
            raise TableError(
                f"line {number} has {sequences[-1].shape[1]} channels, where the first has "
                f"{sequences[0].shape[1]}"
            )
    if not sequences:
        raise TableError("it holds no sequences")
    return Sequences(sequences, answers or None, [str(i + 1) for i in range(len(sequences))])  # type: ignore[arg-type]


def _plain(line: str) -> pd.DataFrame:
    """A channel that is shorter than the others ends in gaps."""
    channels = [
        np.array(text.split(",") if text.strip() else [], float) for text in line.split(":")
    ]
    rows = np.full((max(map(len, channels)), len(channels)), np.nan)
    for place, values in enumerate(channels):
        rows[: len(values), place] = values
    present = np.flatnonzero(~np.isnan(rows).all(axis=1))  # some archives pad the short sequences
    return pd.DataFrame(rows[: present.max(initial=0) + 1])


def _stamped(line: str) -> pd.DataFrame:
    """From (time,value) pairs, with a row for each time that any channel has."""
    channels = []
    for text in re.split(r":(?![^(]*\))", line):
        if _STAMPED_VALUE.sub("", text).strip(", "):
            raise ValueError("its values must be (time,value) pairs")
        pairs = _STAMPED_VALUE.findall(text)
        stamps = [stamp.strip() for stamp, _ in pairs]
        try:
            times = pd.to_numeric(stamps)
        except ValueError:
            times = pd.to_datetime(stamps)
        channels.append(pd.Series([float(value) for _, value in pairs], times, float))
    present = {place: channel for place, channel in enumerate(channels) if len(channel)}
    return pd.DataFrame(present, columns=range(len(channels))).sort_index().rename_axis("time")
