"""The activation study's trials: their rate, their scaling, and ReservoirPy's time for the same."""

import itertools
import tempfile
import time
import warnings
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import millpond as mp
import numpy as np
from millpond._experiments.sweep import run_study
from reservoirpy import nodes
from scipy import special
from threadpoolctl import threadpool_limits
from timing import duration, machine

NAMES = mp.Activation.names()[:16]


def swish(x: np.ndarray) -> np.ndarray:
    return x * special.expit(0.6 * x)


def mishra(x: np.ndarray) -> np.ndarray:
    s = x / (1 + np.abs(x))
    return (s * s + s) / 2


IN_NUMPY = {
    "logish": lambda x: x * np.log1p(special.expit(x)),
    "swish": swish,
    "gelu": lambda x: x * special.ndtr(x),
    "pflu": lambda x: x / 2 * (1 + x / np.sqrt(1 + x * x)),
    "mish": lambda x: x * np.tanh(np.log1p(np.exp(x))),
    "mishra": mishra,
    "hard_swish": lambda x: x * ((x + 3) / 6).clip(0, 1),
    "shifted_tanh": lambda x: np.tanh(x + 1),
    "monotonic_swish": lambda x: swish(np.maximum(x, -2.1307742379351233)),
    "softplus": lambda x: np.log1p(np.exp(x)),
    "hard_tanh": lambda x: x.clip(-1, 1),
    "leaky_relu": lambda x: np.maximum(0.01 * x, x),
    "sigmoid": special.expit,
    "selu": lambda x: 1.0507009873554805 * np.where(x > 0, x, 1.6732632423543772 * np.expm1(x)),
    "rrelu": lambda x: np.maximum(np.random.uniform(1 / 8, 1 / 3, x.shape) * x, x),
    "hard_sigmoid": lambda x: ((x + 3) / 6).clip(0, 1),
}


def reservoirpy_trials(seed: int) -> None:
    """The 16 functions on one trajectory and one matrix, stopping at the horizon as ours do."""
    warnings.simplefilter("ignore")
    threadpool_limits(1)
    series = mp.systems.lorenz(6251, seed=seed)
    esn = mp.ESN(
        300,
        spectral_radius=1.2,
        input_scaling=0.1,
        topology="erdos_renyi",
        input_layout="block",
        seed=seed,
    )
    recurrent, inputs, _ = esn.weights(3)
    for function in IN_NUMPY.values():
        reservoir = nodes.Reservoir(
            W=recurrent, Win=inputs, activation=lambda x, f=function: f(x.clip(-5, 5))
        )
        try:
            readout = nodes.Ridge(0.0, fit_bias=False).fit(
                reservoir.run(series[:5000]), series[1:5001]
            )
        except np.linalg.LinAlgError:
            continue
        row = series[5000]
        for truth in series[5001:]:
            row = readout.step(reservoir.step(row))
            if not abs(row[0] - truth[0]) <= 5:
                break


def seconds_for(threads: int, **study: object) -> float:
    with tempfile.TemporaryDirectory() as folder:
        started = time.perf_counter()
        run_study({"protocol": "tutorial", **study}, Path(folder), threads, None, None)
        return time.perf_counter() - started


def main() -> None:
    print(machine("reservoirpy"), end="\n\n")
    table = {"trials": 50, "grid": {"activation": NAMES}}
    started = time.perf_counter()
    with ProcessPoolExecutor(2) as pool:
        list(pool.map(reservoirpy_trials, range(50)))
    theirs = time.perf_counter() - started
    print(f"Table 1, 800 trials, 2 cores: ReservoirPy {duration(theirs)}")
    for solver in ("normal", "stable"):
        ours = seconds_for(2, **table, settings={"solver": solver})
        print(f"  solver {solver}: {duration(ours)}, {theirs / ours:.1f}×")

    short = table | {"trials": 12}
    cases = {"one": (1, []), "two": (2, []), "measured": (1, ["curvature", "entropy"])}
    best = dict.fromkeys(cases, np.inf)
    for _, (name, (threads, measures)) in itertools.product(range(4), cases.items()):
        best[name] = min(best[name], seconds_for(threads, **short, measures=measures))
    print(f"Two threads against one: {best['one'] / best['two']:.2f}×")
    print(f"Curvature and entropy add {best['measured'] / best['one'] - 1:.0%}")

    grid = {
        "units": {"from": 10, "to": 1000, "count": 50},
        "beta": {"from": 0.01, "to": 1, "count": 50},
    }
    sample = seconds_for(2, trials=1, settings={"activation": "swish"}, grid=grid)
    print(f"Figure 5, from 2,500 of its 125,000 trials: {sample * 50 / 60:.0f} minutes on 2 cores")


if __name__ == "__main__":
    main()
