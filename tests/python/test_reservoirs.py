"""Each kind of reservoir against its definition."""

import itertools

import millpond as mp
import numpy as np
import pytest

INPUTS = np.random.default_rng(0).uniform(-1, 1, (60, 2))


def recurrent(topology, **options):
    return (
        mp.ESN(24, topology=topology, spectral_radius=0.8, **options).weights(1).recurrent.toarray()
    )


def test_structured_topologies():
    ring = np.roll(np.eye(24), 1, axis=0)
    np.testing.assert_allclose(recurrent("ring"), 0.8 * ring)
    np.testing.assert_allclose(recurrent("delay_line"), 0.8 * np.eye(24, k=-1))
    orthogonal = recurrent("orthogonal")
    np.testing.assert_allclose(orthogonal @ orthogonal.T, 0.64 * np.eye(24), atol=1e-14)
    jumps = recurrent("cycle_jumps", jump=6) * (ring == 0)
    assert np.array_equal(jumps, jumps.T)
    assert np.argwhere(np.triu(jumps)).tolist() == [[0, 6], [0, 18], [6, 12], [12, 18]]
    near = sum(np.roll(np.eye(24), shift, axis=0) for shift in (-2, -1, 1, 2)) > 0
    assert np.array_equal(recurrent("small_world", degree=4, rewiring=0) != 0, near)
    assert 10 < np.count_nonzero(recurrent("small_world", degree=4, rewiring=0.3)[~near]) < 40
    assert recurrent("dense").all()


@pytest.mark.parametrize("topology", ["random", "erdos_renyi", "dense"])
def test_many_channels_and_a_leak_rate_for_each_unit(topology):
    inputs, rates = np.random.default_rng(1).normal(size=(45, 70)), np.linspace(0.1, 1, 53)
    esn = mp.ESN(53, leak_rate=rates, topology=topology)
    a, w, b = esn.weights(70)
    state, stream = np.zeros(53), esn.stream(70)
    for row, ours in zip(inputs, esn.run(inputs), strict=True):
        state = (1 - rates) * state + rates * np.tanh(a @ state + w @ row + b)
        np.testing.assert_allclose(ours, state, atol=1e-13)
        assert np.array_equal(stream.step(row), ours)


def test_nvar_features_are_the_products_of_delayed_inputs():
    taps = INPUTS[[-1, -3, -5]].ravel()
    products = [
        np.prod(c) for n in (1, 2, 3) for c in itertools.combinations_with_replacement(taps, n)
    ]
    np.testing.assert_allclose(mp.NVAR(delays=3, stride=2, order=3).run(INPUTS)[-1], products)


def test_nvar_learns_the_henon_map_exactly():
    series = mp.systems.henon(330)
    forecast = mp.Forecaster(mp.NVAR(delays=1)).fit(series[:300]).forecast(30)
    np.testing.assert_allclose(forecast, series[300:], atol=1e-6)


def test_stacks_compose_their_layers():
    first, second = mp.ESN(20), mp.ESN(13, seed=1)
    states = first.run(INPUTS)
    assert np.array_equal(
        mp.Stack([first, second]).run(INPUTS), np.hstack([states, second.run(states)])
    )
    assert np.array_equal(
        mp.Stack([first, second], "parallel").run(INPUTS), np.hstack([states, second.run(INPUTS)])
    )
    chain = mp.Stack([first, second, third := mp.ESN(20, seed=2)], "chain")
    assert np.array_equal(chain.run(INPUTS), third.run(second.run(states)))
    assert [
        layer.leak_rate for layer in mp.Stack([first, second]).replace(leak_rate=0.5).layers
    ] == [0.5] * 2


def test_local_reservoirs_see_their_neighbourhoods():
    field, inner = np.random.default_rng(0).normal(size=(20, 12)), mp.ESN(9)
    parts = [inner.run(np.roll(field, 2 - 4 * group, axis=1)[:, :8]) for group in range(3)]
    assert np.array_equal(mp.Local(inner, groups=3, overlap=2).run(field), np.hstack(parts))


def test_local_reservoirs_forecast_a_field_that_one_reservoir_cannot():
    field = mp.systems.lorenz96(2100, variables=24)
    local = mp.Local(mp.ESN(100, "sin", spectral_radius=0.1), groups=24, overlap=2)
    steps = [
        mp.measures.valid_time(
            mp.Forecaster(reservoir, 1e-3, include_inputs=True, confine=True)
            .fit(field[:2000])
            .forecast(100),
            field[2000:],
        )
        for reservoir in (local, mp.ESN(300))
    ]
    assert steps[0] > 3 * steps[1]


def test_intrinsic_plasticity_brings_each_unit_to_the_target():
    inputs = np.random.default_rng(0).normal(size=3000)
    esn = mp.ESN(40, input_scaling=2, plastic_epochs=5, target_deviation=0.2)
    before, after = esn.run(inputs), esn.adapt(inputs).run(inputs)
    assert np.median(before.std(axis=0)) > 0.4
    assert np.median(after.std(axis=0)) == pytest.approx(0.2, abs=0.03)
    assert np.median(abs(after.mean(axis=0))) < 0.05
