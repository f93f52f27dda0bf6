"""Times `read_table` beside pandas on files of a million rows. Both give dates as dates."""

import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import millpond as mp
import numpy as np
import pandas as pd

ROWS = 1_000_000
DATED = {"parse_dates": [0], "index_col": 0}


def files() -> Iterator[tuple[str, str, dict[str, Any]]]:
    """Each with its text, and what pandas must be told."""
    random = np.random.default_rng(0)
    times = pd.date_range("2020", periods=ROWS, freq="min", name="time")
    full = pd.DataFrame(random.normal(size=(ROWS, 3)), times, ["x", "y", "z"])
    short = full.round(2)
    yield "17 digits", full.to_csv(index=False), {}
    yield "3 digits", short.to_csv(index=False), {}
    yield "whole numbers", (full * 99).astype(int).abs().to_csv(index=False), {}
    yield "ISO times", full.to_csv(), DATED
    yield "with gaps", short.mask(random.random(full.shape) < 0.01).to_csv(), DATED
    yield "quoted", short.to_csv(quoting=1), DATED
    yield "offsets", short.tz_localize("UTC").to_csv(), DATED
    german = {"sep": ";", "decimal": ",", "date_format": "%d.%m.%Y %H:%M"}
    yield "German", short.to_csv(**german), DATED | german
    yield "spaces", full.to_csv(index=False, sep=" "), {"sep": r"\s+"}
    yield "aligned", full.to_csv(index=False, sep=" ").replace(" ", "   "), {"sep": r"\s+"}
    yield (
        "title and °C",
        "Site 4, in °C, of 2020, raw\n" + full.to_csv(index=False),
        {"skiprows": 1},
    )


def seconds(job: Callable[..., object], *arguments: Any, **keywords: Any) -> float:
    times = []
    for _ in range(7):
        start = time.perf_counter()
        job(*arguments, **keywords)
        times.append(time.perf_counter() - start)
    return float(np.median(times))


if __name__ == "__main__":
    print(f"{'':16}{'ours':>8}{'pandas ' + pd.__version__:>14}{'ratio':>7}")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "table.csv"
        for name, text, options in files():
            path.write_text(text)
            ours, theirs = seconds(mp.read_table, path), seconds(pd.read_csv, path, **options)
            print(f"{name:16}{ours:8.3f}{theirs:14.3f}{ours / theirs:7.2f}")
