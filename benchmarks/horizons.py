"""How far tuned forecasts hold, in Lyapunov times. Arguments choose among the parts below."""

import json
import os
import sys
from collections.abc import Callable
from pathlib import Path

import millpond as mp
import numpy as np

CHAOTIC = Path(os.environ.get("MILLPOND_DATA", "data")) / "chaotic"
TRAINING, ORIGINS = 5000, range(5000, 8000, 300)


def forecasts(model: mp.Forecaster, series: np.ndarray, steps: int) -> list[np.ndarray]:
    """From each origin, with NaN after a blow-up."""
    results = []
    for origin in ORIGINS:
        try:
            results.append(model.forecast(steps, history=series[:origin]))
        except mp.Diverged as error:
            results.append(
                np.pad(error.partial, ((0, steps - error.step), (0, 0)), constant_values=np.nan)
            )
    return results


def lorenz_horizon(
    seeds: range, observe: Callable[[np.ndarray, int], np.ndarray], **settings: object
) -> str:
    """By the paper's measure, against the true x, with one tuning for each trajectory."""
    means = []
    for seed in seeds:
        truth = mp.systems.lorenz(11_000, seed=1000 + seed)
        series = observe(truth, seed)
        model = mp.tune(series[:TRAINING], units=300, trials=200, seed=seed, **settings).model
        pairs = zip(forecasts(model, series, 3000), ORIGINS, strict=True)
        means.append(
            np.mean(
                [mp.measures.forecast_horizon(f[:, 0], truth[o : o + 3000, 0]) for f, o in pairs]
            )
        )
    return f"{np.mean(means):.1f} ± {np.std(means, ddof=1) / len(means) ** 0.5:.1f}"


def lorenz() -> None:
    def noisy(level: float) -> Callable[[np.ndarray, int], np.ndarray]:
        return lambda x, seed: (
            x + level * x.std(axis=0) * np.random.default_rng(seed).normal(size=x.shape)
        )

    cases = {
        "Exact": lambda x, _: x,
        "Only x": lambda x, _: x[:, :1],
        "0.1% noise": noisy(1e-3),
        "1% noise": noisy(1e-2),
    }
    print("| Lorenz | Tuned | Tuned, tanh only |\n|---|--:|--:|")
    for name, observe in cases.items():
        tuned, tanh = (
            lorenz_horizon(range(3), observe, **fixed) for fixed in ({}, {"activation": "tanh"})
        )
        print(f"| {name} | {tuned} | {tanh} |", flush=True)


def chaotic(**settings: object) -> None:
    print("| System | Millpond | ReservoirPy | Ratio | Activation |\n|---|--:|--:|--:|---|")
    rows = []
    for name, facts in json.loads((CHAOTIC / "index.json").read_text()).items():
        series = np.load(CHAOTIC / f"{name}.npy")
        best = mp.tune(series[:TRAINING], **settings)
        times = [
            mp.measures.valid_time(
                f,
                series[o : o + 7000],
                facts["dt"],
                facts["lyapunov"],
                scale=series[:TRAINING].std(axis=0),
            )
            for f, o in zip(forecasts(best.model, series, 7000), ORIGINS, strict=True)
        ]
        ours, theirs = np.mean(times), facts["reservoirpy_horizon"]
        rows.append((ours, theirs))
        print(
            f"| {name} | {ours:.1f} | {theirs:.1f} | {ours / theirs:.2f} "
            f"| {best.settings['activation']} |",
            flush=True,
        )
    ours, theirs = np.exp(np.log(rows).mean(axis=0))
    print(f"| Geometric mean | {ours:.1f} | {theirs:.1f} | {ours / theirs:.2f} | |")


PARTS = {"lorenz": lorenz, "chaotic": chaotic, "chaotic-tanh": lambda: chaotic(activation="tanh")}

if __name__ == "__main__":
    for part in sys.argv[1:] or PARTS:
        PARTS[part]()
