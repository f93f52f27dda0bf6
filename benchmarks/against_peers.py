"""Millpond against ReservoirPy and rclib. Arguments select the rows that contain them."""

import sys
from collections.abc import Callable, Iterator

import millpond as mp
import numpy as np
import rclib
from reservoirpy import nodes
from timing import best_times, cores, duration, machine

Contenders = dict[str, Callable[[int], object]]
RIDGE, WARMUP, AHEAD = 1e-9, 100, 1250


def lorenz(steps: int) -> np.ndarray:
    series = mp.systems.lorenz(steps)
    return (series - series.mean(axis=0)) / series.std(axis=0)


def our_esn(units: int, seed: int, activation: str = "tanh") -> mp.ESN:
    return mp.ESN(units, activation, spectral_radius=0.9, degree=6, input_scaling=0.1, seed=seed)


def their_reservoir(units: int, seed: int) -> nodes.Reservoir:
    bias = np.random.default_rng(seed).uniform(-1, 1, units)
    return nodes.Reservoir(
        units,
        sr=0.9,
        rc_connectivity=6 / units,
        input_connectivity=1,
        input_scaling=0.1,
        bias=bias,
        seed=seed,
    )


def rclib_esn(units: int, seed: int, readout: object = None, layers: int = 1) -> rclib.ESN:
    model = rclib.ESN()
    for layer in range(layers):
        model.add_reservoir(
            rclib.reservoirs.RandomSparse(
                units, 0.9, 6 / units, 1.0, 0.1, include_bias=True, seed=seed + layer
            )
        )
    model.set_readout(readout or rclib.readouts.Ridge(RIDGE, include_bias=True))
    return model


def trial(units: int, steps: int) -> Contenders:
    """Build a reservoir, drive it, fit the readout, and forecast."""
    series = lorenz(steps + 1)

    def ours(seed: int) -> None:
        mp.Forecaster(our_esn(units, seed), RIDGE, warmup=WARMUP).fit(series).forecast(AHEAD)

    def reservoirpy(seed: int) -> None:
        reservoir = their_reservoir(units, seed)
        readout = nodes.Ridge(RIDGE).fit(reservoir.run(series[:-1]), series[1:], warmup=WARMUP)
        row = series[-1]
        for _ in range(AHEAD):
            row = readout.step(reservoir.step(row))

    def with_rclib(seed: int) -> None:
        model = rclib_esn(units, seed)
        model.fit(series[:-1], series[1:], WARMUP)
        model.predict_generative(series[-1:], AHEAD)

    return {"millpond": ours, "reservoirpy": reservoirpy, "rclib": with_rclib}


def state_update(units: int, activation: str) -> Contenders:
    """5,000 steps of a reservoir that is already built. The peers always run tanh."""
    inputs = lorenz(5000)
    esn, reservoir = our_esn(units, 0, activation), their_reservoir(units, 0)
    # rclib has no call that only runs a series; one fitted output adds under 2% to its time.
    model = rclib_esn(
        units, 0, rclib.readouts.Ridge(1.0, include_bias=False, solver="dual_cholesky")
    )
    model.fit(inputs[:20], inputs[:20, :1])
    return {
        "millpond": lambda _: esn.run(inputs),
        "reservoirpy": lambda _: reservoir.run(inputs),
        "rclib": lambda _: model.predict(inputs),
    }


def rows() -> Iterator[tuple[str, int, float, Callable[[], Contenders]]]:
    """Each row's title, cores, target ratio and contenders."""
    for count in (1, 2):
        for units, steps in ((100, 5000), (300, 5000), (1000, 5000), (3000, 20000)):
            title = f"Trial, N = {units:,}, {steps:,} steps, {count} core{'s' * (count - 1)}"
            yield (
                title,
                count,
                5 if units <= 300 and count == 1 else 2,
                lambda u=units, s=steps: trial(u, s),
            )
    for units in (50, 100, 300, 1000, 3000, 10000):
        for activation in ("tanh", "gelu"):
            title = f"State update, N = {units:,}, {activation}"
            yield (
                title,
                1,
                8 if units <= 1000 else 3,
                lambda u=units, a=activation: state_update(u, a),
            )


def main(filters: list[str]) -> None:
    print(machine("reservoirpy", "rclib"), end="\n\n")
    print("| Work | Millpond | ReservoirPy | rclib | Ratio | Target |\n|---|--:|--:|--:|--:|--:|")
    for title, count, target, contenders in rows():
        if filters and not any(text in title for text in filters):
            continue
        with cores(count):
            times = best_times(contenders())
        cells = " | ".join(
            duration(times.get(name)) for name in ("millpond", "reservoirpy", "rclib")
        )
        ours = times.pop("millpond")
        print(f"| {title} | {cells} | {min(times.values()) / ours:.1f}× | {target}× |", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
