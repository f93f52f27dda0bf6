"""Millpond against ReservoirPy and rclib. Arguments select the rows that contain them."""

import functools
import sys
import warnings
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


def our_esn(units: int, seed: int, **options: str) -> mp.ESN:
    return mp.ESN(units, spectral_radius=0.9, degree=6, input_scaling=0.1, seed=seed, **options)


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


def state_update(units: int, **options: str) -> Contenders:
    """5,000 steps of a reservoir that is already built. The peers always run tanh."""
    inputs = lorenz(5000)
    esn, reservoir = our_esn(units, 0, **options), their_reservoir(units, 0)
    # rclib has no call that only runs a series; so it also applies a readout with one output.
    model = rclib_esn(
        units, 0, rclib.readouts.Ridge(1.0, include_bias=False, solver="dual_cholesky")
    )
    model.fit(inputs[:20], inputs[:20, :1])
    return {
        "millpond": lambda _: esn.run(inputs),
        "reservoirpy": lambda _: reservoir.run(inputs),
        "rclib": lambda _: model.predict(inputs),
    }


def classify(count: int = 5000, units: int = 300) -> Contenders:
    """Fit and predict sequences of 7 to 29 steps and 12 channels, from their last states."""
    random = np.random.default_rng(0)
    sequences = [random.normal(size=(length, 12)) for length in random.integers(7, 30, count)]
    labels = random.integers(9, size=count)
    targets = np.eye(9)[labels]

    def ours(seed: int) -> None:
        mp.Classifier(our_esn(units, seed), 1e-3, pooling="last").fit(sequences, labels).predict(
            sequences
        )

    def reservoirpy(seed: int) -> None:
        reservoir = their_reservoir(units, seed)

        def last_states() -> np.ndarray:
            return np.array([states[-1] for states in reservoir.run(sequences)])

        nodes.Ridge(1e-3).fit(last_states(), targets).run(last_states()).argmax(axis=1)

    return {"millpond": ours, "reservoirpy": reservoirpy}


def regression(
    ours: Callable[[int], mp.Reservoir],
    theirs: Callable[[int], object],
    with_rclib: Callable[[int], rclib.ESN],
) -> Contenders:
    """Fit 5,000 steps, and predict them."""
    series = lorenz(5001)
    x, y = series[:-1], series[1:]

    def run_rclib(seed: int) -> None:
        model = with_rclib(seed)
        model.fit(x, y, WARMUP)
        model.predict(x)

    return {
        "millpond": lambda seed: mp.Regressor(ours(seed), 1e-6, warmup=WARMUP).fit(x, y).predict(x),
        "reservoirpy": lambda seed: (
            (theirs(seed) >> nodes.Ridge(1e-6)).fit(x, y, warmup=WARMUP).run(x)
        ),
        "rclib": run_rclib,
    }


def nvar(delays: int, order: int) -> Contenders:
    def with_rclib(_: int) -> rclib.ESN:
        model = rclib.ESN()
        model.add_reservoir(rclib.reservoirs.Nvar(delays, order))
        model.set_readout(rclib.readouts.Ridge(1e-6, include_bias=True))
        return model

    return regression(
        lambda _: mp.NVAR(delays, order=order), lambda _: nodes.NVAR(delays, order), with_rclib
    )


def stack(units: int, layout: str, layers: int = 3) -> Contenders:
    """The peers read out only the last layer, as our chain does; our deep layout reads all."""
    return regression(
        lambda seed: mp.Stack([our_esn(units, seed + layer) for layer in range(layers)], layout),
        lambda seed: functools.reduce(
            lambda a, b: a >> b, (their_reservoir(units, seed + layer) for layer in range(layers))
        ),
        lambda seed: rclib_esn(units, seed, rclib.readouts.Ridge(1e-6, include_bias=True), layers),
    )


def online(units: int) -> Contenders:
    """100 steps of recursive least squares, each called from Python."""
    series = lorenz(101)
    pairs = list(zip(series[:-1, None], series[1:, None], strict=True))
    model = mp.OnlineRegressor(our_esn(units, 0), 3, 3, forgetting=0.999)
    reservoir, readout = their_reservoir(units, 0), nodes.RLS(1e-4, forgetting=0.999)
    peer = rclib_esn(units, 0, rclib.readouts.Rls(0.999, 1e-4, include_bias=True))
    return {
        "millpond": lambda _: [model.step(x, y) for x, y in pairs],
        "reservoirpy": lambda _: [
            readout.partial_fit(reservoir.step(x[0])[None], y) for x, y in pairs
        ],
        "rclib": lambda _: [peer.partial_fit(x, y) for x, y in pairs],
    }


def rows() -> Iterator[tuple[str, int, float, Callable[[], Contenders]]]:
    """Each row's title, cores, target ratio and contenders."""
    for count, named in ((1, "1 core"), (2, "2 cores")):
        for units, steps in ((100, 5000), (300, 5000), (1000, 5000), (3000, 20000)):
            target = 5 if units <= 300 and count == 1 else 2
            yield (
                f"Trial, N = {units:,}, {steps:,} steps, {named}",
                count,
                target,
                functools.partial(trial, units, steps),
            )
    for units in (50, 100, 300, 1000, 3000, 10000):
        yield (
            f"State update, N = {units:,}",
            1,
            8 if units <= 1000 else 3,
            functools.partial(state_update, units),
        )
    for name in ("swish", "sin", "rrelu", "logish", "gelu"):
        yield (
            f"State update, N = 300, {name}",
            1,
            8,
            functools.partial(state_update, 300, activation=name),
        )
    yield (
        "State update, N = 300, erdos_renyi",
        1,
        8,
        lambda: state_update(300, topology="erdos_renyi"),
    )
    yield "Classify 5,000 sequences, N = 300", 1, 5, classify
    yield "NVAR, 2 delays, order 2", 1, 5, lambda: nvar(2, 2)
    yield "NVAR, 3 delays, order 3", 1, 5, lambda: nvar(3, 3)
    for units, layout in ((100, "chain"), (300, "chain"), (300, "deep")):
        yield f"Stack, 3 × {units}, {layout}", 1, 5, functools.partial(stack, units, layout)
    for units in (100, 1000):
        yield f"100 online RLS steps, N = {units:,}", 1, 2, functools.partial(online, units)


def main(filters: list[str]) -> None:
    warnings.simplefilter(
        "ignore"
    )  # ReservoirPy warns of its normal equations, and its RLS overflows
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
