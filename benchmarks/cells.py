"""The time of a step: of devices against a plain ESN, and of cells against ReservoirPy's."""

import math
import timeit
from collections.abc import Callable

import millpond as mp
import numpy as np
from reservoirpy import nodes

INPUTS = mp.systems.lorenz(2000) / 20


def microseconds(run: Callable[[np.ndarray], object]) -> float:
    return min(timeit.repeat(lambda: run(INPUTS), number=1, repeat=5)) / len(INPUTS) * 1e6


def devices(units: int) -> None:
    x = np.linspace(-4, 4, 300)
    curve = mp.Activation.from_samples(
        x, np.tanh(x) + np.random.default_rng(0).normal(0, 0.01, 300)
    )
    three = np.random.default_rng(0).choice(["tanh", "sin", "swish"], units).tolist()
    plain = microseconds(mp.ESN(units).run)
    for name, options in {
        "a measured curve": {"activation": curve},
        "a function": {"activation": mp.Activation.from_function(math.atan, -6, 6)},
        "three activations, at random": {"activation": three},
        "a mix of two": {"activation": ["tanh", "sin"], "mix": 0.5},
        "state_noise": {"state_noise": 0.01},
        "state_bits": {"state_bits": 6},
        "weight_bits": {"weight_bits": 8},
    }.items():
        ratio = microseconds(mp.ESN(units, **options).run) / plain
        print(f"{units} units, {name}: {ratio:.2f} times the plain {plain:.2f} µs")


def cells(units: int) -> None:
    """ReservoirPy gets the same number of connections, which is fewer than its default."""
    wiring = {"rc_connectivity": 6 / units, "input_connectivity": 1.0, "seed": 0}
    for ours, theirs in (
        (mp.ES2N(units), nodes.ES2N(units, proximity=0.05, sr=0.9, **wiring)),
        (mp.LIF(units), nodes.LIF(units, lr=0.2, inhibitory=0.3, **wiring)),
    ):
        time = microseconds(ours.run)
        print(f"{ours}: {time:.2f} µs, {microseconds(theirs.run) / time:.1f} times ReservoirPy")
    print(f"{mp.EulerNetwork(units)}: {microseconds(mp.EulerNetwork(units).run):.2f} µs")


if __name__ == "__main__":
    for part in (devices, cells):
        for size in (100, 300, 1000):
            part(size)
