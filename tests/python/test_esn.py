import millpond as mp
import numpy as np
import pytest
import scipy.sparse
from hypothesis import given
from hypothesis import strategies as st
from reservoirpy.nodes import Reservoir

TOPOLOGIES = [
    "random",
    "erdos_renyi",
    "binary",
    "dense",
    "ring",
    "cycle_jumps",
    "orthogonal",
    "small_world",
]


def radius(esn):
    return np.abs(np.linalg.eigvals(esn.weights(inputs=1).recurrent.toarray())).max()


@pytest.mark.parametrize("density", [0.02, 1.0])
def test_states_match_reservoirpy(density):
    rng = np.random.default_rng(0)
    recurrent = scipy.sparse.random(
        150, 150, density, random_state=0, data_rvs=rng.standard_normal
    ).tocsr()
    recurrent *= 0.8 / np.sqrt(150 * density)
    weights, bias, inputs = (
        rng.uniform(-1, 1, (150, 3)),
        rng.uniform(-1, 1, 150),
        rng.normal(size=(500, 3)),
    )
    theirs = Reservoir(W=recurrent, Win=weights, bias=bias, lr=0.4).run(inputs)
    for given_as in (recurrent, recurrent.toarray()):
        ours = mp.ESN.from_weights(given_as, weights, bias, leak_rate=0.4).run(inputs)
        assert np.abs(ours - theirs).max() < 1e-12


@given(
    st.integers(9, 90),
    st.sampled_from([*TOPOLOGIES, "delay_line"]),
    st.integers(1, 4),
    st.integers(0, 99),
)
def test_run_follows_the_equation_with_the_weights_it_reports(units, topology, channels, seed):
    rng = np.random.default_rng(seed)
    rates, f = rng.uniform(0.1, 1, units), mp.Activation("swish", bound=2)
    esn = mp.ESN(units, f, leak_rate=rates, topology=topology, seed=seed)
    recurrent, input_weights, bias = esn.weights(channels)
    inputs, state = rng.normal(size=(20, channels)), rng.normal(size=units)
    for row, features in zip(inputs, esn.run(inputs, state), strict=True):
        state = (1 - rates) * state + rates * f(recurrent @ state + input_weights @ row + bias)
        np.testing.assert_allclose(features, state, atol=1e-13)


@pytest.mark.parametrize("topology", TOPOLOGIES)
def test_spectral_radius(topology):
    for seed, units in enumerate([12, 33, 100, 257, 400]):
        assert radius(
            mp.ESN(units, spectral_radius=1.2, topology=topology, seed=seed)
        ) == pytest.approx(1.2, abs=1e-7)


@pytest.mark.parametrize("topology", ["random", "erdos_renyi"])
def test_a_nearly_empty_reservoir_has_the_radius_or_says_why_not(topology):
    messages = []
    for seed in range(100):
        esn = mp.ESN(10, degree=0.2, spectral_radius=0.9, topology=topology, seed=seed)
        try:
            assert radius(esn) == pytest.approx(0.9)
            assert abs(esn.weights(1).recurrent).max() < 50
        except ValueError as error:
            messages.append(str(error))
    assert 0 < len(messages) < 100
    assert all("higher degree" in message for message in messages)


@pytest.mark.parametrize("topology", ["random", "erdos_renyi", "small_world"])
def test_degree_is_the_mean_number_of_connections(topology):
    assert mp.ESN(2000, degree=6, topology=topology).weights(
        1
    ).recurrent.nnz / 2000 == pytest.approx(6, rel=0.03)


def test_block_input_gives_each_unit_one_channel():
    weights = mp.ESN(10, input_layout="block", input_scaling=[1, 1, 1e-3]).weights(3).input
    assert (weights != 0).sum(axis=1).tolist() == [1] * 10
    assert (weights != 0).sum(axis=0).tolist() == [4, 3, 3]
    assert np.abs(weights[:, 2]).max() < 1e-3


def test_draws_are_those_of_numpys_philox():
    bits = np.random.Philox(key=[11, 3]).random_raw(50)
    assert np.array_equal(mp.ESN(50, seed=11).weights(1).bias, 2 * ((bits >> 12) + 0.5) / 2**52 - 1)


def test_one_seed_gives_one_set_of_weights():
    first = mp.ESN(seed=4).weights(2)
    for other in range(10):
        assert not np.array_equal(mp.ESN(seed=5 + other).weights(2).bias, first.bias)
        again = mp.ESN(seed=4).weights(2)
        assert (again.recurrent != first.recurrent).nnz == 0
        assert np.array_equal(again.input, first.input)


def test_supplied_weights_are_rescaled_only_on_request_and_the_rest_follows_the_seed():
    recurrent, inputs = np.diag([1.0, -2.0]), np.ones((2, 1))
    assert radius(mp.ESN.from_weights(recurrent, inputs)) == 2
    assert radius(mp.ESN.from_weights(recurrent, inputs, spectral_radius=0.5)) == pytest.approx(0.5)
    drawn = mp.ESN.from_weights(recurrent, inputs, seed=3).weights(1).bias
    assert np.array_equal(drawn, mp.ESN(2, seed=3).weights(1).bias)


def test_rrelu_draws_a_slope_for_each_step_and_unit():
    esn = mp.ESN.from_weights(np.zeros((50, 50)), np.ones((50, 1)), np.zeros(50), "rrelu")
    slopes = -esn.run(-np.ones(200))
    assert 1 / 8 < slopes.min() < slopes.max() < 1 / 3
    for spread in (slopes.std(axis=0), slopes.std(axis=1)):
        assert spread.mean() == pytest.approx((1 / 3 - 1 / 8) / 12**0.5, rel=0.05)


def test_a_huge_reservoir_runs_but_its_readout_is_refused():
    esn = mp.ESN(130_000, spectral_radius=None, degree=2)
    assert esn.run(np.ones(3)).shape == (3, 130_000)
    with pytest.raises(MemoryError, match="on 130000 units needs"):
        mp.Forecaster(esn, ridge=1).fit(np.arange(50.0))


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"leak_rate": 5}, ValueError, "leak_rate must be above 0 and at most 1, got 5"),
        ({"units": -3}, ValueError, "units must be at least 1 and at most 10000000, got -3"),
        ({"units": 2.5}, TypeError, "units must be a whole number, got 2.5"),
        ({"spectral_raduis": 1}, ValueError, "did you mean 'spectral_radius'"),
        ({"topology": "rign"}, ValueError, "did you mean 'ring'"),
        ({"seed": 2**70}, ValueError, "seed must be under"),
        ({"activation": np.tanh}, TypeError, "from_function"),
        ({"units": 3, "leak_rate": [1, 1]}, ValueError, "leak_rate must be for 3 units"),
    ],
)
def test_refuses_wrong_options(options, error, message):
    with pytest.raises(error, match=message):
        mp.ESN(**options)
