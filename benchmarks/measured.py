"""Dynamics under noise: horizons, smoothing, climate, a field and a hybrid, with default settings.

The files are read from the folder that MILLPOND_DATA names. Arguments choose among the parts.
"""

import json
import os
import sys
import time
from pathlib import Path

import millpond as mp
import numpy as np
from scipy.integrate import solve_ivp
from scipy.signal import savgol_filter, welch

DATA = Path(os.environ.get("MILLPOND_DATA", "data"))
SYSTEMS = json.loads((DATA / "chaotic" / "index.json").read_text())
SEEDS = int(os.environ.get("SEEDS", "10"))


def measured(truth: np.ndarray, noise: float) -> tuple[np.ndarray, np.ndarray]:
    truth = (truth - truth[:5000].mean(axis=0)) / truth[:5000].std(axis=0)
    return truth, truth + noise * np.random.default_rng(1).normal(size=truth.shape)


def system(name: str, noise: float) -> tuple[np.ndarray, np.ndarray]:
    return measured(np.load(DATA / "chaotic" / f"{name}.npy"), noise)


def valid_steps(model: mp.Forecaster, truth: np.ndarray, rows: np.ndarray) -> float:
    live, steps = model.stream(), []
    for origin in range(5000, 12_000, 230):
        ahead = live.forecast(2500)
        steps.append(
            mp.measures.valid_time(ahead, truth[origin:][:2500], scale=truth[:5000].std(0))
        )
        live.run(rows[origin:][:230])
    return float(np.mean(steps))


def line(name: str, truth: np.ndarray, rows: np.ndarray, lyapunov_times_a_step: float) -> None:
    start = time.perf_counter()
    model = mp.tune(rows[:5000]).model
    seconds, noise = time.perf_counter() - start, np.std(rows - truth)
    later = slice(5000, 10_000)
    left = np.std(model.smooth(rows[later]) - truth[later]) / noise
    polynomial = min(
        np.std(savgol_filter(rows[later], window, order, axis=0) - truth[later]) / noise
        for order in (2, 4, 6, 8)
        for window in range(order + 3, 100, 2)
    )
    horizon = valid_steps(model, truth, rows) * lyapunov_times_a_step
    print(
        f"| {name} | {noise:.0%} | {horizon:.2f} | {left:.2f} | {polynomial:.2f} | {seconds:.0f} |",
        flush=True,
    )


def horizons() -> None:
    print("| System | Noise | Lyapunov times | Noise left | By Savitzky–Golay | Seconds |")
    for noise in (0.01, 0.1):
        for name, facts in SYSTEMS.items():
            line(name, *system(name, noise), facts["dt"] * facts["lyapunov"])
    line("Lorenz, only x", *measured(mp.systems.lorenz(15_000, seed=5)[:, :1], 0.01), 0.02 * 0.906)


def keeps_peak(run: np.ndarray, rows: np.ndarray) -> bool:
    """A broad peak wanders by chance, so the run need only have half its most power there."""
    ours, theirs = (welch(x / x.std(0), nperseg=1024, axis=0)[1].sum(axis=1) for x in (run, rows))
    return bool(ours[max(theirs.argmax() - 1, 0) :][:3].max() >= ours.max() / 2)


def climate() -> None:
    """SEEDS in the environment gives fewer seeds."""
    series = {name: system(name, 0.05)[1][:5000] for name in SYSTEMS}
    for name in ("ecg", "vortex_street", "santafe_laser"):
        rows = np.load(DATA / f"{name}.npy").astype(float)[:5000]
        series[name] = rows.reshape(len(rows), -1)
    for name, rows in series.items():
        kept = replayed = 0
        for seed in range(SEEDS):
            model = mp.tune(rows, seed=seed).model
            run = model.forecast(30_000)
            is_wide = np.allclose(run.std(axis=0), rows.std(axis=0), rtol=0.15, atol=0)
            kept += bool(is_wide and keeps_peak(run, rows))
            replayed += bool(model.settings["replay_after"])
        print(f"{name}: kept in {kept} of {SEEDS}; {replayed} replayed", flush=True)


def field() -> None:
    rows, start = (
        mp.systems.kuramoto_sivashinsky(30_000, seed=11, length=22, points=64),
        time.time(),
    )
    model = mp.tune(rows[:20_000]).model
    seconds, scale = time.time() - start, rows[:20_000].std(axis=0)
    times = [
        mp.measures.valid_time(
            model.forecast(1500, rows[:origin][-300:]),
            rows[origin:][:1500],
            0.25,
            0.048,
            scale=scale,
        )
        for origin in range(20_000, 28_000, 400)
    ]
    print(f"Kuramoto–Sivashinsky: a median of {np.median(times):.1f}, tuned in {seconds:.0f} s")


def hybrid() -> None:
    def slope(_: float, row: np.ndarray) -> np.ndarray:
        x, y, z = row
        return np.array([10 * (y - x), x * (1.1 * 28 - z) - y, x * y - 8 / 3 * z])

    def step(row: np.ndarray) -> np.ndarray:
        first = slope(0, row)
        second = slope(0, row + 0.01 * first)
        third = slope(0, row + 0.01 * second)
        return row + 0.02 / 6 * (first + 2 * second + 2 * third + slope(0, row + 0.02 * third))

    rows, times = mp.systems.lorenz(15_000), 0.02 * np.arange(1, 201)
    alone = [
        mp.measures.valid_time(
            solve_ivp(slope, (0, 4), rows[t - 1], t_eval=times, rtol=1e-9).y.T,
            rows[t:][:200],
            scale=rows.std(0),
        )
        for t in range(5000, 12_000, 230)
    ]
    print(f"The wrong equations: {np.mean(alone) * 0.02 * 0.906:.1f}")
    for name, physics in (("50 units", None), ("The hybrid", step)):
        models = (mp.Forecaster(mp.ESN(50, seed=seed), physics=physics) for seed in range(3))
        steps = np.mean([valid_steps(model.fit(rows[:5000]), rows, rows) for model in models])
        print(f"{name}: {steps * 0.02 * 0.906:.1f}")


PARTS = {part.__name__: part for part in (horizons, climate, field, hybrid)}

if __name__ == "__main__":
    for chosen in sys.argv[1:] or PARTS:
        PARTS[chosen]()
