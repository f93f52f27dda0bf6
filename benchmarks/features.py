"""Times each feature on a small and a large input. Arguments select the rows that contain them."""

import math
import subprocess
import sys
import tempfile
from collections.abc import Callable
from contextlib import chdir

import millpond as mp
import numpy as np
import pandas as pd
from timing import best_times, duration, machine

Work = Callable[[], object]


def run(*arguments: str) -> Work:
    return lambda: subprocess.run([sys.executable, *arguments], check=True, capture_output=True)


def command(line: str) -> Work:
    return run("-m", "millpond", *line.split())


def rows() -> dict[str, Work]:
    random = np.random.default_rng(0)
    long, wide, noise = (
        mp.systems.lorenz(10**6),
        mp.systems.lorenz96(10_000, variables=64),
        random.uniform(-1, 1, 5000),
    )
    short, states = long[:5000], mp.ESN().run(noise)
    pd.DataFrame(short, columns=["x", "y", "z"]).to_csv("short.csv", index=False)
    large = mp.Forecaster(mp.ESN(1000, topology="dense"), 1e-6).fit(short)
    large.save("large")
    built = {
        name: mp.ESN(topology=name)
        for name in ("random", "erdos_renyi", "ring", "small_world", "dense")
    }
    built["a user's activation"] = mp.ESN(activation=mp.Activation.from_function(math.tanh, -8, 8))
    return {
        "`import millpond`": run("-c", "import millpond"),
        "`millpond --help`": command("--help"),
        "`millpond forecast`, 5,000 rows, tuned": command("forecast short.csv"),
        "The same with `--no-tune`": command("forecast short.csv --no-tune"),
        "`millpond generate`, a million rows": command("generate lorenz --steps 1000000"),
        **{f"5,000 steps, {name}": lambda esn=esn: esn.run(short) for name, esn in built.items()},
        "Fit 5,000 steps, ridge chosen": lambda: mp.Forecaster().fit(short),
        "Fit 100,000 steps": lambda: mp.Forecaster(ridge=1e-6).fit(long[:100_000]),
        "Fit 300,000 steps": lambda: mp.Forecaster(ridge=1e-6).fit(long[:300_000]),
        "Fit a million steps": lambda: mp.Forecaster(ridge=1e-6).fit(long),
        "Fit 10,000 steps of 64 channels, N = 1,000": lambda: mp.Forecaster(mp.ESN(1000), 1e-4).fit(
            wide
        ),
        "Tune on 150 monthly values": lambda: mp.tune(
            np.sin(np.arange(150) / 1.91) + noise[:150], horizon=12
        ),
        "Save a million weights": lambda: large.save("large"),
        "Load them": lambda: mp.load("large"),
        "Generate a million Lorenz steps": lambda: mp.systems.lorenz(10**6),
        "Generate 10,000 Lorenz-96 steps": lambda: mp.systems.lorenz96(10_000),
        "Generate 10,000 Kuramoto–Sivashinsky steps": lambda: mp.systems.kuramoto_sivashinsky(
            10_000
        ),
        "Memory capacity, 5,000 steps": lambda: mp.diagnostics.memory_capacity(states, noise),
        "Processing capacity, 5,000 steps": lambda: mp.diagnostics.processing_capacity(
            states, noise
        ),
        "State entropy, 5,000 steps": lambda: mp.diagnostics.state_entropy(states),
        "Three Lyapunov exponents, 5,000 steps": lambda: (
            mp.diagnostics.conditional_lyapunov_spectrum(mp.ESN(), noise, 3)
        ),
    }


if __name__ == "__main__":
    print(machine(), "\n\n| Work | Time |\n|---|--:|")
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        for title, work in rows().items():
            if all(text in title for text in sys.argv[1:]):
                seconds = best_times({title: lambda _, work=work: work()}, 0.5)[title]
                print(f"| {title} | {duration(seconds)} |", flush=True)
