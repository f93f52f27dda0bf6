"""Times contenders in one run, in turns, so that a drift in the machine's speed hits all alike."""

import os
import platform
import re
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path

import millpond as mp
import scipy.linalg  # noqa: F401  (loads the BLAS that is reported and limited below)
from millpond import _core
from threadpoolctl import threadpool_info, threadpool_limits


def best_times(
    contenders: Mapping[str, Callable[[int], object]], seconds: float = 2.0
) -> dict[str, float]:
    """Each one's shortest time over at least two rounds. It is given the round, as a fresh seed."""
    best = dict.fromkeys(contenders, float("inf"))
    started = time.perf_counter()
    turn = 0
    while turn < 2 or time.perf_counter() - started < seconds:
        for name, work in contenders.items():
            time.sleep(0.15 if len(os.sched_getaffinity(0)) > 1 else 0)  # idle BLAS threads spin
            begin = time.perf_counter()
            work(turn)
            best[name] = min(best[name], time.perf_counter() - begin)
        turn += 1
    return best


@contextmanager
def cores(count: int) -> Iterator[None]:
    """Gives every library the same cores."""
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, sorted(allowed)[:count])
    try:
        with threadpool_limits(count):
            yield
    finally:
        os.sched_setaffinity(0, allowed)


def duration(seconds: float | None) -> str:
    if seconds is None:
        return "–"
    for unit, size in (("s", 1), ("ms", 1e-3)):
        if seconds >= size:
            return f"{seconds / size:.3g} {unit}"
    return f"{seconds * 1e6:.3g} µs"


def machine(*peers: str) -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    blas = {
        f"{b['version']} ({b['architecture']} kernels)"
        for b in threadpool_info()
        if "architecture" in b
    }
    return (
        f"{model[1] if model else platform.machine()}, {len(os.sched_getaffinity(0))} cores; "
        f"Millpond {mp.__version__} ({_core.instruction_set}), "
        + "".join(f"{peer} {version(peer)}, " for peer in peers)
        + f"OpenBLAS {' and '.join(sorted(blas))}"
    )
