"""The detector on TSB-AD series in MILLPOND_DATA, its false alarms, and its time beside stumpy.

python benchmarks/anomalies.py accuracy alarms speed
"""

import json
import os
import sys
import time
from pathlib import Path

import millpond as mp
import numpy as np
from scipy.ndimage import label, maximum
from scipy.signal import lfilter


def vus_pr(scores: np.ndarray, ranges: list[list[int]], window: int) -> float:
    """Paparrizos and others (2022): the mean area under precision and recall, over margins from 0
    to `window` around each anomaly. There are 250 thresholds, as in TSB-AD."""
    rows = len(scores)
    levels = np.sort(scores)[::-1][np.linspace(0, rows - 1, 250).astype(int)]
    flagged = (scores >= levels[:, None]).sum(axis=1)
    near = np.unique(np.concatenate([np.arange(a - window, b + window) for a, b in ranges]))
    near = near[(near >= 0) & (near < rows)]
    is_flagged = (scores[near] >= levels[:, None]).astype(float)
    apart = np.array([np.maximum(np.maximum(a - near, near - b + 1), 0) for a, b in ranges])
    inside = (apart == 0).any(axis=0)
    areas = []
    for margin in range(window + 1):
        reached = apart <= margin // 2
        credit = np.sqrt(np.where(reached, 1 - apart / max(margin, 1), 0)).sum(axis=0)
        partial = is_flagged @ np.where(inside, 0, np.minimum(credit, 1))
        hits = is_flagged @ inside + partial
        stretches, count = label(reached.any(axis=0))
        peaks = maximum(scores[near], stretches, np.arange(count) + 1)
        found = (peaks >= levels[:, None]).mean(axis=1)
        recall = found * np.minimum(hits / (inside.sum() + partial / 2), 1)
        areas.append(np.diff(recall, prepend=0) @ (hits / flagged))
    return float(np.mean(areas))


def accuracy(seeds: int = 3) -> None:
    folder = Path(os.environ["MILLPOND_DATA"]) / "anomalies"
    all_series, figures = np.load(folder / "series.npz"), []
    for name, case in json.loads((folder / "index.json").read_text()).items():
        series = all_series[name].astype(float)
        for seed in range(seeds):
            detector = mp.Detector(seed=seed).fit(series[: case["train"]])
            live = detector.stream(series[:0])
            streamed = live.run(series)
            moved = np.r_[streamed[live.delay :], np.zeros(live.delay)]
            kinds = detector.scores(series), streamed, moved
            figures.append([vus_pr(x, case["anomalies"], case["window"]) for x in kinds])
    means = np.mean(figures, axis=0)
    print("VUS-PR: {:.3f}; of the stream {:.3f}, or {:.3f} less its delay".format(*means))


def clean(rows: int, seed: int) -> dict[str, np.ndarray]:
    random, steps = np.random.default_rng(seed), np.arange(rows)
    noise = random.normal(size=rows)
    return {
        "noise": noise,
        "autoregression": lfilter([1], [1, -0.9], noise),
        "walk": noise.cumsum(),
        "cycle": np.sin(steps / 8) + 0.1 * noise,
        "two seasons": np.sin(steps * np.pi / 12) + np.sin(steps * np.pi / 84) + 0.3 * noise,
        "heavy tails": random.standard_t(4, rows),
        "counts": random.poisson(3, rows).astype(float),
        "Mackey–Glass": mp.systems.mackey_glass(rows, seed=seed),
        "noisy Lorenz": mp.systems.lorenz(rows, seed=seed) + random.normal(0, 0.3, (rows, 3)),
    }


def alarms(repeats: int = 3, training: int = 10_000, tested: int = 40_000) -> None:
    print("False alarms over those asked for, at 1e-3 and 1e-4; then the same for the stream")
    runs = [clean(training + tested, seed) for seed in range(repeats)]
    for kind in runs[0]:
        ratios = np.zeros((2, 2))
        for place, rate in enumerate((1e-3, 1e-4)):
            for series in (run[kind] for run in runs):
                detector = mp.Detector(false_alarms=rate).fit(series[:training])
                live = detector.stream()
                above = np.flatnonzero(live.run(series[training:]) > live.threshold)
                counts = (
                    len(detector.detect(series[training:])),
                    sum(np.diff(above, prepend=-99) > 50),
                )
                ratios[:, place] += np.divide(counts, rate * tested * repeats)
        print(kind, ratios.ravel().round(2), flush=True)


def speed() -> None:
    import stumpy

    stumpy.stump(np.random.default_rng(0).normal(size=500), 100)  # to compile
    for rows in (10_000, 100_000, 1_000_000):
        series, start = clean(rows, 0)["cycle"], time.perf_counter()
        mp.Detector().fit(series[: rows // 4]).scores(series)
        middle = time.perf_counter()
        print(f"{rows} rows: fitted and scored in {middle - start:.2f} s")
        if rows <= 100_000:
            stumpy.stump(series, 100)
            print(
                f"  {(time.perf_counter() - middle) / (middle - start):.1f} times as fast as stumpy"
            )


if __name__ == "__main__":
    for part in sys.argv[1:]:
        {"accuracy": accuracy, "alarms": alarms, "speed": speed}[part]()
