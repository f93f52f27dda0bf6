"""Coverage and interval scores on simulated series, and the report's claims on random walks.

    python benchmarks/intervals.py [KIND ...] [--repeats N]

Each repeat tunes on a new series, then forecasts from later origins without refitting. The score is
Gneiting and Raftery's, as a mean over the three levels, in deviations of the training rows.
"""

import argparse
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from typing import NamedTuple

import millpond as mp
import numpy as np
from numpy.random import Generator
from scipy.signal import lfilter

LEVELS = (0.5, 0.8, 0.9)


class Kind(NamedTuple):
    make: Callable[[Generator, np.ndarray], np.ndarray]
    rows: int = 200
    horizon: int = 12
    origins: int = 5
    options: dict[str, int] | None = None


def noise(random: Generator, t: np.ndarray) -> np.ndarray:
    return random.normal(size=len(t))


def season(t: np.ndarray, period: int) -> np.ndarray:
    return np.sin(2 * np.pi * t / period) + 0.4 * np.cos(4 * np.pi * t / period)


def lorenz(random: Generator, t: np.ndarray, deviation: float) -> np.ndarray:
    rows = mp.systems.lorenz(len(t), seed=int(random.integers(2**31)))
    return rows + random.normal(0, deviation, rows.shape)


SMALL = {"units": 80, "trials": 8}
KINDS = {
    "noise": Kind(lambda r, t: 10 + noise(r, t)),
    "autoregression": Kind(lambda r, t: lfilter([1], [1, -0.8], noise(r, t))),
    "cycle": Kind(lambda r, t: lfilter([1], [1, -1.5, 0.8], noise(r, t)), rows=400),
    "walk": Kind(lambda r, t: 100 + noise(r, t).cumsum()),
    "drifting walk": Kind(lambda r, t: 100 + (0.3 + noise(r, t)).cumsum(), rows=100),
    "trend": Kind(lambda r, t: 20 + 0.2 * t + 2 * noise(r, t)),
    "season": Kind(lambda r, t: 100 + 10 * season(t, 12) + 2 * noise(r, t), rows=120),
    "season and walk": Kind(
        lambda r, t: 100 + 8 * season(t, 7) + noise(r, t).cumsum() + noise(r, t), horizon=21
    ),
    "growth": Kind(
        lambda r, t: 50 * np.exp(t / 100 + 0.2 * season(t, 12) + 0.05 * noise(r, t)), rows=144
    ),
    "counts": Kind(lambda r, t: r.poisson(20 + 6 * season(t, 7)).astype(float)),
    "heavy tails": Kind(lambda r, t: 50 + 5 * season(t, 12) + r.standard_t(3, len(t))),
    "heavy walk": Kind(lambda r, t: r.standard_t(3, len(t)).cumsum()),
    "clean chaos": Kind(lambda r, t: lorenz(r, t, 0), 2000, 1800, 3, SMALL),
    "chaos to rounding": Kind(lambda r, t: lorenz(r, t, 0), 3000, 2400, 2, {"trials": 8}),
    "noisy chaos": Kind(lambda r, t: lorenz(r, t, 0.2), 2000, 300, 6, SMALL),
}


def repeat(name: str, seed: int) -> np.ndarray:
    """For each level: the coverage in each third of the horizon, and the score."""
    make, rows, horizon, origins, options = KINDS[name]
    series = make(np.random.default_rng(seed), np.arange(rows + origins * horizon))
    series = series.reshape(len(series), -1)
    model = mp.tune(series[:rows], horizon=horizon, threads=1, **options or {}).model
    figures = np.zeros((len(LEVELS), 4))
    for origin in range(rows, len(series), horizon):
        forecast, truth = model.forecast(horizon, series[:origin]), series[origin:][:horizon]
        for row, level in zip(figures, LEVELS, strict=True):
            lower, upper = model.interval(forecast, level)
            outside = np.maximum(lower - truth, 0) + np.maximum(truth - upper, 0)
            row[:3] += [np.mean(third == 0) for third in np.array_split(outside, 3)]
            row[3] += np.mean(
                (upper - lower + 2 / (1 - level) * outside) / series[:rows].std(axis=0)
            )
    return figures / origins


def claims_a_win(seed: int) -> bool:
    walk = 100 + np.random.default_rng(seed).normal(size=(60, 100, 200, 500)[seed % 4]).cumsum()
    return mp.tune(walk, horizon=(1, 6, 12, 20, 3)[seed % 5], threads=1).backtest.best == "model"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("kinds", nargs="*", default=[*KINDS, "claims"])
    parser.add_argument("--repeats", type=int, default=100)
    parser.add_argument("--first-seed", type=int, default=0)
    arguments = parser.parse_args()
    seeds = range(arguments.first_seed, arguments.first_seed + arguments.repeats)
    print("| Kind | 50% | 80% | 90% | Score |")
    with ProcessPoolExecutor() as pool:
        for name in arguments.kinds:
            if name == "claims":
                print(f"Claims a win on {sum(pool.map(claims_a_win, range(200)))} of 200 walks.")
                continue
            figures = np.mean(list(pool.map(repeat, [name] * len(seeds), seeds)), axis=0)
            covered = " | ".join(" ".join(f"{100 * x:.0f}" for x in row[:3]) for row in figures)
            print(f"| {name} | {covered} | {figures[:, 3].mean():.3f} |", flush=True)
