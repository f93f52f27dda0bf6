"""What must hold of every reservoir with every task."""

import pickle

import millpond as mp
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

RESERVOIRS = {
    "esn": mp.ESN(21, leak_rate=0.7),
    "random slopes": mp.ESN(21, "rrelu(bound=3)", topology="erdos_renyi"),
    "plastic": mp.ESN(21, plastic_epochs=1),
    "sorn": mp.SORN(60, symbols=4, input_units=4, plastic_steps=300, noise_variance=0.01),
    "device": mp.ESN(
        21, ["sin", "rrelu", "tanh"] * 7, state_noise=0.01, state_bits=6, weight_bits=5
    ),
    "es2n": mp.ES2N(21),
    "euler": mp.EulerNetwork(21),
    "lif": mp.LIF(60),
    "multiscale": mp.Multiscale(24),
    "nvar": mp.NVAR(order=1),
    "embedding": mp.Embedding(units=10, delays=2, traces=1),
    "window": mp.Window(rows=12, units=5),
    "deep": mp.Stack([mp.ESN(14), mp.ESN(9, topology="ring")]),
    "parallel": mp.Stack([mp.ESN(14), mp.NVAR(order=1)], "parallel"),
    "chain": mp.Stack([mp.ESN(14), mp.ESN(9)], "chain"),
    "local": mp.Local(mp.ESN(14), groups=2, overlap=1),
}
every_reservoir = pytest.mark.parametrize("reservoir", RESERVOIRS.values(), ids=RESERVOIRS)
seeds = st.integers(0, 2**32)
few = settings(max_examples=4)


def series_from(seed):
    random = np.random.default_rng(seed)
    return np.sin(np.arange(240)[:, None] * random.uniform(0.2, 1, 2)) + random.normal(
        0, 0.05, (240, 2)
    )


def pieces(x):
    return np.split(x, np.arange(8, 240, 12))


LABELS = [i % 3 for i in range(21)]
TASKS = {
    "forecast": (
        lambda r, x: mp.Forecaster(r, 1e-3, noise=0.01).fit(x),
        lambda m, _: m.forecast(8),
    ),
    "regress": (
        lambda r, x: mp.Regressor(r, 1e-3).fit(x, np.roll(x, 1, 0)),
        lambda m, x: m.predict(x),
    ),
    "classify": (
        lambda r, x: mp.Classifier(r, 1e-2).fit(pieces(x), LABELS),
        lambda m, x: m.predict_proba(pieces(x)),
    ),
}
every_task = pytest.mark.parametrize("task", TASKS)


@every_reservoir
@every_task
@few
@given(seeds)
def test_a_stored_model_predicts_the_same_bits(reservoir, task, seed):
    (fit, use), x = TASKS[task], series_from(seed)
    model = fit(reservoir, x)
    first = use(model, x)
    assert np.array_equal(use(pickle.loads(pickle.dumps(model)), x), first)
    assert np.array_equal(use(model, x), first)


@every_reservoir
@every_task
@few
@given(seeds, st.sampled_from([1e-12, 3, 1e12]), st.floats(-100, 100))
def test_units_do_not_matter(reservoir, task, seed, factor, offset):
    (fit, use), x = TASKS[task], series_from(seed)
    moved = (x + offset) * factor
    result = use(fit(reservoir, moved), moved)
    np.testing.assert_allclose(
        result if task == "classify" else result / factor - offset,
        use(fit(reservoir, x), x),
        atol=1e-6,
    )


@every_reservoir
@few
@given(seeds, st.integers(0, 240))
def test_chunks_give_the_bits_of_the_whole_across_a_save(reservoir, seed, cut):
    x = series_from(seed)
    if isinstance(reservoir, mp.SORN):  # by itself, it takes symbols
        x = np.digitize(x[:, :1], [-0.5, 0, 0.5])
    stream = reservoir.stream(x.shape[1])
    head = stream.run(x[:cut])
    assert np.array_equal(
        np.vstack([head, pickle.loads(pickle.dumps(stream)).run(x[cut:])]), reservoir.run(x)
    )

    y = x[:, 0] ** 2
    learner = mp.OnlineRegressor(reservoir, x.shape[1], forgetting=0.98)
    whole = pickle.loads(pickle.dumps(learner)).run(x, y)
    head = learner.run(x[:cut], y[:cut])
    assert np.array_equal(
        np.vstack([head, pickle.loads(pickle.dumps(learner)).run(x[cut:], y[cut:])]), whole
    )


@every_reservoir
@every_task
def test_tuning_gives_one_result_on_any_number_of_threads(reservoir, task):
    x = series_from(0)
    data, aim = {
        "forecast": (x, {"horizon": 4}),
        "regress": (x, {"targets": x**2}),
        "classify": (pieces(x), {"labels": LABELS}),
    }[task]
    one, three = (
        mp.tune(data, reservoir=reservoir, trials=10, threads=n, **aim).model for n in (1, 3)
    )
    assert np.array_equal(TASKS[task][1](one, x), TASKS[task][1](three, x))


@every_reservoir
def test_every_reservoir_can_be_swept(reservoir, tmp_path):
    study = {
        "trials": 2,
        "series": series_from(0),
        "settings": {"reservoir": reservoir},
        "grid": {"ridge": [1e-3, 1e6]},
    }
    light, heavy = mp.sweep(study, tmp_path).summary["horizon"]
    assert light > heavy
